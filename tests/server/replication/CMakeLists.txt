pileup_tests(replication LINK pileup::replication LABEL threads)
