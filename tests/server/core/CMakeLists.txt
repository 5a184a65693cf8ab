pileup_tests(server LINK pileup::server pileup::recording pileup::transport pileup::wire
  LABEL threads)
