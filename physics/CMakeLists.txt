find_package(hwy CONFIG REQUIRED)
pileup_library(physics PRIVATE hwy::hwy fmt::fmt Threads::Threads)
# Highway compiles this file once for each instruction set, by having it include itself.
set_source_files_properties(src/car/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(PILEUP_SANITIZE)
  # Instrumented, its unrolled loops take many minutes to compile. They index fixed arrays only.
  set_source_files_properties(src/car/kernels.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
