#pragma once

#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// What the player's hands should feel.
struct Feedback {
  float centre = 0;     ///< The steering, from -1 to 1, that the road pulls toward.
  float stiffness = 0;  ///< From 0 to 1, as are the next two.
  float jolt = 0;       ///< For the heavy rumble motor.
  float buzz = 0;       ///< For the light one.
};

class FeedbackModel {
 public:
  /// Of the scene's own car. `skid` is from 0 to 1.
  Feedback feel(const Scene& scene, float skid, float seconds);

 private:
  float jolt_ = 0;
};

}  // namespace pileup::viewer
