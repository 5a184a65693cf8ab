pileup_library(server
  PUBLIC pileup::game
  PRIVATE pileup::recording pileup::replication pileup::transport)
