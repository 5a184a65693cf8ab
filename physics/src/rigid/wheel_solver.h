#pragma once

#include "rigid/solver_body.h"

namespace pileup::rigid {

/// What cars' wheels do to the props of one island.
///
/// The car works out its own springs and tyres afterwards. Here each wheel is a falling share of
/// the car on a spring, solved implicitly, so that a plank a hundred times lighter stays calm.
class WheelSolver {
 public:
  explicit WheelSolver(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t wheels) { make_room(wheels_, wheels); }
  void load(const RigidScene& scene, std::span<WheelLoad* const> loads);
  void warm_start();
  void solve();
  /// Just before the bodies move.
  void advance();
  void store() const;

 private:
  struct WheelConstraint {
    V3 arm, normal;
    V3 first_velocity;  ///< Of the patch.
    V3 tyre_kick;       ///< The tyre's own impulse in each sub-step.
    V3 drag{};          ///< What the tyre does against the patch's change of velocity.
    float speed = 0;    ///< Of the car's share, along the normal.
    float rise = 0;     ///< Of that share above the patch, since the tick began.
    float spring_impulse = 0, stop_impulse = 0;
    std::uint32_t slot = 0;
    WheelLoad* load = nullptr;
  };

  void push_prop(const WheelConstraint& wheel, V3 impulse);
  void press(WheelConstraint& wheel, float impulse);
  float parting_speed(const WheelConstraint& wheel);
  /// One over the prop's mass as the patch feels it.
  float inverse_mass_along(const WheelConstraint& wheel, V3 direction);

  SolverBodies& bodies_;
  std::vector<WheelConstraint> wheels_;
};

}  // namespace pileup::rigid
