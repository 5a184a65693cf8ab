#include "pileup/wire/bodies.h"

#include <numbers>

#include "bits.h"

namespace pileup::wire {
namespace {

struct SineCosine {
  float sin, cos;
};

/// Angles are looked up in half steps, which quaternions need.
constexpr int kHalfStepsPerTurn = 2 * kAnglesPerTurn;

constexpr std::array<float, kHalfStepsPerTurn / 4 + 1> kQuarterSines = [] {
  std::array<float, kHalfStepsPerTurn / 4 + 1> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / kHalfStepsPerTurn;
    double sum = 0, term = angle;
    for (int power = 1; power < 18; power += 2) {
      sum += term;
      term *= -angle * angle / ((power + 1) * (power + 2));
    }
    table[i] = static_cast<float>(sum);
  }
  return table;
}();

SineCosine of_half_steps(int count) {
  const auto sine = [](int steps) {
    constexpr int kQuarter = kHalfStepsPerTurn / 4;
    const int from_peak = std::abs((steps & (2 * kQuarter - 1)) - kQuarter);
    const float sign = (steps & 2 * kQuarter) != 0 ? -1.0F : 1.0F;
    return sign * kQuarterSines[static_cast<std::size_t>(kQuarter - from_peak)];
  };
  return {sine(count), sine(count + kHalfStepsPerTurn / 4)};
}

}  // namespace

Position position_of(const PackedMotion& motion) {
  constexpr double kStep = 1.0 / kPositionsPerMetre;
  return {motion.position[0] * kStep, motion.position[1] * kStep, motion.position[2] * kStep};
}

Quat rotation_of(const PackedMotion& motion) {
  const SineCosine h = of_half_steps(motion.angles[0]), p = of_half_steps(motion.angles[1]),
                   r = of_half_steps(motion.angles[2]);
  return Quat{0, h.sin, 0, h.cos} * Quat{p.sin, 0, 0, p.cos} * Quat{0, 0, r.sin, r.cos};
}

Controls unpack(const PackedControls& packed) {
  const auto share = [](int steps, float count, float least) {
    return std::clamp(static_cast<float>(steps) / count, least, 1.0F);
  };
  return {share(packed.throttle, kShownPedalSteps, -1), share(packed.steer, kShownSteerSteps, -1),
          share(packed.brake, kShownPedalSteps, 0), packed.handbrake};
}

void round_damage(CarTraits& traits) {
  const auto nearest = [](float value, int steps) {
    return static_cast<float>(rounded(double{value} * steps, 1 << 15)) / static_cast<float>(steps);
  };
  traits.damage = nearest(std::clamp(traits.damage, 0.0F, 1.0F), 255);
  for (Vec3& dent : traits.dents) {
    dent = {nearest(dent.x, kDentsPerMetre), nearest(dent.y, kDentsPerMetre),
            nearest(dent.z, kDentsPerMetre)};
  }
}

CarPoints dented_shape(const CarSpec& spec, const CarPoints& dents) {
  CarPoints shape = rest_points(spec);
  Vec3 centre;
  for (std::size_t i = 0; i < 8; ++i) {
    centre += dents[i] * ((i < 4 ? spec.bottom_mass : 1 - spec.bottom_mass) / 4);
  }
  for (std::size_t i = 0; i < 8; ++i) shape[i] += dents[i] - centre;
  return shape;
}

CarPoints unpack_points(Quat rotation, const CarPoints& shape, const Wobble& wobble) {
  CarPoints points;
  for (std::size_t i = 0; i < 8; ++i) {
    points[i] = rotate(rotation, shape[i]);
    if ((wobble.points >> i & 1) == 0) continue;
    const auto [x, y, z] = wobble.offsets[i];
    points[i] += Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)} /
                 kWobblesPerMetre;
  }
  return points;
}

}  // namespace pileup::wire
