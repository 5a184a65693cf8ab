find_package(SQLite3 REQUIRED)
pileup_tests(daemon LABEL threads
  LINK pileup::sdk pileup::store pileup::http nlohmann_json::nlohmann_json SQLite::SQLite3
  INSIDE tests/server/admin
  RUNS pileup-server)

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT PILEUP_SANITIZE)
  foreach(name admin_page reply_address)
    add_test(NAME ${name} COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py"
      "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endif()
