pileup_library(sdk PUBLIC pileup::base)
