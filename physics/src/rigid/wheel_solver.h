#pragma once

#include "rigid/body_pair.h"

namespace pileup::rigid {

/// The wheels of one island's cars. Each has a spring, a bump stop and a tyre, between the car and
/// whatever it stands on. They follow the vector code in car/tyres-inl.h, but the spring is
/// implicit, so that a plank a hundred times lighter than the car stays calm.
class WheelSolver {
 public:
  explicit WheelSolver(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t wheels) { make_room(wheels_, wheels); }
  void load(const RigidScene& scene, std::span<CarWheel* const> wheels);
  /// After the bodies' inertias have changed.
  void weigh();
  void warm_start();
  /// Returns the most that it changed the speed between any two bodies.
  float solve(Pass pass);
  /// After the bodies have moved.
  void measure_gaps();
  /// Ends a sub-step. Returns the work that springs and engines did in it, in J.
  float finish();
  void store() const;
  void list_impulses(std::vector<float*>& impulses);

 private:
  struct WheelRow {
    V3 direction;
    AngularJacobian jacobian;
    float inverse_mass = 0, mass = 0;
    float carried = 0;  ///< See BodyPair::carried_acceleration().
  };
  struct WheelConstraint {
    WheelRow normal, along, across;
    CarWheel::Impulses impulses;
    float squash = 0;  ///< Of the spring, when the sub-step began.
    float height = 0;
    /// Of the spring in this sub-step: how its impulse falls with speed, and what being implicit
    /// leaves of that impulse.
    float slope = 0, spring_share = 0;
    std::uint32_t surface = 0, car = 0;  ///< Slots.
    CarWheel* wheel = nullptr;
  };

  BodyPair pair_of(const WheelConstraint& wheel) {
    return {bodies_[wheel.surface], bodies_[wheel.car]};
  }
  float solve_tyre(WheelConstraint& wheel, BodyPair& pair) const;

  SolverBodies& bodies_;
  std::vector<WheelConstraint> wheels_;
};

}  // namespace pileup::rigid
