// Cars and props at the wire's precision.
#pragma once

#include <array>
#include <cstdint>

#include "pileup/base/match.h"
#include "pileup/physics/prop.h"

namespace pileup::wire {

inline constexpr int kPositionsPerMetre = 200;
inline constexpr int kVelocitiesPerMetre = 32;
inline constexpr int kAnglesPerTurn = 4096;
inline constexpr int kSpinsPerRadian = 64;
inline constexpr int kWobblesPerMetre = 125;
inline constexpr int kDentsPerMetre = 2000;
inline constexpr int kShownPedalSteps = 7;
inline constexpr int kShownSteerSteps = 31;
/// A coarse motion's numbers are multiples of 2 to this power.
inline constexpr int kCoarseShift = 4;

struct PackedMotion {
  std::array<std::int32_t, 3> position{};
  std::array<std::int16_t, 3> velocity{};
  std::array<std::uint16_t, 3> angles{};  ///< Heading about Y, then pitch about X, roll about Z.
  bool operator==(const PackedMotion&) const = default;
};

PackedMotion pack(const Pose& pose, Vec3 velocity);
Position position_of(const PackedMotion& motion);
Quat rotation_of(const PackedMotion& motion);

inline Vec3 velocity_of(const PackedMotion& motion) {
  const auto [x, y, z] = motion.velocity;
  return Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)} /
         kVelocitiesPerMetre;
}

inline PackedMotion coarsened(const PackedMotion& motion) {
  const auto nearest = [](int value) {
    return (value + (1 << (kCoarseShift - 1))) & -(1 << kCoarseShift);
  };
  const auto speed = [&](int value) { return static_cast<std::int16_t>(nearest(value)); };
  const auto angle = [&](int value) {
    return static_cast<std::uint16_t>(nearest(value) & (kAnglesPerTurn - 1));
  };
  const auto& [p, v, a] = motion;
  return {{nearest(p[0]), nearest(p[1]), nearest(p[2])},
          {speed(v[0]), speed(v[1]), speed(v[2])},
          {angle(a[0]), angle(a[1]), angle(a[2])}};
}

/// Enough to draw a car and to carry it forward for a moment.
struct PackedControls {
  std::int8_t throttle = 0;
  std::int8_t steer = 0;
  std::int8_t brake = 0;
  bool handbrake = false;
  bool operator==(const PackedControls&) const = default;
};

Controls unpack(const PackedControls& packed);

/// How far points stray from a rigid car, along the world's axes. Most cars have none.
struct Wobble {
  std::uint8_t points = 0;  ///< Bit i is set if point i has an offset.
  std::array<std::array<std::int16_t, 3>, 8> offsets{};
};

/// What seldom changes in a car. It is sent whole, until it is acknowledged.
struct CarTraits {
  CarId id;
  PlayerId owner = 0;      ///< 0 for a scripted car.
  std::uint32_t spec = 0;  ///< Below kMaxCarSpecs, but a client must check that it has the spec.
  std::uint32_t resets = 0;
  bool ghost = false;
  Filter filter;
  PropId selected;
  bool pulling = false;
  float damage = 0;  ///< In steps of 1/255.
  CarPoints dents{};
  Crush crush;  ///< Only with kCapabilityDamage.
  bool operator==(const CarTraits&) const = default;
};

/// Rounds the damage and dents as the wire does.
void round_damage(CarTraits& traits);

/// A car's points at rest with these dents, in its own frame about their centre of mass.
CarPoints dented_shape(const CarSpec& spec, const CarPoints& dents);

/// A car at one tick. It is worked out once and shared by every client's snapshot.
struct PackedCar {
  PackedMotion motion;  ///< With `wobble`, it gives every point within 1 cm.
  PackedControls controls;
  bool coarse_will_do = false;  ///< Whether coarsened(motion) gives every point within 10 cm.
  Vec3 spin;
  Wobble wobble;
};

/// From the car's position, along the world's axes. `shape` is its dented_shape().
CarPoints unpack_points(Quat rotation, const CarPoints& shape, const Wobble& wobble);

}  // namespace pileup::wire
