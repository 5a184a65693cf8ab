#pragma once

#include "rigid/crew.h"
#include "rigid/scene.h"
#include "rigid/wide_math.h"

namespace pileup::rigid {

/// The two solves of a sub-step. The first also pushes errors out, and moves the bodies; the
/// second takes back the speed that the pushing gave, so that it adds no energy.
enum class Pass : std::uint8_t { kPush, kRelax };

/// A body through some sub-steps. Its own frame is that of its principal axes.
struct SolverBody {
  V3 velocity{}, spin{};
  V3 moved{}, turned{};  ///< Since it was loaded. `turned` is the sum of the small turns.
  float inverse_mass = 0;
  float keep = 1;       ///< The share of its speed that damping leaves in a sub-step.
  float sunk = 0;       ///< How far into something fixed it ended.
  bool uneven = false;  ///< Whether its moments of inertia differ.
  M3 inverse_inertia;   ///< In world axes.
  M3 basis = identity();
  WideQuat rotation;
  V3 inertia{};
  V3 external_velocity{}, external_spin{};  ///< What outside forces add in a sub-step.
  V3 geometric_stiffness{};                 ///< As in RigidBody, as are the next three.
  float lever = 0, refresh_rate = 0, energy_credit = 0;
  float leeway = 0;  ///< How far it may stray before it needs new contacts; 0 if it never does.
  V3 tension{};      ///< The geometric stiffness that its joints' present forces make.
  std::array<V3, 2> remembered{};
  Position centre;  ///< When it was loaded.

  bool has_energy_to_spare() const { return energy_credit > kEnergyCredit / 2; }
  V3 velocity_at(V3 arm) const { return velocity + cross3(spin, arm); }
};

/// Adds where a vector keeps its three numbers.
inline void list_lanes(V3& vector, std::vector<float*>& values) {
  auto* lanes = reinterpret_cast<float*>(&vector);
  values.insert(values.end(), {lanes, lanes + 1, lanes + 2});
}

/// The bodies of the island being solved. Slot 0 stands for all that is fixed.
class SolverBodies {
 public:
  void reserve(std::size_t count) { make_room(bodies_, count + 1); }
  std::size_t capacity() const { return bodies_.capacity(); }

  /// Gives each of `moving` the slot after its place in the list. Sub-steps last `step` seconds,
  /// and `elapsed` seconds of the tick have passed.
  void load(RigidScene& scene, std::span<const std::uint32_t> moving, float step, float elapsed);
  /// Each call for a kinematic body makes a copy, since other islands may be using it.
  std::uint32_t slot_of(const RigidBody& body);

  void accelerate();
  void advance();
  /// For bodies that nothing touches. Keeps their angular momentum exactly.
  void advance_freely();
  void end_step() { time_ += step_; }
  /// Moves a body without changing its velocity.
  void nudge(SolverBody& body, V3 offset, V3 angle) const;

  // A light link under great tension would quiver faster than sub-steps can follow. So its
  // geometric stiffness is made implicit, by adding it to the inertia.
  /// Shares each body's angular momentum with that added inertia, which only loses energy.
  void spread_spin();
  /// Raises the stiffness of bodies whose tension has outgrown it. Returns whether any had.
  bool stiffen();
  void remember_velocities();
  void recall_velocities();

  /// Kinetic, and potential under the outside forces, in J.
  double energy() const;
  /// Whatever correcting errors has added beyond `allowed` and the bodies' credit is taken from
  /// their speed. Energy lost earns credit.
  void hold_energy_to(double allowed);
  /// What that found to spare, in J. A kinematic prop has no end of it.
  float energy_lost() const { return has_kinematic() ? 1e15F : energy_lost_; }
  /// Takes this share of their speed each second, if they hang from something fixed.
  void damp_if_anchored(float rate);

  SolverBody& operator[](std::uint32_t slot) { return bodies_[slot]; }
  std::span<SolverBody> moving() { return {bodies_.data() + 1, moving_}; }
  std::span<const SolverBody> moving() const { return {bodies_.data() + 1, moving_}; }
  std::span<SolverBody> all() { return bodies_; }
  bool has_kinematic() const { return bodies_.size() > moving_ + 1; }
  bool has_car() const { return has_car_; }
  float step() const { return step_; }
  float elapsed() const { return elapsed_; }
  /// Seconds since the load.
  float time() const { return time_; }
  float middle_of_step() const { return time_ + step_ / 2; }

  Crew crew;  ///< For all that works on these bodies.

 private:
  V3 solved_inertia(const SolverBody& body) const {
    return greater(body.inertia, body.geometric_stiffness * (step_ * step_));
  }
  void orient(SolverBody& body) const;
  void load(const RigidBody& body, SolverBody& copy) const;
  /// Calls `work(some)` for all that move, on the crew's threads.
  template <class Work>
  void share_moving(const Work& work);

  std::vector<SolverBody> bodies_;
  std::size_t moving_ = 0;
  float step_ = 0, elapsed_ = 0, time_ = 0, energy_lost_ = 0;
  bool has_car_ = false;
  bool anchored_ = false;  ///< Whether a constraint ties them to something fixed.
};

}  // namespace pileup::rigid
