pileup_tests(import
  LINK pileup::import pileup::game nlohmann_json::nlohmann_json GeographicLib draco zip)
