pileup_tests(recording LINK pileup::recording pileup::replay pileup::sdk pileup::import)
