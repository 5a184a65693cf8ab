#pragma once

#include <array>
#include <optional>
#include <vector>

#include "draw/draw_list.h"
#include "draw/particles.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// The colour of its driver, or one of its own if it has none.
Colour car_colour(const Scene& scene, CarId car, PlayerId owner);
inline Colour car_colour(const Scene& scene, const SceneCar& car) {
  return car_colour(scene, car.id, car.owner);
}

/// Turns a scene's cars and their loose parts into instances, with what only the eye needs: wheels
/// that steer, spin and follow the ground, and the marks, smoke and debris that they leave.
class CarInstancer {
 public:
  /// Further cars that have been hit are drawn with their dents alone.
  static constexpr std::size_t kMostWrecks = 512;

  /// `detail` scales the distances at which cars lose detail.
  void add_instances(const Scene& scene, float seconds, float detail, Particles& particles,
                     DrawList& list);

  /// How hard the car's tyres slid in the last frame, from 0 to 1. Known only near the camera.
  float skid(CarId car) const;

 private:
  /// What is carried from frame to frame.
  struct CarTrack {
    CarId car;
    std::uint32_t resets = 0;
    Crush crush;
    float steer = 0, spin = 0, skid = 0;
    std::array<std::optional<Position>, 4> mark_ends;
    PartSet loose = 0;  ///< Those that are props in this frame.
  };

  void start_frame(const Scene& scene, DrawList& list);
  CarTrack& track_of(const SceneCar& car);
  void add_loose_parts(const Scene& scene, DrawList& list);
  static void touch_ground(const Scene& scene, const SceneCar& car, const CarShape& shape,
                           float seconds, CarTrack& track, CarInstance& instance,
                           Particles& particles);

  std::vector<CarTrack> tracks_;  ///< By the cars' indices.
  std::vector<CarSpec> specs_;    ///< As the list's art has them.
};

}  // namespace pileup::viewer
