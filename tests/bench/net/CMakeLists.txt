# The peer that `run` sets beside the server.
if(NOT PILEUP_SANITIZE)
  add_executable(net_load load.cpp)
  target_link_libraries(net_load PRIVATE PkgConfig::ENET Threads::Threads)
endif()
