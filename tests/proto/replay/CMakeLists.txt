pileup_tests(replay LINK pileup::replay LABEL threads)
