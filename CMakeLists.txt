cmake_minimum_required(VERSION 3.25)
project(pileup VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Authoritative multiplayer server for cars that crash")

option(PILEUP_VIEWER "Build pileup-client, which needs SDL2 and OpenGL" ON)
option(PILEUP_TESTS "Build the tests, examples and benchmarks" ON)
option(PILEUP_WERROR "Treat warnings as errors" OFF)
option(PILEUP_FUZZ "Link the fuzz targets with libFuzzer (clang only)" OFF)
set(PILEUP_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
set(PILEUP_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Real circuits and meshes; tests that need them skip when it is missing")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(Toolchain)
include(Targets)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)

set(parts
  physics
  proto/base proto/transport proto/wire proto/replay proto/http
  server/import server/game server/recording server/replication server/core
  server/store server/admin server/list server/web server/app
  client/sdk client/bots capi)
if(PILEUP_VIEWER)
  list(APPEND parts client/viewer)
endif()
if(PILEUP_TESTS)
  enable_testing()
  list(APPEND parts tests examples)
endif()
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()

include(Packaging)
