#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace pileup {

class Game;

inline constexpr std::uint64_t kDefaultReplayQuotaBytes = std::uint64_t{1} << 30;

/// Records each round that people are in, in a file of its own. The caller never waits for the
/// disk: if the disk fails or falls behind, the file ends there, with a warning in the log.
class RoundRecorder {
 public:
  /// The oldest replays in `folder` are deleted to keep all of them within `quota_bytes`.
  explicit RoundRecorder(const std::filesystem::path& folder,
                         std::uint64_t quota_bytes = kDefaultReplayQuotaBytes);
  /// Finishes the file.
  ~RoundRecorder();

  /// Call it after every step of a Game that keeps its journal. `packed_level` is the venue's.
  void after_step(const Game& game, const std::shared_ptr<const std::string>& packed_level);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup
