#pragma once

#include <string_view>

#include "draw/camera_view.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Cars that circle a ring road with no physics or server: the menu's backdrop, and the crowd
/// that the benchmark draws.
class Showroom {
 public:
  /// The first car is the player's own, and the rest drive ahead of it, or behind it in the menu.
  enum class Use : std::uint8_t { kMenu, kBenchmark };
  Showroom(Use use, std::size_t cars);

  /// An unknown spec is shown as the default.
  void show_own_car(std::string_view spec_name, Colour colour);
  const Scene& advance(float seconds);
  /// Looks back at the own car, and leaves room for the menu on its left.
  CameraView portrait(float aspect) const;

 private:
  Use use_;
  float radius_, width_;
  std::size_t lanes_;
  double time_ = 0;
  Scene scene_;
};

}  // namespace pileup::viewer
