pileup_library(replication PUBLIC pileup::game pileup::wire)
