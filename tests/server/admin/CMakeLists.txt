pileup_tests(admin LABEL threads
  LINK pileup::admin pileup::import PkgConfig::httplib nlohmann_json::nlohmann_json)
