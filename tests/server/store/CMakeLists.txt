find_package(SQLite3 REQUIRED)
pileup_tests(store LINK pileup::store SQLite::SQLite3 LABEL threads)
