pileup_library(testing PUBLIC GTest::gmock pileup::base)
target_compile_definitions(pileup_testing PRIVATE
  PILEUP_DATA_DIR="${PILEUP_DATA_DIR}"
  PILEUP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PILEUP_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
