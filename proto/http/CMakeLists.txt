find_path(BEAST_INCLUDE_DIR boost/beast/http.hpp REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.85)

# A library of its own, so that nothing else has to compile Boost.Beast.
pileup_library(http PUBLIC pileup::transport PRIVATE PkgConfig::curl Threads::Threads)
target_include_directories(pileup_http SYSTEM PRIVATE "${BEAST_INCLUDE_DIR}")
