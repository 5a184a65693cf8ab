pileup_tests(server LINK pileup::server pileup::transport pileup::wire LABEL threads)
