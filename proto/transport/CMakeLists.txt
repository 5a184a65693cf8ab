pkg_check_modules(ENET REQUIRED IMPORTED_TARGET GLOBAL libenet>=1.3.17)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

# src/enet_platform.cpp replaces ENet's socket and time functions, which some shared builds forbid.
if(NOT CMAKE_CROSSCOMPILING AND NOT PILEUP_ENET_REPLACEABLE)
  try_run(probe_status probe_built SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/enet_probe.c"
    LINK_LIBRARIES PkgConfig::ENET)
  if(NOT probe_built OR NOT probe_status EQUAL 0)
    message(FATAL_ERROR "This build of ENet does not let a program replace its socket functions. "
      "Build ENet as a static library and put its libenet.pc on PKG_CONFIG_PATH.")
  endif()
  set(PILEUP_ENET_REPLACEABLE ON CACHE INTERNAL "")
endif()

pileup_library(transport PUBLIC pileup::base
  PRIVATE PkgConfig::ENET PkgConfig::SODIUM Threads::Threads)
target_include_directories(pileup_transport SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
# A pool would hide ENet's blocks from the sanitizers.
set(pool_enet true)
if(PILEUP_SANITIZE)
  set(pool_enet false)
endif()
target_compile_definitions(pileup_transport PRIVATE PILEUP_POOL_ENET=${pool_enet})
