#pragma once

#include <vector>

#include "car/neighbours.h"
#include "car/rigid_view.h"
#include "car/swept_box.h"

namespace pileup::soft {

/// Stops cars from entering each other in the coming tick. Each touching pair has one contact,
/// solved with equal and opposite impulses on the cars as rigid bodies, so momentum holds.
class PairSolver {
 public:
  explicit PairSolver(Fleet& fleet) : fleet_(fleet) {}

  /// Leaves its result in the blocks' kicks, and adds new hits to `hits`.
  void solve(std::span<Pair> pairs, std::vector<Hit>& hits);
  /// The pairs that pushed each other in the last tick.
  std::size_t touching() const { return touching_; }

 private:
  struct Body {
    std::uint32_t car;
    Vec3 origin, centre;
    Hull hull;  ///< From `origin`.
    RigidView rigid;
    Vec3 first_move, first_spin;
    float turning;  ///< The most that its spin moves a corner.
  };

  struct Pace {
    Vec3 move, spin;
  };

  /// One direction of a contact.
  struct Axis {
    Vec3 direction, twist_a, twist_b, spin_a, spin_b;
    float mass = 0, impulse = 0;
  };

  struct Push {
    std::uint32_t a, b;  ///< Bodies.
    float lightness_a, lightness_b;
    Axis normal, slide;
    float least;  ///< They must part by this much; negative lets them close.
    Pair* pair;
    Vec3 arm_a;
    /// A body that stands on its wheels with the other resting on it, or kNoCar. Its springs will
    /// answer the load, so it is turned only after the solve; else the load would creep off it.
    std::uint32_t bearer;
  };

  struct Brace {
    std::uint32_t body;
    Vec3 normal;
    float move = 0;
  };

  std::uint32_t body_of(std::uint32_t car);
  bool may_touch(Pair& pair) const;
  void collide(Pair& pair);
  bool bears(const Body& body, Vec3 outward) const;
  void stand_on(const Body& upper, const Body& lower, Vec3 normal);
  void apply(const Push& push, const Axis& axis, float impulse);
  float parting_along(const Push& push, const Axis& axis) const;
  void iterate();
  void report(const Push& push, std::vector<Hit>& hits);

  Fleet& fleet_;
  std::vector<std::uint32_t> body_indices_;  ///< By car.
  std::vector<Body> bodies_;
  std::vector<Pace> paces_;
  std::vector<Push> pushes_;
  std::vector<Brace> braces_;
  std::size_t touching_ = 0;
};

}  // namespace pileup::soft
