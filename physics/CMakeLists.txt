find_package(hwy CONFIG REQUIRED)
pileup_library(physics PRIVATE hwy::hwy fmt::fmt Threads::Threads)
# Highway compiles this file once for each instruction set, by having it include itself.
set_source_files_properties(src/car/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
