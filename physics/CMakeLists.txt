find_package(hwy CONFIG REQUIRED)
pileup_library(physics PRIVATE hwy::hwy fmt::fmt Threads::Threads)
