pileup_tests(e2e_bots LINK pileup::transport nlohmann_json::nlohmann_json RUNS pileup-bots pileup-server)
