pileup_library(list PUBLIC pileup::http PRIVATE nlohmann_json::nlohmann_json)
