pileup_library(fuzz_targets PUBLIC pileup::base
  PRIVATE pileup::hostile_testing pileup::import pileup::game pileup::recording pileup::replay
          pileup::list pileup::web PkgConfig::webrtc_libraries pileup::testing
          pileup::capi pileup::sdk pileup::server PkgConfig::REPLAY_ZSTD)
target_include_directories(pileup_fuzz_targets PRIVATE
  "${PROJECT_SOURCE_DIR}/server/web/src"
  "${PROJECT_SOURCE_DIR}/client/sdk/src" "${PROJECT_SOURCE_DIR}/proto/replay/src")
