pileup_tests(web LINK pileup::web INSIDE server/web/src LABEL threads)
