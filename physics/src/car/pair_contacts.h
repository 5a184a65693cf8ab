#pragma once

#include <vector>

#include "car/broad_phase.h"
#include "car/mass_properties.h"
#include "car/swept_box.h"

namespace pileup::car {

/// An overlap between cars is undone at most this fast, in m/s.
inline constexpr float kFastestParting = 2;

/// A car that is close to another, as a rigid body.
struct PairBody {
  std::uint32_t car = kNoCar;
  Vec3 origin, centre;
  OrientedBox hull;  ///< From `origin`.
  MassProperties rigid;
  Vec3 move, spin;    ///< Before any impulse.
  float turning = 0;  ///< The most that its spin moves a corner.
};

/// The one contact between two cars.
struct PairConstraint {
  /// One of its directions.
  struct ConstraintAxis {
    Vec3 direction, jacobian_a, jacobian_b, spin_per_impulse_a, spin_per_impulse_b;
    float effective_mass = 0, impulse = 0;
  };

  std::uint32_t a = 0, b = 0;  ///< Bodies.
  float inverse_mass_a = 0, inverse_mass_b = 0;
  ConstraintAxis normal, slide;  ///< `normal` starts with the last tick's impulse.
  float least = 0;               ///< They must part by this much; negative lets them close.
  CarPair* pair = nullptr;
  Vec3 arm_a;
  float parting =
      0;  ///< How far to shift them apart, to undo an overlap; negative if there is room.
  float shift_impulse = 0;
};

/// A pair that is close enough for the swept box test.
struct PairCandidate {
  CarPair* pair = nullptr;
  std::uint32_t a = 0, b = 0;  ///< Bodies.
  bool touching = false;
  bool stacked = false;  ///< One's wheels are toward the other.
  float closing = 0;     ///< In a tick.
};

/// Finds which pairs touch in the coming tick.
class PairContacts {
 public:
  PairContacts(Fleet& fleet, Workers& workers) : fleet_(fleet), workers_(workers) {}

  void find(std::span<CarPair> pairs);
  std::span<const PairBody> bodies() const { return {bodies_.data(), cars_.size()}; }
  /// In the order of their pairs.
  std::span<PairCandidate> candidates() { return candidates_; }
  /// Of a candidate that is touching.
  PairConstraint& constraint(std::size_t candidate) { return constraints_[candidate]; }

 private:
  void make_room();
  bool may_touch(CarPair& pair) const;
  std::uint32_t body_index(std::uint32_t car);
  PairBody body_of(std::uint32_t car) const;
  void collide(PairCandidate& candidate, PairConstraint& constraint) const;

  Fleet& fleet_;
  Workers& workers_;
  std::vector<std::uint32_t> body_indices_;  ///< By car.
  std::vector<std::uint32_t> cars_;          ///< By body.
  std::vector<PairBody> bodies_;
  std::vector<PairCandidate> candidates_;
  std::vector<PairConstraint> constraints_;  ///< By candidate.
};

}  // namespace pileup::car
