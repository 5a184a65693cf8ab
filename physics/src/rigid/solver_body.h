#pragma once

#include "rigid/scene.h"
#include "rigid/wide_math.h"

namespace pileup::rigid {

/// The two solves of a sub-step. The first also pushes errors out, and moves the bodies; the
/// second takes back the speed that the pushing gave, so that it adds no energy.
enum class Pass : std::uint8_t { kPush, kRelax };

/// A body during one tick. Its own frame is that of its principal axes.
struct SolverBody {
  V3 velocity{}, spin{};
  V3 moved{}, turned{};  ///< Since the tick began. `turned` is the sum of the small turns.
  float inverse_mass = 0;
  float keep = 1;  ///< The share of its speed that damping leaves in a sub-step.
  float geometric_stiffness = 0;
  float sunk = 0;       ///< How far into something fixed it ended the tick.
  bool uneven = false;  ///< Whether its moments of inertia differ.
  M3 inverse_inertia;   ///< In world axes.
  M3 basis = identity();
  WideQuat rotation;
  V3 inertia{};
  V3 external_velocity{}, external_spin{};  ///< What outside forces add in a sub-step.
  Position centre;                          ///< When the tick began.

  V3 velocity_at(V3 arm) const { return velocity + cross3(spin, arm); }
};

/// The bodies of the island being solved. Slot 0 stands for all that is fixed.
class SolverBodies {
 public:
  void reserve(std::size_t count) { make_room(bodies_, count + 1); }
  std::size_t capacity() const { return bodies_.capacity(); }
  /// Gives each of `moving` the slot after its place in the list. Sub-steps last `step` seconds.
  void load(RigidScene& scene, std::span<const std::uint32_t> moving, float step);
  /// Each call for a kinematic body makes a copy, since other islands may be using it.
  std::uint32_t slot_of(const RigidBody& body);

  void accelerate();
  void advance();
  /// For a body that nothing touches. Keeps its angular momentum exactly.
  void advance_freely();
  /// Moves a body without changing its velocity.
  void nudge(SolverBody& body, V3 offset, V3 angle) const;

  SolverBody& operator[](std::uint32_t slot) { return bodies_[slot]; }
  std::span<SolverBody> moving() { return {bodies_.data() + 1, moving_}; }
  std::span<SolverBody> all() { return bodies_; }
  float step() const { return step_; }

 private:
  void orient(SolverBody& body) const;

  std::vector<SolverBody> bodies_;
  std::size_t moving_ = 0;
  float step_ = 0;
};

}  // namespace pileup::rigid
