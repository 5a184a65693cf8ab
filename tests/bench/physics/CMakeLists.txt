# The same scenes on Pileup and on its peers. A peer that is not installed is skipped.
add_compile_definitions(BENCH_VERSION="${PROJECT_VERSION}")

add_library(bench_mesh_scene STATIC mesh_scene.cpp)
target_link_libraries(bench_mesh_scene PRIVATE pileup::import)

add_executable(pileup-bench pileup_bench.cpp)
target_link_libraries(pileup-bench PRIVATE bench_mesh_scene pileup::physics fmt::fmt)
if(PILEUP_SANITIZE)
  return()
endif()

find_package(Jolt CONFIG QUIET HINTS "${PROJECT_SOURCE_DIR}/build-peers")
if(Jolt_FOUND)
  add_executable(jolt_bench jolt_bench.cpp)
  target_link_libraries(jolt_bench PRIVATE bench_mesh_scene Jolt::Jolt)
  # conda-forge ships only Jolt's "Distribution" library, yet its CMake file turns the
  # profiler and debug renderer on for Release users. The headers must match the library.
  get_target_property(jolt_configs Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(jolt_configs STREQUAL "DISTRIBUTION")
    target_compile_options(jolt_bench PRIVATE -UJPH_PROFILE_ENABLED -UJPH_DEBUG_RENDERER)
  endif()
  target_compile_options(jolt_bench PRIVATE -fno-rtti)  # as Jolt is built by default
endif()

find_package(Bullet MODULE QUIET)
if(BULLET_FOUND)
  add_executable(bullet_bench bullet_bench.cpp)
  target_include_directories(bullet_bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(bullet_bench PRIVATE bench_mesh_scene ${BULLET_LIBRARIES})
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_executable(car_floor_avx2 car_floor.cpp)
  target_compile_options(car_floor_avx2 PRIVATE -mavx2)
  add_executable(car_floor_avx512 car_floor.cpp)
  target_compile_options(car_floor_avx512 PRIVATE -mavx512f -Wno-uninitialized)  # raised in g++ 12 headers
endif()
