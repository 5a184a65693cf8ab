#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "pileup/recording/frame_builder.h"
#include "pileup/replay/recorder.h"

namespace pileup::recording {

/// Records each round that people are in, in a file of its own. The caller never waits for the
/// disk: if the disk fails or falls behind, the file ends there, with a warning in the log.
class RoundRecorder {
 public:
  /// The oldest replays in `folder` are deleted to keep all of them within `quota_bytes`.
  explicit RoundRecorder(const std::filesystem::path& folder, std::uint64_t quota_bytes = 1 << 30)
      : recorder_(folder, quota_bytes) {}
  /// Finishes the file.
  ~RoundRecorder() { end(); }

  /// Call it after every step of a Game that keeps its journal. `packed_level` is the level's.
  void after_step(const game::Game& game, const std::shared_ptr<const std::string>& packed_level);

 private:
  void begin(const game::Game& game, const std::shared_ptr<const std::string>& packed_level);
  void send_frame(const game::Game& game);
  void end();

  replay::Recorder recorder_;
  FrameBuilder builder_;
  bool recording_ = false;
  bool peopled_ = false;
  std::uint64_t last_peopled_ = 0;
  std::uint64_t next_try_ = 0;

  /// The round's inputs so far, so that a recording that starts when someone joins can be verified.
  replay::Journals prelude_;
  bool prelude_is_whole_ = false;
  std::uint64_t round_start_ = 0;
};

}  // namespace pileup::recording
