find_package(hwy CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

pileup_library(wire
  PUBLIC pileup::base
  PRIVATE hwy::hwy protobuf::libprotobuf-lite PkgConfig::zstd PkgConfig::sodium)
# As with the physics' file of that name.
set_source_files_properties(src/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(PILEUP_SANITIZE)
  # It reads snapshots, so it stays instrumented. Optimising it then would take minutes.
  set_source_files_properties(src/kernels.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_property(SOURCE src/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -march=armv8-a+crypto)
endif()

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(schemas "${CMAKE_CURRENT_SOURCE_DIR}/schema/level.proto"
            "${CMAKE_CURRENT_SOURCE_DIR}/schema/session.proto")
set(generated_sources "${generated}/level.pb.cc" "${generated}/session.pb.cc")
file(MAKE_DIRECTORY "${generated}")
add_custom_command(
  OUTPUT ${generated_sources} "${generated}/level.pb.h" "${generated}/session.pb.h"
  COMMAND protobuf::protoc "-I${CMAKE_CURRENT_SOURCE_DIR}/schema" "--cpp_out=${generated}" ${schemas}
  DEPENDS ${schemas}
  VERBATIM)
target_sources(pileup_wire PRIVATE ${generated_sources})
target_include_directories(pileup_wire SYSTEM PRIVATE "${generated}")
# No hot path runs generated code, and optimising it fully takes minutes.
set(generated_options -w -O1 -fno-inline)
if(PILEUP_SANITIZE AND NOT PILEUP_FUZZ)
  set(generated_options -w -O0)
endif()
set_source_files_properties(${generated_sources} PROPERTIES
  COMPILE_OPTIONS "${generated_options}" SKIP_UNITY_BUILD_INCLUSION ON)
