find_package(SQLite3 REQUIRED)
pileup_library(store PUBLIC pileup::base pileup::game pileup::transport PRIVATE SQLite::SQLite3)
