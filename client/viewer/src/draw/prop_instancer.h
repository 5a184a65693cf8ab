#pragma once

#include <cstdint>
#include <unordered_map>

#include "draw/draw_list.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Turns a scene's props, and its cars' cargo, into instances of a few shared models.
class PropInstancer {
 public:
  void add_instances(const Scene& scene, PropId highlighted, DrawList& list);

 private:
  void add_shape(const Shape& shape, ShapeInstance instance, DrawList& list);

  std::unordered_map<std::size_t, std::size_t> group_of_hull_;  ///< By a hash of its points.
  std::size_t points_wrapped_ = 0;                              ///< In this frame.
};

}  // namespace pileup::viewer
