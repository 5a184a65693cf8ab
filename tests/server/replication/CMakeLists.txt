pileup_tests(replication LINK pileup::replication LABEL threads)
if(NOT PILEUP_SANITIZE)  # The sanitizers have an operator new of their own.
  target_compile_definitions(replication_tests PRIVATE COUNT_ALLOCATIONS)
endif()
