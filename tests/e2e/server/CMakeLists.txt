find_package(SQLite3 REQUIRED)
pileup_tests(daemon LABEL threads
  LINK pileup::sdk pileup::transport PkgConfig::httplib nlohmann_json::nlohmann_json SQLite::SQLite3
  INSIDE tests/server/admin
  RUNS pileup-server)

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT PILEUP_SANITIZE)
  add_test(NAME admin_page COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/admin_page.py"
    "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(admin_page PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endif()
