// What the parts of the autopilot share.
#pragma once

#include <cstdint>

#include "pileup/physics/autopilot.h"

namespace pileup::autopilot {

/// What a driver dares to ask of a spec of car.
struct Handling {
  /// `pace` is the share of the car's limits that the driver uses.
  Handling(const CarSpec& spec, float pace);

  float cornering = 0;  ///< m/s^2, as is `braking`.
  float braking = 0;
  float downforce = 0;  ///< The share by which those grow, for each (m/s)^2.
  float mass = 0;
  float width = 0;
  float length = 0;
  float steering = 0;        ///< The curvature of full lock at walking pace.
  float steering_limit = 0;  ///< Full lock asks for no more than this, in m/s^2.
  bool rear_drive = false;
};

/// Where a driver wants to go.
struct Setpoint {
  Vec3 aim;  ///< From the car to a point to steer through.
  float speed = 0;
  float grip = 1;        ///< Of the ground there.
  bool waiting = false;  ///< Slow because of a car ahead, which is no sign of being stuck.
};

/// SplitMix64, as a source of floats.
class SplitMix {
 public:
  explicit SplitMix(std::uint32_t seed) : state_(seed) {}

  float between(float low, float high) {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return low + (high - low) * static_cast<float>(z >> 40) / (1 << 24);
  }

 private:
  std::uint64_t state_;
};

constexpr float square(float x) { return x * x; }
constexpr Vec3 flat(Vec3 v) { return {v.x, 0, v.z}; }
/// The level direction to the right of `forward`, and as long as its level part.
constexpr Vec3 right_of(Vec3 forward) { return {-forward.z, 0, forward.x}; }
inline Vec3 level_direction(Vec3 v) { return normalised(flat(v), {0, 0, 1}); }

/// Half of its extent along a direction of unit length.
inline float reach_along(const SeenProp& prop, Vec3 direction) {
  const auto& [a, b, c] = prop.half_edges;
  return std::abs(dot(a, direction)) + std::abs(dot(b, direction)) + std::abs(dot(c, direction));
}

/// Whether a car on ground at that height would pass neither over nor under it.
inline bool stands_in_the_way(const SeenProp& prop, Position ground) {
  const float middle = (prop.centre - ground).y, reach = reach_along(prop, {0, 1, 0});
  return middle + reach > 0.25F && middle - reach < 1.8F;
}

/// Bots drive on what a server tells them, which may be anything.
inline bool is_plausible(const CarMotion& car) {
  return in_world(car.position) && length_squared(car.velocity) < 1e6F &&
         length_squared(car.forward) < 2;
}

}  // namespace pileup::autopilot
