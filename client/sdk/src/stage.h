// One round's world as the player sees it: the replica drawn in the past, and the prediction.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "pileup/sdk/scene.h"
#include "predictor.h"
#include "replica.h"

namespace pileup::sdk {

class Stage {
 public:
  Stage(std::shared_ptr<const BuiltLevel> built, int tick_rate);

  /// Both throw InputError for what a server cannot mean.
  void apply(const wire::Snapshot& snapshot, const Round& round);
  void apply(const wire::ServerEvent& event) { replica_.apply(event); }

  /// Brings the prediction up to the newest snapshot and the newest input. `gap_s` is how far it
  /// is ahead of the picture. Gives the size of the correction, if there was one.
  std::optional<float> predict(const InputStream& inputs, double now, double gap_s);
  /// Null while nothing is predicted.
  const Keyframe* predicted_car() const { return predictor_ ? &predictor_->own() : nullptr; }

  /// Fills in the bodies and impacts of `scene`: those predicted as at server time `present`,
  /// and the rest as at `past`.
  void draw(Scene& scene, double past, double present);

 private:
  struct Impact {
    double time = 0;
    Contact contact;
  };

  Keyframe draw_body(BodyId body, Track& track, double past, double present) const;
  void draw_cars(Scene& scene, double past, double present);
  void draw_props(Scene& scene, double past, double present);
  void draw_joints(Scene& scene) const;
  void draw_impacts(Scene& scene, double past);
  void queue_impact(const Contact& contact, double time);

  std::shared_ptr<const BuiltLevel> built_;
  int tick_rate_;
  Replica replica_;
  std::optional<Predictor> predictor_;
  std::optional<Authority> unheeded_;
  double predicted_at_ = 0;
  std::deque<Impact> impacts_;
  double last_predicted_impact_ = 0;  ///< Server time.
  std::optional<std::uint32_t> drawn_spec_changes_;
};

}  // namespace pileup::sdk
