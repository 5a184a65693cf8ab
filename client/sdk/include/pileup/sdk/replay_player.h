#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "pileup/sdk/scene.h"

namespace pileup {

/// Whether the file starts as a replay does. Never throws.
bool is_replay_file(const std::filesystem::path& file);

/// Plays a recorded round from its states, so it needs no physics. Times are in seconds.
class ReplayPlayer {
 public:
  /// Slow for a large level. Throws InputError if not even the first instant can be read.
  explicit ReplayPlayer(const std::filesystem::path& file);
  ~ReplayPlayer();
  ReplayPlayer(ReplayPlayer&&) noexcept;
  ReplayPlayer& operator=(ReplayPlayer&&) noexcept;

  /// Moves on by `elapsed` times speed(), unless paused, and stops at the end. The scene has every
  /// car and no own car, and lasts until the next call.
  const Scene& advance(double elapsed);
  /// What was said to everyone since the last call. What a seek passes over is left out.
  std::vector<ChatLine> take_chat();
  /// What the game had attached to a car or prop under `name`, at the instant last shown.
  std::optional<std::string> field(BodyId body, std::string_view name) const;

  /// Clamped to the recording. It shows with the next advance().
  void seek(double position);
  double position() const;
  /// Shrinks if damage is found on the way.
  double duration() const;

  void set_paused(bool paused);
  bool paused() const;
  /// Clamped to 1/64 to 64.
  void set_speed(double speed);
  double speed() const;

  /// Empty, or why it ends early: the file was cut short or is damaged.
  const std::string& warning() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup
