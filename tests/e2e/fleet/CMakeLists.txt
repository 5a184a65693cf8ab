# The system's own Python has the packages that scripts/setup installs.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
if(SYSTEM_PYTHON AND NOT PILEUP_SANITIZE)
  add_test(NAME agones_model COMMAND "${SYSTEM_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/agones_test.py")
endif()
