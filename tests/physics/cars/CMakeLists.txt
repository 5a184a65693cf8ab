pileup_tests(cars LINK pileup::physics LABEL threads)
