pkg_check_modules(settings_toml REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)

pileup_library(app
  PUBLIC pileup::admin pileup::import
  PRIVATE pileup::list pileup::web
          pileup::recording PkgConfig::settings_toml nlohmann_json::nlohmann_json spdlog::spdlog)

add_executable(pileup-server main.cpp)
pileup_skip_optimiser_if_cold(pileup-server)
target_link_libraries(pileup-server PRIVATE pileup::app)
