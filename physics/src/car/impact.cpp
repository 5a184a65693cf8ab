#include "car/impact.h"

#include "car/mass_properties.h"

namespace pileup::car {
namespace {

constexpr int kImpactIterations = 8;
/// A bump stop bears this many times the hit that the hull does.
constexpr float kWheelToughness = 4;

struct Spot {
  Vec3 arm, normal, move;
  float gap = 0, friction = 0;
  bool wheel = false;
  float impulse = 0;
  Vec3 rub;

  float closing() const { return -dot(normal, move); }
  float overshoot() const { return closing() - gap; }
};

struct Kick {
  Vec3 move, spin;
  Vec3 at(Vec3 arm) const { return move + cross(spin, arm); }
};

Kick solve_spots(const MassProperties& body, std::span<Spot> spots) {
  Kick kick;
  const auto apply = [&](const Spot& spot, Vec3 impulse) {
    kick.move += impulse * body.inverse_mass();
    kick.spin += body.spin_from(cross(spot.arm, impulse));
  };
  for (int iteration = 0; iteration < kImpactIterations; ++iteration) {
    for (Spot& spot : spots) {
      const float overshoot = spot.overshoot() - dot(spot.normal, kick.at(spot.arm));
      if (overshoot <= 0 && spot.impulse == 0) continue;
      const float impulse = std::max(
          0.0F, spot.impulse + overshoot / body.inverse_effective_mass(spot.arm, spot.normal));
      apply(spot, spot.normal * (impulse - spot.impulse));
      spot.impulse = impulse;

      const Vec3 move = spot.move + kick.at(spot.arm),
                 slide = move - spot.normal * dot(spot.normal, move);
      const Vec3 to_stick =
          spot.rub - slide / body.inverse_effective_mass(spot.arm, normalised(slide));
      const Vec3 rub =
          to_stick * std::min(1.0F, spot.friction * impulse / (length(to_stick) + 1e-12F));
      apply(spot, rub - spot.rub);
      spot.rub = rub;
    }
  }
  return kick;
}

}  // namespace

std::optional<Impact> solve_impact(CarSweep& sweep, std::span<const HullContact> touches,
                                   const std::array<WheelSurface, 4>& wheels, float least) {
  const auto overshoot = [&](const HullContact& touch) {
    return -dot(touch.normal, weighted(sweep.moves, touch.weights)) - touch.gap;
  };
  const auto wheel_gap = [&](int i) {
    return std::max(
        0.0F, dot(wheels[i].normal, sweep.points[i]) - wheels[i].offset - sweep.params.wheel.stop);
  };
  bool hard = false;
  for (const HullContact& touch : touches)
    hard |= overshoot(touch) > 0 && overshoot(touch) + touch.gap > least;
  for (int i = 0; i < 4; ++i)
    hard |=
        -dot(wheels[i].normal, sweep.moves[i]) > std::max(wheel_gap(i), kWheelToughness * least);
  if (!hard) return std::nullopt;

  std::array<Spot, kMaxTouches + 4> room;
  std::size_t count = 0;
  for (const HullContact& touch : touches) {
    room[count++] = {weighted(sweep.points, touch.weights) - sweep.centre,
                     touch.normal,
                     weighted(sweep.moves, touch.weights),
                     std::max(touch.gap, 0.0F),
                     touch.friction,
                     touch.friction == 0};
  }
  for (int i = 0; i < 4; ++i)
    room[count++] = {
        sweep.points[i] - sweep.centre, wheels[i].normal, sweep.moves[i], wheel_gap(i), 0, true};
  const std::span<Spot> spots(room.data(), count);
  const Kick kick = solve_spots(MassProperties(sweep.params, sweep.axes), spots);
  for (int i = 0; i < 8; ++i) sweep.moves[i] += kick.at(sweep.points[i] - sweep.centre);

  const Spot& worst = *std::ranges::max_element(spots, {}, &Spot::overshoot);
  float impulse = 0;
  Vec3 arm;
  for (const Spot& spot : spots) {
    const float share = spot.impulse * std::max(0.0F, dot(spot.normal, worst.normal));
    impulse += share;
    arm += spot.arm * share;
  }
  if (impulse <= 0 || worst.overshoot() <= 0) return std::nullopt;
  return Impact{sweep.centre + arm / impulse, worst.normal, worst.closing(),
                std::min(impulse / worst.overshoot(), sweep.params.mass) * worst.closing(),
                worst.wheel};
}

}  // namespace pileup::car
