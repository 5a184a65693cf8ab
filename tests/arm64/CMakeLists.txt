# scripts/try-arm64 builds this folder by itself, with the physics and nothing else.
cmake_minimum_required(VERSION 3.25)
project(pileup_arm64 LANGUAGES CXX)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(GNUInstallDirs)
include(../../cmake/Toolchain.cmake)
include(../../cmake/Targets.cmake)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
add_subdirectory(../../physics physics)

add_executable(pinned-hash pinned_hash.cpp)
target_include_directories(pinned-hash PRIVATE ../physics/cars)
target_link_libraries(pinned-hash PRIVATE pileup::physics)
