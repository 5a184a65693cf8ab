pileup_library(sdk PUBLIC pileup::base PRIVATE pileup::transport pileup::wire pileup::replay)
