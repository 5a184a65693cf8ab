pileup_library(hunter PUBLIC pileup::physics PRIVATE fmt::fmt)
target_include_directories(pileup_hunter PRIVATE ../cars)

add_executable(pileup-hunt main.cpp)
target_link_libraries(pileup-hunt PRIVATE pileup::hunter fmt::fmt)
