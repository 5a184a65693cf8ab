pileup_library(transport_testing PUBLIC pileup::transport)
target_include_directories(pileup_transport_testing PUBLIC "${PROJECT_SOURCE_DIR}/proto/transport/src")
