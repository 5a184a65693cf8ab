pileup_tests(base LINK pileup::base)
