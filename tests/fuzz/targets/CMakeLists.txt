pileup_library(fuzz_targets PUBLIC pileup::base
  PRIVATE pileup::hostile_testing pileup::import pileup::game pileup::recording pileup::replay
          pileup::list pileup::web PkgConfig::webrtc_libraries pileup::testing
          nlohmann_json::nlohmann_json
          pileup::capi pileup::sdk pileup::server PkgConfig::REPLAY_ZSTD)
target_include_directories(pileup_fuzz_targets PRIVATE
  "${PROJECT_SOURCE_DIR}/server/web/src"
  "${PROJECT_SOURCE_DIR}/client/sdk/src" "${PROJECT_SOURCE_DIR}/proto/replay/src")
# The one parser that is needed of the viewer, which may not be built.
set(viewer "${PROJECT_SOURCE_DIR}/client/viewer/src")
target_sources(pileup_fuzz_targets PRIVATE "${viewer}/desktop/listed_servers.cpp")
target_include_directories(pileup_fuzz_targets PRIVATE "${viewer}")
