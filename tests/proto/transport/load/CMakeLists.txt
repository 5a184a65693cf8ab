add_executable(pileup-transport-load main.cpp)
target_link_libraries(pileup-transport-load PRIVATE pileup::transport)
