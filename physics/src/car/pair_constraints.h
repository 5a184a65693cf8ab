#pragma once

#include "car/pair_contacts.h"

namespace pileup::car {

/// A PairBody's motion, as impulses change it.
struct PairVelocity {
  simd::Float4 move, spin;
  simd::Float4 shift;  ///< Undoes overlaps, and leaves no speed.
};

/// The contacts of up to eight pairs of cars, no two of which share a car. Spare lanes repeat the
/// last, and so only write what it writes.
class PairConstraints {
 public:
  using Candidates = std::array<const PairCandidate*, kBatchLanes>;

  /// `count` of the candidates differ.
  void set(const Fleet& fleet, const PairBody* bodies, const Candidates& candidates,
           std::size_t count);
  /// Applies the last tick's impulses.
  void warm_start(PairVelocity* velocities) const;
  void iterate(PairVelocity* velocities);
  /// Overlaps are undone by moving the cars, since speed given for it would stay.
  void shift_apart(PairVelocity* velocities);
  /// Leaves the pairs what the next tick starts from, and adds new hits to `hits`. Returns how many
  /// pushed.
  std::size_t finish(const Fleet& fleet, const PairBody* bodies, std::vector<Contact>& hits) const;

 private:
  static constexpr float kAllowedOverlap = 0.01F;
  /// An overlap is undone at this share a second.
  static constexpr float kPartingRate = 12;
  /// The share of a shift that the next tick starts from. It lets a crush of many cars open up.
  static constexpr float kShiftKept = 0.9F;
  /// Cars that hit faster than this, in m/s, part again at kBounce of that speed.
  static constexpr float kBounceSpeed = 3;
  /// They do so once the gap is under this share of a tick's closing.
  static constexpr float kBounceWithin = 0.3F;

  struct ConstraintAxis {
    Vec3x8 direction, jacobian_a, jacobian_b, spin_per_impulse_a, spin_per_impulse_b;
    Float8 effective_mass, impulse;
  };
  /// One car of each pair, while its constraints are set.
  struct Side {
    BoxLanes hull;
    TaggedLanes inverse_inertia, move;
    Vec3x8 spin, arm;

    Side(const BodyLanes& body, const Vec3x8& shift);
    void touch_at(const Vec3x8& from_centre, const Vec3x8& normal);
    PILEUP_LANEWISE Vec3x8 velocity() const { return move.vector + cross8(spin, arm); }
    PILEUP_LANEWISE Vec3x8 spin_from(const Vec3x8& twist) const {
      return hull.to_world(scaled8(hull.to_own(twist), inverse_inertia.vector));
    }
  };
  struct Motions {
    Vec3x8 move_a, spin_a, move_b, spin_b;
  };

  static ConstraintAxis axis_along(const Side& a, const Side& b, const Vec3x8& direction);
  void set_bounce(const Fleet& fleet, Float8 gap, Mask8 crumples);
  static Vec3x8 read(const PairVelocity* from, const BodyIndices& bodies,
                     simd::Float4 PairVelocity::*part);
  static void write(PairVelocity* to, const BodyIndices& bodies, simd::Float4 PairVelocity::*part,
                    const Vec3x8& value);
  Motions read(const PairVelocity* from) const;
  void write(PairVelocity* to, const Motions& motions) const;
  static Float8 separating_speed(const Motions& motions, const ConstraintAxis& axis);
  void apply(Motions& motions, const ConstraintAxis& axis, Float8 impulse) const;
  void shift(PairVelocity* velocities, Float8 impulse) const;

  BodyIndices a_, b_;
  Float8 inverse_mass_a_, inverse_mass_b_;
  ConstraintAxis normal_, slide_;
  Float8 least_;    ///< They must part by this much; negative lets them close.
  Float8 parting_;  ///< How far to shift them apart; negative if there is room.
  Float8 shift_impulse_;
  Float8 closing_, closing_a_;  ///< Before any impulse; and a's part of that.
  Vec3x8 spot_;                 ///< From a's origin.
  std::array<CarPair*, kBatchLanes> pairs_;
  std::size_t count_;
};

PILEUP_LANEWISE PairConstraints::Side::Side(const BodyLanes& body, const Vec3x8& shift)
    : hull(body.hull(shift)),
      inverse_inertia(body[&PairBody::inverse_inertia]),
      move(body[&PairBody::move]),
      spin(body[&PairBody::spin].vector),
      arm{} {}

/// One contact stands for a whole nose or tail, whose pressure shifts up or down until it pitches
/// the car neither way.
PILEUP_LANEWISE void PairConstraints::Side::touch_at(const Vec3x8& from_centre,
                                                     const Vec3x8& normal) {
  const Mask8 end_on = lane_abs(dot8(normal, hull.forward)) > 0.7F;
  arm = from_centre - hull.up * (end_on ? dot8(from_centre, hull.up) : Float8{});
}

PILEUP_LANEWISE PairConstraints::ConstraintAxis PairConstraints::axis_along(
    const Side& a, const Side& b, const Vec3x8& direction) {
  const Vec3x8 on_a = cross8(a.arm, direction), on_b = cross8(b.arm, direction);
  const Vec3x8 spin_a = a.spin_from(on_a), spin_b = b.spin_from(on_b);
  const Float8 inverse_mass =
      a.inverse_inertia.tag + b.inverse_inertia.tag + dot8(on_a, spin_a) + dot8(on_b, spin_b);
  return {direction, on_a, on_b, spin_a, spin_b, 1 / inverse_mass, Float8{}};
}

/// From farther off, this tick only closes the gap, and the next one bounces.
PILEUP_LANEWISE void PairConstraints::set_bounce(const Fleet& fleet, Float8 gap, Mask8 crumples) {
  const float dt = fleet.environment.dt;
  const Mask8 bounces = (closing_ > kBounceSpeed * dt) & (gap < closing_ * kBounceWithin);
  if (!any_lane(bounces)) return;
  const Float8 whole = gather_numbers([&](std::size_t lane) {
    const HitMemory& hit = pairs_[lane]->hit;
    return hit.is_recent(fleet.tick, fleet.environment.tick_rate) ? hit.speed * dt : 0;
  });
  const Float8 rebound = kBounce * lane_clamp(whole, closing_, closing_ / kBounceWithin);
  const Float8 allowed = crumples ? lane_min(rebound, every_lane(kFastestRebound * dt)) : rebound;
  least_ = bounces ? allowed : least_;
}

PILEUP_LANEWISE void PairConstraints::set(const Fleet& fleet, const PairBody* bodies,
                                          const Candidates& candidates, std::size_t count) {
  count_ = count;
  for (std::size_t lane = 0; lane < kBatchLanes; ++lane)
    a_[lane] = candidates[lane]->a, b_[lane] = candidates[lane]->b,
    pairs_[lane] = candidates[lane]->pair;
  const BodyLanes of_a(bodies, a_), of_b(bodies, b_);
  const Vec3x8 shift = of_b[&PairBody::origin].vector - of_a[&PairBody::origin].vector;
  Side a(of_a, Vec3x8{}), b(of_b, shift);
  const auto [normal, gap] = gather_tagged([&](std::size_t i) { return candidates[i]->normal; });
  const Float8 end_gap = gather_numbers([&](std::size_t i) { return candidates[i]->end_gap; });
  const auto [on_a, on_b] = touch_spots(a.hull, b.hull, a.move.vector - b.move.vector,
                                        a.spin - b.spin, {normal, gap, end_gap});
  const Vec3x8 centre_a = of_a[&PairBody::centre].vector;
  a.touch_at(on_a - centre_a, normal);
  b.touch_at(on_b - shift - of_b[&PairBody::centre].vector, normal);
  spot_ = centre_a + a.arm;

  const Vec3x8 slip = a.velocity() - b.velocity();
  closing_ = -dot8(slip, normal), closing_a_ = -dot8(a.velocity(), normal);
  inverse_mass_a_ = a.inverse_inertia.tag, inverse_mass_b_ = b.inverse_inertia.tag;
  normal_ = axis_along(a, b, normal);
  slide_ = axis_along(a, b, normalised8(slip + normal * closing_));
  normal_.impulse = gather_numbers([&](std::size_t i) { return pairs_[i]->impulse; });
  shift_impulse_ = gather_numbers([&](std::size_t i) { return pairs_[i]->shift_impulse; });
  parting_ = lane_min((-gap - kAllowedOverlap) * kPartingRate, every_lane(kFastestParting)) *
             fleet.environment.dt;
  least_ = lane_min(-gap, Float8{});
  set_bounce(fleet, gap, a.move.tag + b.move.tag > 0);
}

PILEUP_LANEWISE Vec3x8 PairConstraints::read(const PairVelocity* from, const BodyIndices& bodies,
                                             simd::Float4 PairVelocity::*part) {
  return gather_vectors([&](std::size_t lane) { return from[bodies[lane]].*part; });
}

PILEUP_LANEWISE void PairConstraints::write(PairVelocity* to, const BodyIndices& bodies,
                                            simd::Float4 PairVelocity::*part, const Vec3x8& value) {
  const std::array<simd::Float4, kBatchLanes> values = by_lane(value);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kBatchLanes; ++lane) to[bodies[lane]].*part = values[lane];
}

PILEUP_LANEWISE PairConstraints::Motions PairConstraints::read(const PairVelocity* from) const {
  return {read(from, a_, &PairVelocity::move), read(from, a_, &PairVelocity::spin),
          read(from, b_, &PairVelocity::move), read(from, b_, &PairVelocity::spin)};
}

PILEUP_LANEWISE void PairConstraints::write(PairVelocity* to, const Motions& motions) const {
  write(to, a_, &PairVelocity::move, motions.move_a),
      write(to, a_, &PairVelocity::spin, motions.spin_a);
  write(to, b_, &PairVelocity::move, motions.move_b),
      write(to, b_, &PairVelocity::spin, motions.spin_b);
}

PILEUP_LANEWISE Float8 PairConstraints::separating_speed(const Motions& motions,
                                                         const ConstraintAxis& axis) {
  return dot8(axis.direction, motions.move_a - motions.move_b) +
         (dot8(axis.jacobian_a, motions.spin_a) - dot8(axis.jacobian_b, motions.spin_b));
}

PILEUP_LANEWISE void PairConstraints::apply(Motions& motions, const ConstraintAxis& axis,
                                            Float8 impulse) const {
  motions.move_a = motions.move_a + axis.direction * (impulse * inverse_mass_a_);
  motions.spin_a = motions.spin_a + axis.spin_per_impulse_a * impulse;
  motions.move_b = motions.move_b - axis.direction * (impulse * inverse_mass_b_);
  motions.spin_b = motions.spin_b - axis.spin_per_impulse_b * impulse;
}

PILEUP_LANEWISE void PairConstraints::shift(PairVelocity* velocities, Float8 impulse) const {
  if (!any_lane(impulse != 0)) return;
  constexpr auto kShift = &PairVelocity::shift;
  write(velocities, a_, kShift,
        read(velocities, a_, kShift) + normal_.direction * (impulse * inverse_mass_a_));
  write(velocities, b_, kShift,
        read(velocities, b_, kShift) - normal_.direction * (impulse * inverse_mass_b_));
}

PILEUP_LANEWISE void PairConstraints::warm_start(PairVelocity* velocities) const {
  Motions motions = read(velocities);
  apply(motions, normal_, normal_.impulse);
  write(velocities, motions);
  shift(velocities, shift_impulse_);
}

PILEUP_LANEWISE void PairConstraints::iterate(PairVelocity* velocities) {
  Motions motions = read(velocities);
  const Float8 impulse = lane_max(
      normal_.impulse + (least_ - separating_speed(motions, normal_)) * normal_.effective_mass,
      Float8{});
  apply(motions, normal_, impulse - normal_.impulse);
  normal_.impulse = impulse;
  const Float8 friction =
      lane_clamp(slide_.impulse - separating_speed(motions, slide_) * slide_.effective_mass,
                 -kPairFriction * impulse, kPairFriction * impulse);
  apply(motions, slide_, friction - slide_.impulse);
  slide_.impulse = friction;
  write(velocities, motions);
}

PILEUP_LANEWISE void PairConstraints::shift_apart(PairVelocity* velocities) {
  const Mask8 overlaps = (parting_ > 0) | (shift_impulse_ != 0);
  if (!any_lane(overlaps)) return;
  const Float8 parted = dot8(normal_.direction, read(velocities, a_, &PairVelocity::shift) -
                                                    read(velocities, b_, &PairVelocity::shift));
  const Float8 wanted = (parting_ - parted) / (inverse_mass_a_ + inverse_mass_b_);
  const Float8 change = overlaps ? lane_max(-shift_impulse_, wanted) : Float8{};
  shift_impulse_ += change;
  shift(velocities, change);
}

inline std::size_t PairConstraints::finish(const Fleet& fleet, const PairBody* bodies,
                                           std::vector<Contact>& hits) const {
  const int tick_rate = fleet.environment.tick_rate;
  const auto rate = static_cast<float>(tick_rate);
  std::size_t pushed = 0;
  for (std::size_t lane = 0; lane < count_; ++lane) {
    CarPair& pair = *pairs_[lane];
    const float speed = closing_[lane] * rate, impulse = normal_.impulse[lane];
    pair.shift_impulse = shift_impulse_[lane] * kShiftKept;
    // Only a steady push is a good guess at the next one.
    pair.impulse = speed < 2 * kContactEventSpeed && least_[lane] <= 0 ? impulse : 0;
    pushed += impulse != 0 ? 1 : 0;
    if (speed < kContactEventSpeed || impulse == 0 ||
        !pair.hit.is_new(speed, fleet.tick, tick_rate))
      continue;
    hits.push_back({fleet.roster.id(pair.a), fleet.roster.id(pair.b),
                    Position{} + simd::untagged(bodies[a_[lane]].origin) + spot_[lane],
                    normal_.direction[lane], speed,
                    std::clamp(closing_a_[lane] * rate, 0.0F, speed),
                    speed * normal_.effective_mass[lane]});
  }
  return pushed;
}

}  // namespace pileup::car
