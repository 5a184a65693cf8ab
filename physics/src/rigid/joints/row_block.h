#pragma once

#include "rigid/solver_body.h"

namespace pileup::rigid {

/// Three rows of a joint. Each asks that
///   speed + compliance * impulse = target + bias,
/// where the speeds are linear * (b's velocity - a's) + angular[0] * a's spin + angular[1] * b's.
struct RowBlock {
  enum class Form : std::uint8_t {
    kPoint,  ///< `linear` is the identity.
    kSlide,
    kTurn,  ///< `linear` is zero.
  };

  std::array<M3, 2> angular;
  std::array<M3, 2> response;  ///< The spin that the rows' impulses give each body.
  V3 target{};
  V3 bias{};  ///< Removes errors, so the relaxing pass leaves it out.
  V3 compliance{};
  V3 active{};  ///< 1 for a row that is solved; 0 for one whose impulse is given.
  V3 impulse{};
  V3 slack{};  ///< A trace of compliance that keeps redundant joints solvable.
  std::array<SolverBody*, 2> bodies{};
  Form form = Form::kPoint;
  bool idle = false;  ///< No row is active.
  M3 linear;

  V3 speeds() const {
    const SolverBody &a = *bodies[0], &b = *bodies[1];
    const V3 turning = angular[0] * a.spin + angular[1] * b.spin;
    if (form == Form::kTurn) return turning;
    const V3 parting = b.velocity - a.velocity;
    return turning + (form == Form::kPoint ? parting : linear * parting);
  }

  /// Gives the bodies an impulse, without adding it to `impulse`.
  void apply(V3 amounts) const {
    SolverBody &a = *bodies[0], &b = *bodies[1];
    a.spin += response[0] * amounts;
    b.spin += response[1] * amounts;
    if (form == Form::kTurn) return;
    const V3 force = form == Form::kPoint ? amounts : transposed(linear) * amounts;
    a.velocity -= force * a.inverse_mass;
    b.velocity += force * b.inverse_mass;
  }

  void change_impulse(V3 to) {
    apply(to - impulse);
    impulse = to;
  }
};

}  // namespace pileup::rigid
