pileup_tests(game LINK pileup::game pileup::import nlohmann_json::nlohmann_json)
