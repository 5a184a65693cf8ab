pileup_tests(bots LINK pileup::bots)
