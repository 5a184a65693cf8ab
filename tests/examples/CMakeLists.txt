# A sanitized kit could not be linked by a plain project.
if(NOT PILEUP_SANITIZE)
  add_test(NAME kit COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/try_kit.sh" "${PROJECT_BINARY_DIR}")
  set_tests_properties(kit PROPERTIES TIMEOUT 600 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endif()
