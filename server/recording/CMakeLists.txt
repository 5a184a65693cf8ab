pileup_library(recording PUBLIC pileup::game PRIVATE pileup::replay)
