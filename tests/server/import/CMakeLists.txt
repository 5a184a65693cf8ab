pileup_tests(import LINK pileup::import nlohmann_json::nlohmann_json)
