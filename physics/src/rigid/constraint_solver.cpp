#include "rigid/constraint_solver.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// One sweep in each pass is enough among bodies of like mass. Past this ratio, or under a like
/// load, sweeps go on until the constraints settle, or their count times the sweeps passes the
/// budget.
constexpr float kEasyMassRatio = 20;
constexpr int kHardSweeps = 4, kMostSweeps = 48;
constexpr std::size_t kSweepBudget = 2000;
/// A sweep that changes no speed by this much, in m/s, need not be repeated. What is left would
/// keep a heavy body trembling on a light one, so near rest it is this share of the speeds.
constexpr float kSettledSpeed = 0.01F, kSettledShare = 0.003F;
/// A pile with this many manifolds needs two sweeps to stand still.
constexpr std::size_t kDeepPile = 400;
/// How often a sub-step may start again because a joint's tension has leapt.
constexpr int kMostRetries = 2;
/// What swings freely from joints loses this share of its speed a second. With none, a weight could
/// borrow height from its chain, and pass its start.
constexpr float kJointFriction = 0.002F;

}  // namespace

void ConstraintSolver::reserve(const IslandSizes& sizes) {
  // Each constraint may bring a copy of a kinematic body.
  bodies_.reserve(sizes.bodies + sizes.manifolds + sizes.joints + sizes.wheels);
  contacts_.reserve(sizes.manifolds);
  joints_.reserve(sizes.joints, sizes.cells);
  wheels_.reserve(sizes.wheels);
  conjugate_.reserve(7 * sizes.manifolds + 6 * sizes.joints + 4 * sizes.wheels);
}

void ConstraintSolver::load(RigidScene& scene, const Island& island,
                            std::span<Manifold* const> manifolds) {
  contacts_.load(scene, manifolds);
  joints_.load(scene, island.groups);
  wheels_.load(scene, island.wheels);
  allowed_energy_ = bodies_.energy();

  exact_ = manifolds.empty() && island.wheels.empty() && island.groups.size() == 1;
  const auto [least, most] =
      std::ranges::minmax_element(bodies_.moving(), {}, &SolverBody::inverse_mass);
  const bool hard = most->inverse_mass > kEasyMassRatio * least->inverse_mass ||
                    bodies_.has_car() || contacts_.heavily_loaded() || joints_.has_split_group();
  least_sweeps_ = most_sweeps_ = manifolds.size() < kDeepPile ? 1 : 2;
  settled_ = kSettledSpeed;
  if (hard && !exact_) {
    const auto affordable =
        static_cast<int>(kSweepBudget / (island.bodies.size() + manifolds.size()));
    // A part that is squeezed between guests may yield: their own contact holds them apart.
    most_sweeps_ = island.light ? kHardSweeps : std::clamp(affordable, kHardSweeps, kMostSweeps);
    float fastest = 0;
    for (const SolverBody& body : bodies_.moving())
      fastest = std::max(fastest, dot3(body.velocity, body.velocity));
    // One with an engine pulling cannot fall asleep anyway.
    const auto drives = [](const CarWheel* wheel) { return wheel->contact.drive != 0; };
    if (std::ranges::none_of(island.wheels, drives))
      settled_ = std::clamp(kSettledShare * std::sqrt(fastest), kSettledSpeed / 10, kSettledSpeed);
  }
}

void ConstraintSolver::sub_step(bool backward) {
  contacts_.watch_approach();
  bodies_.accelerate();
  push(backward);
  joints_.advance();
  bodies_.advance();
  contacts_.measure_gaps();
  wheels_.measure_gaps();
  if (!exact_ || strained_) {
    sweep(Pass::kRelax, !backward);
    contacts_.bounce();
  }
  allowed_energy_ += wheels_.finish() + joints_.work();
  bodies_.end_step();
}

void ConstraintSolver::push(bool backward) {
  if (!joints_.empty()) bodies_.remember_velocities();
  for (int retries = 0;; ++retries) {
    if (!joints_.empty()) bodies_.spread_spin();
    strained_ = joints_.linearise();
    contacts_.warm_start();
    wheels_.warm_start();
    joints_.warm_start();
    sweep(Pass::kPush, backward);
    if (joints_.empty()) return;
    joints_.measure_tension();
    if (retries == kMostRetries || !bodies_.stiffen()) return;
    bodies_.recall_velocities();
    joints_.forget_factors();
    contacts_.weigh();
    wheels_.weigh();
  }
}

void ConstraintSolver::sweep(Pass pass, bool backward) {
  constexpr int kPlainSweeps = 2;
  for (int done = 1;; ++done) {
    const float wheel_change = wheels_.solve(pass),
                contact_change = contacts_.solve(pass, backward, settled_);
    const JointSolver::JointSweep joints = joints_.solve(pass);
    const float changed = std::max({wheel_change, contact_change, joints.changed});
    if (done == most_sweeps_ || (done >= least_sweeps_ && changed < settled_ && !joints.switched))
      return;
    if (done < kPlainSweeps) {
      backward = !backward;
    } else if (done == kPlainSweeps) {
      conjugate_.start([&](std::vector<float*>& impulses) {
        contacts_.list_impulses(impulses), wheels_.list_impulses(impulses),
            joints_.list_impulses(impulses);
      });
    } else if (joints.switched) {
      conjugate_.restart();
    } else {
      conjugate_.extrapolate();
    }
  }
}

JointSolver::JointOutcome ConstraintSolver::store() {
  contacts_.store();
  wheels_.store();
  const JointSolver::JointOutcome outcome = joints_.store();
  joints_.close_gaps();
  // What kinematic props and rejoining joints do is the game's work, and is not counted.
  if (!outcome.rejoining && !bodies_.has_kinematic()) bodies_.hold_energy_to(allowed_energy_);
  if (exact_ && !outcome.motorised) bodies_.damp_if_anchored(kJointFriction);
  return outcome;
}

bool ConstraintSolver::close_wide_gaps(RigidScene& scene, const Island& island) {
  constexpr float kVisibleGap = 0.015F;  // m
  joints_.load(scene, island.groups);
  if (!(joints_.widest_gap() > kVisibleGap)) return false;
  joints_.close_gaps();
  return true;
}

}  // namespace pileup::rigid
