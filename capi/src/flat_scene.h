#pragma once

#include "boundary.h"
#include "pileup/sdk/scene.h"

namespace pileup::capi {

/// Owns all that a pileup_scene points at.
class FlatScene {
 public:
  /// Ends the life of the last one. It keeps a copy of `scene`, whose texts it lends.
  pileup_scene flatten(const Scene& scene);

 private:
  void flatten_cars();
  void flatten_props();
  void flatten_match();

  Scene scene_;
  std::vector<pileup_car> cars_;
  std::vector<pileup_cargo> cargo_;
  std::vector<pileup_prop> props_;
  std::vector<pileup_shape> shapes_;
  std::vector<pileup_joint> joints_;
  std::vector<pileup_impact> impacts_;
  std::vector<pileup_player> players_;
  std::vector<pileup_standing> standings_;
  std::vector<pileup_team> teams_;
  std::vector<pileup_marker> markers_;
  std::vector<pileup_text> texts_;
};

}  // namespace pileup::capi
