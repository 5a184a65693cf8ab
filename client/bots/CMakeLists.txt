pileup_library(bots PUBLIC pileup::sdk PRIVATE pileup::transport nlohmann_json::nlohmann_json)

add_executable(pileup-bots main.cpp)
pileup_skip_optimiser_if_cold(pileup-bots)
target_link_libraries(pileup-bots PRIVATE pileup::bots pileup::transport)
