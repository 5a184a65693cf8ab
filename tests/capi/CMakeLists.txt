pileup_tests(capi LINK pileup::capi pileup::server pileup::import)

if(TARGET pileup_shared)
  add_test(NAME libpileup COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/try_library.sh" "${PROJECT_BINARY_DIR}")
  set_tests_properties(libpileup PROPERTIES TIMEOUT 600 ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
endif()
