// Runs the cars, and the props near them, ahead of the snapshots to the player's own time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "dead_reckoning.h"
#include "input_stream.h"
#include "prediction_world.h"

namespace pileup::sdk {

/// The server's word on the own car.
struct AuthoritativeState {
  std::uint64_t tick = 0;
  wire::OwnCar car;
  /// Until this tick the rules, and not the player, set the controls.
  std::uint64_t held_until = 0;
};

/// It idles until a snapshot has the own car's state, and again whenever there is no own car.
class Predictor {
 public:
  Predictor(std::shared_ptr<const Ground> ground, int tick_rate);

  /// Call it once the replica has the snapshot.
  void note_snapshot(const wire::Snapshot& snapshot, const Replica& replica, const Round& round);
  /// Reconciles with the newest snapshot, and runs on to the newest input. `gap_s` is how far that
  /// is ahead of the rest of the picture. Gives the correction in metres, if there was one.
  std::optional<float> update(const Replica& replica, const wire::MatchReplica& match,
                              const InputStream& inputs, double now, double gap_s);

  /// Where to draw a body that the snapshots alone would have drawn as `interpolated`.
  Keyframe sample(BodyId body, const Keyframe& interpolated, double time) const;
  bool has(BodyId body) const { return bodies_.contains(key_of(body)); }
  /// At the newest input's tick. Null while it idles.
  const Keyframe* own_car() const { return world_ ? &bodies_.at(key_of(own_)).after : nullptr; }
  /// The own car's hits in ticks that were run for the first time, since the last call.
  std::vector<Contact> take_contacts() { return std::exchange(contacts_, {}); }

 private:
  struct PredictedBody {
    BodyId id;
    Keyframe before, after;  ///< At the last two ticks.
    ErrorSmoother smoother;
    std::uint32_t resets = 0;
    bool near = true;
    /// Of a prop. Runs from 0, drawn in the past, to 1, drawn at the player's time. At speed those
    /// are metres apart, so it changes slowly enough that the body never seems to go backward.
    float presence = 0;
    bool fresh = true;
  };

  void stop();
  /// Starts again from the server's state, and replays the inputs that it had not yet applied.
  float reconcile(const Replica& replica, const wire::MatchReplica& match,
                  const InputStream& inputs);
  void advance(const wire::MatchReplica& match, const InputStream& inputs, double elapsed_s,
               double gap_s);
  std::vector<BodyId> choose_bodies(const Replica& replica, double time, float lead_s);
  void run_to(std::uint64_t tick, const wire::MatchReplica& match, const InputStream& inputs,
              bool first_time);
  void capture(Keyframe PredictedBody::*keyframe);

  std::shared_ptr<const Ground> ground_;
  int tick_rate_;
  double tick_s_;
  std::optional<PredictionWorld> world_;
  DeadReckoner reckoner_;
  AuthoritativeState authority_;
  bool unreconciled_ = false;
  double updated_at_ = 0;
  std::uint64_t tick_ = 0;
  CarId own_;
  std::map<BodyKey, PredictedBody> bodies_;
  std::vector<Contact> contacts_;
};

}  // namespace pileup::sdk
