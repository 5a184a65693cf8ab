#pragma once

#include <array>
#include <optional>
#include <vector>

#include "draw/draw_list.h"
#include "draw/effects.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// The colour of its driver, or one of its own if it has none.
Colour car_colour(const Scene& scene, const SceneCar& car);

/// Turns a scene's cars into instances, with what only the eye needs: wheels that steer, spin and
/// follow the ground, and the marks and smoke that they leave.
class CarInstancer {
 public:
  /// `detail` scales the distances at which cars lose detail.
  void add_instances(const Scene& scene, float seconds, float detail, Effects& effects,
                     DrawList& list);

  /// How hard the car's tyres slid in the last frame, from 0 to 1. Known only near the camera.
  float skid(CarId car) const;

 private:
  struct Wheels {
    CarId car;
    std::uint32_t resets = 0;
    float steer = 0, spin = 0, skid = 0;
    std::array<std::optional<Position>, 4> mark_ends;
  };

  Wheels& wheels_of(const SceneCar& car);
  static void touch_ground(const Scene& scene, const SceneCar& car, const CarShape& shape,
                           float seconds, Wheels& wheels, CarInstance& instance, Effects& effects);

  std::vector<Wheels> wheels_;  ///< By the cars' indices.
};

}  // namespace pileup::viewer
