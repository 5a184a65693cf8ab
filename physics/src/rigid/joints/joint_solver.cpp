#include "rigid/joints/joint_solver.h"

#include <algorithm>
#include <utility>

#include "rigid/joints/factor.h"

namespace pileup::rigid {
namespace {

/// How often a group may be solved in one pass, while its limits and motors settle.
constexpr int kMaxAttempts = 3;
/// Pushing out an error below this, in m or rad, adds too little energy to be worth taking back.
constexpr float kSlightError = 0.002F;
/// Gaps wider than this, in metres, are closed by moving the bodies.
constexpr float kWideGap = 0.004F;
/// A factor that is dear serves until a body has turned by this many radians.
constexpr float kStaleTurn = 0.001F;
constexpr int kMaxClosings = 12;
constexpr float kLeastClosingShare = 0.01F;

}  // namespace

void JointSolver::reserve(std::size_t joints, std::size_t cells) {
  make_room(groups_, joints);
  make_room(joints_, joints);
  make_room(axes_, joints * JointRows::kMaxAxes);
  make_room(blocks_, 2 * joints);
  make_room(scratch_, 2 * joints);
  make_room(saved_, bodies_.capacity());
  make_room(cells_, cells);
}

void JointSolver::load(RigidScene& scene, std::span<const std::uint32_t> groups) {
  std::size_t joints = 0, blocks = 0, cells = 0;
  for (const std::uint32_t index : groups) {
    const JointGroup& plan = scene.groups[index];
    joints += plan.joints.size(), blocks += plan.blocks(), cells += plan.rows.size();
  }
  split_ = false;
  turn_since_factors_ = 0;
  groups_.clear();
  axes_.clear();
  joints_.resize(joints);
  blocks_.resize(blocks);
  scratch_.resize(blocks);
  cells_.resize(cells);
  joints = blocks = cells = 0;
  for (const std::uint32_t index : groups) {
    const JointGroup& plan = scene.groups[index];
    Group group{&plan, {&joints_[joints], plan.joints.size()}, &blocks_[blocks], &cells_[cells]};
    const std::size_t axes_before = axes_.size();
    for (const std::uint32_t joint : plan.joints) {
      JointRows& rows = joints_[joints++];
      rows.load(scene, scene.joints[joint], bodies_, &blocks_[blocks], axes_);
      blocks += model_of(scene.joints[joint].def.type)->blocks();
      group.breakable = group.breakable || rows.breakable();
    }
    split_ = split_ || plan.split;
    group.has_axes = axes_.size() > axes_before;
    cells += plan.rows.size();
    groups_.push_back(group);
  }
}

bool JointSolver::linearise() {
  float squared = 0;
  for (JointRows& joint : joints_) squared = std::max(squared, joint.linearise(bodies_.step()));
  const bool stale = turn_since_factors_ > kStaleTurn;
  if (stale) turn_since_factors_ = 0;
  for (Group& group : groups_) group.factored &= group.plan->dense && !group.has_axes && !stale;
  return squared > kSlightError * kSlightError;
}

void JointSolver::warm_start() {
  for (const RowBlock& block : blocks_) block.apply(block.impulse);
}

JointSolver::JointSweep JointSolver::solve(Pass pass) {
  JointSweep sweep;
  for (Group& group : groups_) {
    for (int attempt = 1;; ++attempt) {
      if (!std::exchange(group.factored, true)) factor(*group.plan, group.blocks, group.cells);
      const float error = solve_rows(*group.plan, group.blocks, group.cells, pass, scratch_.data());
      if (group.plan->split) sweep.changed = std::max(sweep.changed, error);
      if (attempt == kMaxAttempts || !review(group, pass)) break;
      group.factored = false;
      sweep.switched = true;
    }
  }
  return sweep;
}

void JointSolver::measure_tension() {
  for (SolverBody& body : bodies_.all()) body.tension = V3{};
  for (const JointRows& joint : joints_) joint.add_tension(bodies_.step());
}

void JointSolver::forget_factors() {
  for (Group& group : groups_) group.factored = false;
}

float JointSolver::work() const {
  float work = 0;
  for (const JointAxis& axis : axes_) {
    if (axis.motor_impulse > 0 || axis.stiffness > 0)
      work += axis.block->impulse[axis.lane] * axis.block->speeds()[axis.lane];
  }
  return work;
}

void JointSolver::list_impulses(std::vector<float*>& impulses) {
  for (RowBlock& block : blocks_) list_lanes(block.impulse, impulses);
}

bool JointSolver::review(const Group& group, Pass pass) {
  const float step = bodies_.step();
  bool changed = false;
  // Relaxing changes speeds too little to be worth a new factor; the next sub-step catches up.
  if (group.has_axes && pass == Pass::kPush) {
    for (const JointRows& joint : group.joints) {
      for (JointAxis& axis : joint.axes()) changed = axis.review(step) || changed;
    }
  }
  if (!group.breakable) return changed;
  // The most strained go first, which may spare the rest.
  float worst = 0;
  for (const JointRows& joint : group.joints) worst = std::max(worst, joint.strain(step));
  if (worst <= 1) return changed;
  for (JointRows& joint : group.joints) {
    if (joint.strain(step) > std::max(1.0F, 0.7F * worst)) joint.give_way(step);
  }
  return true;
}

void JointSolver::advance() {
  if (std::ranges::any_of(groups_, [](const Group& group) { return group.plan->dense; })) {
    float squared = 0;
    for (const SolverBody& body : bodies_.all())
      squared = std::max(squared, dot3(body.spin, body.spin));
    turn_since_factors_ += std::sqrt(squared) * bodies_.step();
  }
  if (axes_.empty()) return;
  for (const JointRows& joint : joints_) {
    for (JointAxis& axis : joint.axes()) axis.advance(bodies_.step());
  }
}

float JointSolver::widest_gap() const {
  float widest = 0;
  for (const JointRows& joint : joints_) {
    const V3 gap = joint.gap();
    widest = std::max(widest, dot3(gap, gap));
  }
  return std::sqrt(widest);
}

/// Near a taut chain's straight line a Newton step overshoots, so it is halved until it helps.
float JointSolver::take_closing_step(float gap) {
  for (float share = 1; share > kLeastClosingShare; share /= 2) {
    const auto nudge_all = [&](float by) {
      for (SolverBody& body : bodies_.moving())
        bodies_.nudge(body, body.velocity * by, capped(body.spin, 0.3F) * by);
    };
    nudge_all(share);
    if (const float left = widest_gap(); left < gap) return left;
    nudge_all(-share);
  }
  return 0;
}

void JointSolver::close_gaps() {
  float gap = widest_gap();
  for (int round = 0; round < kMaxClosings && gap > kWideGap; ++round) {
    // One Newton step, using the velocities to hold the moves.
    saved_.clear();
    for (SolverBody& body : bodies_.all()) {
      saved_.push_back({std::exchange(body.velocity, V3{}), std::exchange(body.spin, V3{})});
    }
    linearise();
    for (const JointRows& joint : joints_) joint.aim_to_close();
    for (const Group& group : groups_) {
      factor(*group.plan, group.blocks, group.cells);
      solve_rows(*group.plan, group.blocks, group.cells, Pass::kRelax, scratch_.data());
    }
    gap = take_closing_step(gap);
    std::size_t slot = 0;
    for (SolverBody& body : bodies_.all()) {
      body.velocity = saved_[slot][0];
      body.spin = saved_[slot++][1];
    }
  }
}

JointSolver::JointOutcome JointSolver::store() {
  JointOutcome outcome;

  for (const JointRows& joint : joints_) {
    joint.store(bodies_.step());
    outcome.rejoining = outcome.rejoining || joint.parted();
    outcome.broke = outcome.broke || joint.breaking();
    for (const JointAxis& axis : joint.axes()) {
      outcome.driving =
          outcome.driving || (axis.state == AxisState::kAtMotor && axis.motor_speed != 0);
      outcome.motorised = outcome.motorised || axis.motor_impulse > 0;
    }
  }
  return outcome;
}

}  // namespace pileup::rigid
