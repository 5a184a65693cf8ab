#pragma once

#include <memory>

#include "pileup/sdk/scene.h"
#include "stage/car_dresser.h"
#include "stage/debug_views.h"
#include "stage/draw_list.h"
#include "stage/effects.h"
#include "stage/prop_dresser.h"

namespace pileup::viewer {

struct StageOptions {
  CarId subject;     ///< The car whose selection is highlighted.
  float detail = 1;  ///< Scales the distances at which cars lose detail.
  DebugViews debug;
};

/// Makes of each scene a list of what to draw. Needs no display.
class Stage {
 public:
  /// `seconds` is the world's time since the last call: 0 while a replay is paused.
  const DrawList& compose(const Scene& scene, const View& view, const StageOptions& options,
                          float seconds);
  /// Wipes marks and smoke, as after a jump in time.
  void clear_effects() { effects_.clear(); }
  float skid(CarId car) const { return cars_.skid(car); }

 private:
  void add_impacts(const Scene& scene);
  void draw_pulls(const Scene& scene);
  void draw_next_checkpoint(const Scene& scene);

  std::shared_ptr<const Level> level_;
  std::uint32_t round_ = 0;
  CarDresser cars_;
  PropDresser props_;
  Effects effects_;
  DrawList list_;
};

}  // namespace pileup::viewer
