pileup_tests(list LINK pileup::list nlohmann_json::nlohmann_json)
