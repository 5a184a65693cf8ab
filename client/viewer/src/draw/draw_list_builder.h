#pragma once

#include <memory>

#include "draw/car_instancer.h"
#include "draw/debug_views.h"
#include "draw/draw_list.h"
#include "draw/particles.h"
#include "draw/prop_instancer.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

struct DrawOptions {
  CarId subject;     ///< The car whose selection is highlighted.
  float detail = 1;  ///< Scales the distances at which cars lose detail.
  DebugViews debug;
};

/// Makes of each scene a list of what to draw. Needs no display.
class DrawListBuilder {
 public:
  /// `seconds` is the world's time since the last call: 0 while a replay is paused.
  const DrawList& build(const Scene& scene, const CameraView& view, const DrawOptions& options,
                        float seconds);
  /// Wipes marks and smoke, as after a jump in time.
  void clear_effects() { particles_.clear(); }
  float skid(CarId car) const { return cars_.skid(car); }

 private:
  void add_impacts(const Scene& scene);
  void draw_pulls(const Scene& scene);
  void draw_next_checkpoint(const Scene& scene);

  std::shared_ptr<const Level> level_;
  std::uint32_t round_ = 0;
  CarInstancer cars_;
  PropInstancer props_;
  Particles particles_;
  DrawList list_;
};

}  // namespace pileup::viewer
