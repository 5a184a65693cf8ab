find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_custom_target(threads_tests)  # All that the TSan run needs.
add_subdirectory(support)

# Compiled once for all tests. The lint preset goes without, and so finds a missing include.
file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
pileup_test_program(test_headers "${CMAKE_CURRENT_BINARY_DIR}/test_headers.cpp")
target_precompile_headers(test_headers PRIVATE
  <fmt/core.h> <gmock/gmock.h> <algorithm> <chrono> <cmath> <deque> <filesystem> <fstream>
  <functional> <random> <span> <thread>)

file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt support/CMakeLists.txt)
list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS lists)
  add_subdirectory(${folder})
endforeach()
