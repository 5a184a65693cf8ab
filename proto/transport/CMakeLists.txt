include(Enet)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

pileup_library(transport PUBLIC pileup::base
  PRIVATE PkgConfig::ENET PkgConfig::SODIUM Threads::Threads)
target_include_directories(pileup_transport SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
# A pool would hide ENet's blocks from the sanitizers.
set(pool_enet true)
if(PILEUP_SANITIZE)
  set(pool_enet false)
endif()
target_compile_definitions(pileup_transport PRIVATE PILEUP_POOL_ENET=${pool_enet})
