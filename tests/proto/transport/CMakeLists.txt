pileup_tests(transport LINK pileup::transport_testing PkgConfig::ENET LABEL threads)
