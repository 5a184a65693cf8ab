find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_custom_target(threads_tests)  # All that the TSan run needs.
add_subdirectory(support)
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt support/CMakeLists.txt)
list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS lists)
  add_subdirectory(${folder})
endforeach()
