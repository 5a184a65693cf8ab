pileup_tests(fuzz LINK pileup::fuzz_targets)

if(PILEUP_FUZZ)
  add_executable(pileup-fuzz main/main.cpp)
  target_link_libraries(pileup-fuzz PRIVATE pileup::fuzz_targets)
  target_link_options(pileup-fuzz PRIVATE -fsanitize=fuzzer)
endif()
