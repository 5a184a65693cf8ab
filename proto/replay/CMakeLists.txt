pkg_check_modules(REPLAY_ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pileup_library(replay PUBLIC pileup::wire PRIVATE PkgConfig::REPLAY_ZSTD PkgConfig::sodium Threads::Threads)
