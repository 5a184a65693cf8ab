# The shapes that the project's targets take.

# Optimising instrumented code is slow, so a sanitizer build does it only where tests spend time.
function(pileup_skip_optimiser_if_cold target)
  if(PILEUP_SANITIZE AND NOT PILEUP_FUZZ
     AND NOT target MATCHES "^pileup_(physics|transport|wire|import|game|replication|sdk)$")
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# Some pkg-config files name a relative folder, as Debian 13's for Draco does, which CMake refuses.
function(pileup_mend_pkg_config_targets)
  set(targets ${ARGN})
  list(FILTER targets INCLUDE REGEX "^PkgConfig::")
  foreach(target IN LISTS targets)
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    set(real "")
    foreach(folder IN LISTS folders)
      if(IS_ABSOLUTE "${folder}" AND IS_DIRECTORY "${folder}")
        list(APPEND real "${folder}")
      endif()
    endforeach()
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${real})
  endforeach()
endfunction()

# pileup_library(NAME [PUBLIC libs...] [PRIVATE libs...])
# Builds src/ as pileup::NAME. Users see include/ alone, so a wrong include fails the build.
function(pileup_library name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(pileup_${name} STATIC ${sources})
  add_library(pileup::${name} ALIAS pileup_${name})
  set_target_properties(pileup_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(pileup_${name} PUBLIC cxx_std_20)
  target_include_directories(pileup_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  pileup_skip_optimiser_if_cold(pileup_${name})
  pileup_mend_pkg_config_targets(${arg_PUBLIC} ${arg_PRIVATE})
  target_link_libraries(pileup_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Tests spend their time in the libraries, so their own code is compiled for a quick build.
function(pileup_test_program target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  target_link_libraries(${target} PRIVATE pileup_testing GTest::gmock_main)
  target_compile_options(${target} PRIVATE -Og)
  pileup_skip_optimiser_if_cold(${target})
  # SDL's flags define it, and a precompiled header must agree with all who share it.
  target_compile_definitions(${target} PRIVATE _REENTRANT)
endfunction()

# pileup_tests(NAME [LINK libs...] [INSIDE folders...] [RUNS programs...] [LABEL label])
# Builds this folder's sources as NAME_tests, which CTest runs as one test. INSIDE opens a
# library's private headers. The label `threads` adds the tests to the TSan run.
function(pileup_tests name)
  cmake_parse_arguments(arg "" "LABEL" "LINK;INSIDE;RUNS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  pileup_test_program(${name}_tests ${sources})
  target_precompile_headers(${name}_tests REUSE_FROM test_headers)
  list(TRANSFORM arg_INSIDE PREPEND "${PROJECT_SOURCE_DIR}/")
  target_include_directories(${name}_tests PRIVATE ${arg_INSIDE})
  target_link_libraries(${name}_tests PRIVATE ${arg_LINK})
  if(arg_RUNS)
    add_dependencies(${name}_tests ${arg_RUNS})
  endif()
  if("threads" IN_LIST arg_LABEL)
    add_dependencies(threads_tests ${name}_tests)
  endif()
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABEL}" TIMEOUT 900)
endfunction()
