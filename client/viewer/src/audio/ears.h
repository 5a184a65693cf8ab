#pragma once

#include "audio/mixer.h"
#include "pileup/sdk/scene.h"
#include "stage/view.h"

namespace pileup::viewer {

/// Decides what is heard from the camera.
class Ears {
 public:
  /// `skid` is the subject's, from 0 to 1. `pace` is how fast time passes: 1, or a replay's speed.
  Soundscape hear(const Scene& scene, const View& view, CarId subject, float skid, float pace);

 private:
  void hear_engines(const Scene& scene, const View& view, float pace, Soundscape& sounds);
  void hear_shots(const Scene& scene, const View& view, Soundscape& sounds);
  void hear_countdown(const Scene& scene, Soundscape& sounds);

  std::vector<CarId> voices_;  ///< The car that has each engine's voice.
  std::vector<PropId> balls_;
  int countdown_ = 0;
};

}  // namespace pileup::viewer
