#pragma once

#include "audio/mixer.h"
#include "draw/camera_view.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Decides what is heard from the camera.
class AudioListener {
 public:
  /// `skid` is the subject's, from 0 to 1. `pace` is how fast time passes: 1, or a replay's speed.
  Soundscape hear(const Scene& scene, const CameraView& view, CarId subject, float skid,
                  float pace);

 private:
  void hear_engines(const Scene& scene, const CameraView& view, float pace, Soundscape& sounds);
  void hear_shots(const Scene& scene, const CameraView& view, Soundscape& sounds);
  void hear_countdown(const Scene& scene, Soundscape& sounds);

  std::vector<CarId> voices_;  ///< The car that has each engine's voice.
  std::vector<PropId> balls_;
  int countdown_ = 0;
};

}  // namespace pileup::viewer
