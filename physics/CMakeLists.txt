find_package(hwy CONFIG REQUIRED)
pileup_library(physics PRIVATE hwy::hwy fmt::fmt Threads::Threads)
# Highway compiles this file once for each instruction set, by having it include itself.
set_source_files_properties(src/car/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(PILEUP_SANITIZE)
  # Instrumented, its unrolled loops take many minutes to compile. They index fixed arrays only.
  set_source_files_properties(src/car/kernels.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Highway marks its NEON functions +crypto, and g++ cannot inline them into implicit constructors
  # that lack the mark. No such instruction is used.
  set_property(SOURCE src/car/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -march=armv8-a+crypto)
endif()
