pileup_tests(wire LINK pileup::wire PkgConfig::zstd)
