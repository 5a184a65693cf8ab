#pragma once

#include <string_view>

#include "pileup/sdk/scene.h"
#include "stage/view.h"

namespace pileup::viewer {

/// Cars that circle a ring road with no physics or server: the menu's backdrop, and the crowd
/// that the benchmark draws.
class Showroom {
 public:
  /// The first car is the player's own, and the rest drive ahead of it, or behind it in the menu.
  enum class Use : std::uint8_t { kMenu, kBenchmark };
  Showroom(Use use, std::size_t cars);

  /// An unknown kind is shown as the default.
  void dress_own_car(std::string_view kind, Colour colour);
  const Scene& advance(float seconds);
  /// Looks back at the own car, and leaves room for the menu on its left.
  View portrait(float aspect) const;

 private:
  Use use_;
  float radius_, width_;
  std::size_t lanes_;
  double time_ = 0;
  Scene scene_;
};

}  // namespace pileup::viewer
