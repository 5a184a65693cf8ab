#include "car/pair_contacts.h"

#include <utility>

#include "pileup/physics/detail/fastest.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::car {
namespace {

/// Each is about a twentieth of a millisecond of work.
constexpr std::size_t kPairsPerCheck = 1024, kBodiesPerRun = 256, kCandidatesPerRun = 256;
constexpr std::size_t kFetchAhead = 8;

/// Cars nearer than this, in metres, get a contact, in case a third one pushes them together.
constexpr float kPairMargin = 0.03F;
constexpr float kAllowedOverlap = 0.01F;
/// An overlap is undone at this share a second.
constexpr float kPartingRate = 12;
/// Cars that hit faster than this, in m/s, part again at kBounce of that speed.
constexpr float kBounceSpeed = 3;
/// They do so once the gap is under this share of a tick's closing.
constexpr float kBounceWithin = 0.3F;
/// A car is on top of another when the normal is within this cosine of its up.
constexpr float kOnTopCosine = kRollingCosine;

/// One contact stands for a whole nose or tail, whose pressure shifts up or down until it pitches
/// the car neither way.
Vec3 level_if_end_on(Vec3 arm, const CarFrame& axes, Vec3 normal) {
  return std::abs(dot(normal, axes.forward)) > 0.7F ? arm - axes.up * dot(arm, axes.up) : arm;
}

}  // namespace

void PairContacts::find(std::span<CarPair> pairs) {
  make_room();
  const auto each = [&](std::size_t count, std::size_t grain, const auto& work) {
    workers_.for_each(count, grain, [&](std::size_t begin, std::size_t end, int) {
      fastest([&] {
        for (std::size_t i = begin; i < end; ++i) work(i);
      });
    });
  };
  each(pairs.size(), kPairsPerCheck, [&](std::size_t i) {
    if (i + kFetchAhead < pairs.size()) {
      for (const std::uint32_t car : {pairs[i + kFetchAhead].a, pairs[i + kFetchAhead].b})
        __builtin_prefetch(&fleet_.paired.motions[car]), __builtin_prefetch(&fleet_.colliders[car]);
    }
    CarPair& pair = pairs[i];
    pair.close = may_touch(pair);
    if (!pair.close) pair.impulse = pair.shift_impulse = 0;
  });

  cars_.clear(), candidates_.clear();
  for (CarPair& pair : pairs) {
    if (pair.close) candidates_.push_back({&pair, body_index(pair.a), body_index(pair.b)});
  }
  bodies_.resize(std::max(bodies_.size(), cars_.size()));
  constraints_.resize(std::max(constraints_.size(), candidates_.size()));
  each(cars_.size(), kBodiesPerRun, [&](std::size_t i) {
    if (i + kFetchAhead < cars_.size()) {
      prefetch_whole(fleet_.paired.motions[cars_[i + kFetchAhead]]);
      prefetch_whole(fleet_.colliders[cars_[i + kFetchAhead]]);
    }
    bodies_[i] = body_of(cars_[i]);
  });
  each(candidates_.size(), kCandidatesPerRun,
       [&](std::size_t i) { collide(candidates_[i], constraints_[i]); });
}

void PairContacts::make_room() {
  if (body_indices_.size() >= fleet_.records.size()) return;
  body_indices_.resize(fleet_.records.size());
  const std::size_t room = fleet_.room();
  cars_.reserve(room), bodies_.reserve(room);
  candidates_.reserve(kPairsPerCar * room), constraints_.reserve(kPairsPerCar * room);
}

std::uint32_t PairContacts::body_index(std::uint32_t car) {
  std::uint32_t& index = body_indices_[car];
  if (index < cars_.size() && cars_[index] == car) return index;
  index = static_cast<std::uint32_t>(cars_.size());
  cars_.push_back(car);
  return index;
}

PairBody PairContacts::body_of(std::uint32_t car) const {
  const MotionCache& motion = fleet_.paired.motions[car];
  const CarCollider& collider = fleet_.colliders[car];
  const CarParameters& params = fleet_.parameters_of(car);
  const CarFrame axes = motion.axes();
  const Vec3 spin = motion.spin(collider.wheelbase, collider.half_track);
  return {car,
          motion.origin,
          motion.centre,
          {motion.centre + axes.to_world(collider.middle), collider.half, axes},
          MassProperties(params.mass, collider.moments, axes),
          motion.move,
          spin,
          length(spin) * collider.radius};
}

bool PairContacts::may_touch(CarPair& pair) const {
  const MotionCache &at_a = fleet_.paired.motions[pair.a], &at_b = fleet_.paired.motions[pair.b];
  const float travel = at_a.travel + at_b.travel;
  pair.gap -= travel;
  if (pair.gap > travel + kPairMargin) return false;

  const CarCollider &a = fleet_.colliders[pair.a], &b = fleet_.colliders[pair.b];
  if (a.ghost || b.ghost || !collides(a.filter, b.filter)) return false;
  const Vec3 apart = (at_a.origin - at_b.origin) + (at_a.centre - at_b.centre);
  pair.gap = length(apart) - a.radius - b.radius;
  return pair.gap < kPairMargin || pair.gap < length(at_a.move - at_b.move) + kPairMargin;
}

void PairContacts::collide(PairCandidate& candidate, PairConstraint& constraint) const {
  CarPair& pair = *candidate.pair;
  const float last_impulse = std::exchange(pair.impulse, 0),
              last_shift = std::exchange(pair.shift_impulse, 0);
  const std::uint32_t index_a = candidate.a, index_b = candidate.b;
  const PairBody &a = bodies_[index_a], &b = bodies_[index_b];
  const Vec3 shift = b.origin - a.origin, move = a.move - b.move;
  const OrientedBox hull_b{b.hull.middle + shift, b.hull.half, b.hull.axes};
  const SweptSeparation separation = swept_separation(a.hull, hull_b, move);
  const Vec3 normal = separation.normal;

  // Under a car are its wheels.
  float wheels = 0;
  if (dot(normal, a.hull.axes.up) > kOnTopCosine) wheels += fleet_.parameters_of(a.car).wheel.reach;
  if (dot(normal, b.hull.axes.up) < -kOnTopCosine)
    wheels += fleet_.parameters_of(b.car).wheel.reach;
  pair.gap = separation.gap - wheels;
  if (std::min(separation.gap, separation.end_gap) - wheels > kPairMargin + a.turning + b.turning)
    return;
  candidate.touching = true;
  candidate.stacked = wheels > 0;

  const auto [on_a, on_b] = touch_spots(a.hull, hull_b, move, a.spin - b.spin, separation);
  const Vec3 arm_a = level_if_end_on(on_a - a.centre, a.hull.axes, normal),
             arm_b = level_if_end_on(on_b - shift - b.centre, b.hull.axes, normal);
  const Vec3 slip = move + cross(a.spin, arm_a) - cross(b.spin, arm_b);
  const auto axis_along = [&](Vec3 direction) {
    PairConstraint::ConstraintAxis axis{direction, cross(arm_a, direction),
                                        cross(arm_b, direction)};
    axis.spin_per_impulse_a = a.rigid.spin_from(axis.jacobian_a);
    axis.spin_per_impulse_b = b.rigid.spin_from(axis.jacobian_b);
    axis.effective_mass = 1 / (a.rigid.inverse_mass() + b.rigid.inverse_mass() +
                               dot(axis.jacobian_a, axis.spin_per_impulse_a) +
                               dot(axis.jacobian_b, axis.spin_per_impulse_b));
    return axis;
  };

  const float gap = separation.gap, dt = fleet_.environment.dt;
  float least = std::min(-gap, 0.0F);
  // From farther off, this tick only closes the gap, and the next one bounces.
  const float closing = -dot(slip, normal);
  if (closing > kBounceSpeed * dt && gap < closing * kBounceWithin) {
    const float whole =
        pair.hit.is_recent(fleet_.tick, fleet_.environment.tick_rate) ? pair.hit.speed * dt : 0;
    const bool crumples =
        fleet_.parameters_of(a.car).limits.breaks || fleet_.parameters_of(b.car).limits.breaks;
    const float rebound = kBounce * std::clamp(whole, closing, closing / kBounceWithin);
    least = std::max(least, crumples ? std::min(rebound, kFastestRebound * dt) : rebound);
  }
  candidate.closing = std::max(closing, 0.0F);
  constraint = {index_a,
                index_b,
                a.rigid.inverse_mass(),
                b.rigid.inverse_mass(),
                axis_along(normal),
                axis_along(normalised(slip - normal * dot(slip, normal), {})),
                least,
                &pair,
                arm_a,
                std::min((-gap - kAllowedOverlap) * kPartingRate, kFastestParting) * dt,
                last_shift};
  constraint.normal.impulse = last_impulse;
}

}  // namespace pileup::car
