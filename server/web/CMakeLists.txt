pkg_check_modules(webrtc_libraries REQUIRED IMPORTED_TARGET GLOBAL openssl usrsctp)
pileup_library(web PUBLIC pileup::http PRIVATE PkgConfig::webrtc_libraries Threads::Threads)
