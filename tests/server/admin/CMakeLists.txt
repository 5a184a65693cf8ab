pileup_tests(admin LABEL threads
  LINK pileup::admin pileup::import nlohmann_json::nlohmann_json)
