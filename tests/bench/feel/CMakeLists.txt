if(NOT PILEUP_SANITIZE)
  set(rig "${PROJECT_SOURCE_DIR}/tests/netcode")
  add_executable(feel_bench main.cpp "${rig}/feel.cpp" "${rig}/rig.cpp")
  target_include_directories(feel_bench PRIVATE "${rig}" "${PROJECT_SOURCE_DIR}/client/sdk/src")
  target_compile_options(feel_bench PRIVATE -Og)  # Its figures are counted, not timed.
  target_link_libraries(feel_bench PRIVATE
    pileup::bots pileup::server pileup::game pileup::import pileup::transport pileup::wire)
endif()
