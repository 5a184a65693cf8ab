#pragma once

#include <memory>
#include <vector>

#include "pileup/sdk/scene.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {

/// The whole level from above, with +X to the right: its route, or else its relief.
class Minimap {
 public:
  static constexpr float kSize = 176;

  void draw(const Scene& scene, CarId subject);

 private:
  struct ReliefPatch {
    ImVec2 low, high;
    ImU32 colour;
  };
  void draw_markers(const Scene& scene, ImVec2 corner) const;
  void chart(const Scene& scene);
  void chart_relief(const Ground& ground, const Bounds& box);
  /// From the map's top left corner.
  ImVec2 plot(Position place) const;

  std::shared_ptr<const Level> level_;
  Position centre_;
  double scale_ = 1;  ///< Map units in a metre.
  std::vector<ImVec2> route_;
  std::vector<ReliefPatch> relief_;
};

}  // namespace pileup::viewer::ui
