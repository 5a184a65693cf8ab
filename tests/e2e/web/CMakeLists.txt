# `scripts/build --web` builds pinned_hash.cpp, and the client without which this test skips.
find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT PILEUP_SANITIZE)
  add_executable(witness witness.cpp)
  set_target_properties(witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  target_link_libraries(witness PRIVATE pileup::sdk)
  add_test(NAME web_client COMMAND Python3::Interpreter
    "${CMAKE_CURRENT_SOURCE_DIR}/web_client_test.py" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(web_client PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e/server")
endif()
