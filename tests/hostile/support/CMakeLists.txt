pileup_library(hostile_testing PUBLIC pileup::transport_testing pileup::wire)
