pileup_library(recording PUBLIC pileup::game pileup::replay)
