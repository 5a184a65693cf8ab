pileup_tests(app LINK pileup::app LABEL threads)
