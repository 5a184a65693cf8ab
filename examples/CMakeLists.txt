# Builds inside Pileup's tree, or by itself against an installed kit:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.25)
project(pileup_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(pileup 1.0 REQUIRED)
endif()

function(add_example name library)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(example-${name} ${sources})
  target_link_libraries(example-${name} PRIVATE ${library})
endfunction()

add_example(world pileup::physics)
add_example(bot pileup::sdk)
add_example(football pileup::app)
