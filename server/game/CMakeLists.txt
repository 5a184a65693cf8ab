pileup_library(game PUBLIC pileup::base PRIVATE nlohmann_json::nlohmann_json)
