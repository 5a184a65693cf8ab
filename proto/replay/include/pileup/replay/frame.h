// What a replay holds. docs/replays.md gives the bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/physics/events.h"
#include "pileup/wire/bodies.h"
#include "pileup/wire/messages.h"

namespace pileup::replay {

inline constexpr std::string_view kExtension = ".replay";
inline constexpr std::size_t kMaxFrameCars = 1 << 17;
inline constexpr std::size_t kMaxFrameImpacts = 256;
inline constexpr std::size_t kMaxFrameEvents = 1 << 18;

/// The inputs of consecutive ticks, each as the game's journal.
class Journals {
 public:
  Journals() = default;
  explicit Journals(std::string bytes) : bytes_(std::move(bytes)) {}

  void add(std::string_view journal);
  void clear() { bytes_.clear(); }
  const std::string& bytes() const { return bytes_; }
  /// Takes the first journal off `rest`, which starts as bytes(). Throws InputError.
  static std::string_view take(std::string_view& rest);

 private:
  std::string bytes_;
};

struct Header {
  std::uint32_t physics_version = 0;
  std::uint32_t rules_version = 0;
  int tick_rate = 60;
  std::uint64_t first_tick = 0;  ///< Of the first frame.
  bool has_inputs = false;       ///< Whether `prelude` reaches back to the start of the round.
  Journals prelude;              ///< Of the round's ticks before `first_tick`.
};

/// Its `filter` is not recorded, and its `crush` comes as an event.
struct CarSample : wire::CarTraits {
  Controls controls;
  Pose pose;  ///< Of the centre of mass.
  Vec3 velocity;
  CarPoints shape{};  ///< The points in the car's own frame.
};

struct PropSample {
  PropId id;
  bool ball = false;
  Pose pose;
  Vec3 velocity;
};

/// The world at one tick, and all that happened since the frame before.
struct Frame {
  std::uint64_t tick = 0;
  Journals journals;                  ///< One for each tick, as with `hashes`.
  std::vector<std::uint64_t> hashes;  ///< The last is that of `tick`.
  /// False in a last frame whose world had gone before it could be read. It has only inputs.
  bool sampled = true;
  std::vector<wire::ServerEvent> events;
  std::vector<CarSample> cars;    ///< All, by rising index.
  std::vector<PropSample> props;  ///< Those that moved, by rising index.
  std::vector<Contact> impacts;

  /// Keeps its memory.
  void clear();
};

}  // namespace pileup::replay
