pileup_tests(props LINK pileup::physics LABEL threads)
