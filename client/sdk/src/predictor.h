// Runs the own car, and what is near it, ahead of the snapshots to the player's own time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "input_stream.h"
#include "mirror.h"

namespace pileup::sdk {

/// The server's word on the own car.
struct Authority {
  std::uint64_t tick = 0;
  wire::OwnCar car;
  /// Until this tick the rules, and not the player, set the controls.
  std::uint64_t held_until = 0;
};

/// What the physics refuses throws InputError, after which the predictor is of no more use.
class Predictor {
 public:
  Predictor(std::shared_ptr<const Ground> ground, int tick_rate);

  /// Starts again from `authority`, and replays the inputs that the server had not yet applied.
  /// Returns how far that moved the own car, in metres.
  float correct(const Replica& replica, const Authority& authority, const InputStream& inputs);
  /// Runs on to the newest input. `gap_s` is how far that is ahead of the rest of the picture.
  void advance(const InputStream& inputs, double elapsed_s, double gap_s);

  /// Where to draw a body that the snapshots alone would have drawn as `past`. Empty if it is
  /// not predicted.
  std::optional<Keyframe> draw(BodyId body, const Keyframe& past, double time) const;
  bool has(BodyId body) const { return bodies_.contains(key_of(body)); }
  /// At the newest input's tick.
  const Keyframe& own() const { return bodies_.at(key_of(own_)).after; }
  /// The own car's hits in ticks that were run for the first time, since the last call.
  std::vector<Contact> take_contacts() { return std::exchange(contacts_, {}); }

 private:
  struct Body {
    BodyId id;
    Keyframe before, after;  ///< At the last two ticks.
    Smoother smoother;
    std::uint32_t resets = 0;
    bool near = true;
    /// Runs from 0, drawn in the past, to 1, drawn at the player's time. At speed those are metres
    /// apart, so it changes slowly enough that the body never seems to go backward.
    float presence = 0;
    bool fresh = true;
  };

  std::vector<BodyId> choose_bodies(const Replica& replica, double time, float lead_s);
  void run_to(std::uint64_t tick, const InputStream& inputs, bool first_time);
  void capture(Keyframe Body::*keyframe);

  Mirror mirror_;
  double tick_s_;
  Authority authority_;
  std::uint64_t tick_ = 0;
  CarId own_;
  std::map<BodyKey, Body> bodies_;
  std::vector<Contact> contacts_;
};

}  // namespace pileup::sdk
