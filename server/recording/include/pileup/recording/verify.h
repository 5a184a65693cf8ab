#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pileup/game/mode.h"

namespace pileup {

struct VerifyOptions {
  int threads = 1;
  std::vector<CustomMode> modes;  ///< Those of the server that recorded it.
};

struct VerifyReport {
  std::uint64_t ticks = 0;  ///< That matched.
  /// As the server counted ticks. Empty if all match.
  std::optional<std::uint64_t> first_difference;
  double difference_s = 0;     ///< Where the player shows that tick.
  bool cut_short = false;      ///< It was checked up to the cut.
  bool other_version = false;  ///< It was recorded with other physics or rules.

  /// One line, with no newline.
  std::string text() const;
  /// One object.
  std::string json() const;
};

/// Simulates a replay again from its inputs, and compares every tick's hash. Throws InputError for
/// a file that is not a replay, is damaged, or holds no inputs.
VerifyReport verify_replay(const std::filesystem::path& file, const VerifyOptions& options = {});

}  // namespace pileup
