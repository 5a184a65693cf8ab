pileup_tests(compat LINK pileup::sdk pileup::server pileup::transport pileup::wire)
