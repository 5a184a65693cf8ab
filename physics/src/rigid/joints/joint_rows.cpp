#include "rigid/joints/joint_rows.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// A restored joint is whole once its error is below this, in m or rad.
constexpr float kRejoined = 0.01F;
/// The least lever of a joint's force about any axis, as a share of its arm.
constexpr float kBindingShare = 0.25F;

V3 correction(V3 error, float step) {
  return capped(error * (-kJointPushShare / step), kMaxJointPushSpeed);
}

/// One over the mass, or the moment of inertia, with which a body resists a joint's free motion.
float inverse_mass_along(const RigidBody& body, const JointRecord& joint, std::size_t side) {
  if (!body.is_dynamic()) return 0;
  if (model_of(joint.def.type)->info.linear) return 1 / body.mass;
  const Vec3 axis = rotate(joint.ends[side].frame.rotation, {0, 0, 1});
  const V3 principal = wide(rotate(inverse(body.distribution.axes), axis));
  const float own = dot3(principal * principal, wide(body.distribution.inertia));
  return 1 / (body.mass * (own + length_squared(cross(axis, joint.arms[side]))));
}

}  // namespace

void JointRows::load(const RigidScene& scene, JointRecord& joint, SolverBodies& bodies,
                     RowBlock* blocks, std::vector<JointAxis>& axes) {
  joint_ = &joint;
  blocks_ = blocks;
  model_ = model_of(joint.def.type);
  breakable_ = joint.def.break_force || joint.def.break_torque;
  std::array<Position, 2> starts;
  std::array<SolverBody*, 2> ends{};
  for (std::size_t side = 0; side < 2; ++side) {
    const RigidBody& body = scene.bodies[joint.bodies[side]];
    const std::uint32_t slot = bodies.slot_of(body);
    ends[side] = &bodies[slot];
    // What is fixed has no frame in the solver, so its end is given in the world's.
    const WideQuat to_solver =
        slot == 0 ? wide(body.rotation) : reversed(wide(body.distribution.axes));
    arms_[side] = to_solver * wide(joint.arms[side]);
    if (model_->free_axes != nullptr || model_->angular_rows != nullptr)
      frames_[side] = to_solver * wide(joint.ends[side].frame.rotation);
    starts[side] = ends[side]->centre;
    if (slot == 0) {
      starts[side] = joint.bodies[side] == kWorldBody ? joint.ends[side].frame.position
                                                      : body.centre + narrow(arms_[side]);
      arms_[side] = V3{};
    }
    const V3 squared = arms_[side] * arms_[side];
    bending_[side] = V3{std::sqrt(squared[1] + squared[2]), std::sqrt(squared[0] + squared[2]),
                        std::sqrt(squared[0] + squared[1]), 0};
    // A link under great tension binds, and does not whirl about its own length.
    if (!model_->info.drives)
      bending_[side] =
          greater(bending_[side], V3{1, 1, 1, 0} * (kBindingShare * std::sqrt(sum(squared))));
  }
  between_ = wide(starts[1] - starts[0]);
  for (std::uint32_t i = 0; i < model_->blocks(); ++i) {
    RowBlock& block = blocks[i];
    block.bodies = ends;
    block.impulse = wide(joint.forces[i]) * bodies.step();
    block.compliance = block.target = V3{};
    block.active = joint.breaking             ? V3{}
                   : model_->info.two_anchors ? V3{0, 0, 1, 0}
                                              : V3{1, 1, 1, 0};
    block.form = i == 1                                ? RowBlock::Form::kTurn
                 : model_->slide_directions != nullptr ? RowBlock::Form::kSlide
                                                       : RowBlock::Form::kPoint;
  }
  axes_ = {};
  if (model_->free_axes != nullptr) load_axes(scene, axes, bodies.step());
}

void JointRows::load_axes(const RigidScene& scene, std::vector<JointAxis>& axes, float step) {
  const JointDef& def = joint_->def;
  const std::size_t first = axes.size();
  for (const FreeAxis& free : model_->free_axes(def)) {
    if (free.lane < 0) continue;
    JointAxis& axis =
        axes.emplace_back(JointAxis{.block = &blocks_[free.angular ? 1 : 0],
                                    .lane = free.lane,
                                    .state = joint_->states[static_cast<std::size_t>(free.lane)],
                                    .lower = free.lower,
                                    .upper = free.upper});
    axis.position = joint_->angles[static_cast<std::size_t>(free.lane)];
    if (def.motor)
      axis.motor_speed = def.motor->speed, axis.motor_impulse = def.motor->max_force * step;
    if (def.spring) {
      const float mass = 1 / (inverse_mass_along(scene.bodies[joint_->bodies[0]], *joint_, 0) +
                              inverse_mass_along(scene.bodies[joint_->bodies[1]], *joint_, 1));
      const float rate = 2 * kPi * def.spring->frequency;
      axis.stiffness = mass * rate * rate;
      axis.damping = 2 * mass * rate * def.spring->damping;
      axis.rest = def.spring->target;
    }
  }
  axes_ = std::span(axes).subspan(first);
}

V3 JointRows::offset(V3 arm_a, V3 arm_b) const {
  return between_ + (blocks_->bodies[1]->moved - blocks_->bodies[0]->moved) + (arm_b - arm_a);
}

float JointRows::linearise(float step) {
  if (joint_->breaking) {
    for (std::uint32_t i = 0; i < model_->blocks(); ++i) blocks_[i].impulse = V3{};
    return 0;
  }
  float squared = 0;
  if (model_->angular_rows == nullptr && axes_.empty()) {
    squared = linearise_point(step);
  } else {
    const WideQuat frame = blocks_->bodies[0]->rotation * frames_[0];
    const M3 basis = matrix_of(frame);
    squared =
        model_->slide_directions != nullptr ? linearise_slide(basis, step) : linearise_point(step);
    if (model_->angular_rows != nullptr)
      squared = std::max(squared, linearise_turn(frame, basis, step));
    for (JointAxis& axis : axes_) {
      axis.begin(step);
      const float beyond = std::max({axis.lower - axis.position, axis.position - axis.upper, 0.0F});
      squared = std::max(squared, beyond * beyond);
    }
  }
  if (squared < kRejoined * kRejoined) joint_->parted = false;
  return squared;
}

float JointRows::linearise_point(float step) {
  RowBlock& block = blocks_[0];
  const SolverBody &a = *block.bodies[0], &b = *block.bodies[1];
  const V3 arm_a = a.basis * arms_[0], arm_b = b.basis * arms_[1];
  const M3 lever_a = crossing(arm_a), lever_b = crossing(-arm_b);
  block.angular = {lever_a, lever_b};
  block.response = {times_transposed(a.inverse_inertia, lever_a),
                    times_transposed(b.inverse_inertia, lever_b)};
  // The anchors move on arcs. Aiming for where those end keeps both the joint and the energy.
  block.target =
      (cross3(a.spin, cross3(a.spin, arm_a)) - cross3(b.spin, cross3(b.spin, arm_b))) * (step / 2);
  const V3 error = offset(arm_a, arm_b);
  block.bias = correction(error, step);
  return dot3(error, error);
}

float JointRows::linearise_slide(const M3& frame, float step) {
  RowBlock& block = blocks_[0];
  const SolverBody &a = *block.bodies[0], &b = *block.bodies[1];
  const V3 arm_a = a.basis * arms_[0], arm_b = b.basis * arms_[1], apart = offset(arm_a, arm_b);
  block.linear = transposed(model_->slide_directions(frame, apart));
  block.angular = {block.linear * crossing(arm_a + apart), block.linear * crossing(-arm_b)};
  block.response = {times_transposed(a.inverse_inertia, block.angular[0]),
                    times_transposed(b.inverse_inertia, block.angular[1])};
  const V3 local = block.linear * apart, error = local * V3{1, 1, 0, 0};
  block.bias = correction(error, step);
  axes_[0].position = local[2];
  axes_[0].stretch = local[2] - axes_[0].rest;
  return dot3(error, error);
}

float JointRows::linearise_turn(const WideQuat& frame_a, const M3& basis_a, float step) {
  RowBlock& block = blocks_[1];
  const WideQuat q = reversed(frame_a) * (block.bodies[1]->rotation * frames_[1]);
  auto [rows, angles, has_y] = model_->angular_rows(joint_->def, q);
  if (!has_y) block.active[1] = 0;
  for (JointAxis& axis : axes_) {
    if (axis.block != &block) continue;
    const bool limited = axis.lower > -kUnlimited;
    axis.position = unwrapped(angles[axis.lane], axis.position, axis.lower, axis.upper);
    axis.stretch = limited ? axis.position - axis.rest
                           : unwrapped(axis.position - axis.rest, 0, -kUnlimited, kUnlimited);
    angles[axis.lane] = 0;
  }
  const M3 torques = basis_a * rows, angular = transposed(torques);
  block.angular = {angular * -1, angular};
  block.response = {block.bodies[0]->inverse_inertia * torques * -1,
                    block.bodies[1]->inverse_inertia * torques};
  block.bias = correction(angles, step);
  return dot3(angles, angles);
}

V3 JointRows::gap() const {
  if (joint_->breaking || joint_->parted) return V3{};
  const SolverBody &a = *blocks_->bodies[0], &b = *blocks_->bodies[1];
  const V3 apart = offset(a.basis * arms_[0], b.basis * arms_[1]);
  if (model_->slide_directions == nullptr) return apart;
  return joint_gap(joint_->def, matrix_of(a.rotation * frames_[0]), apart);
}

void JointRows::aim_to_close() const {
  for (std::uint32_t i = 0; i < model_->blocks(); ++i)
    blocks_[i].target = blocks_[i].impulse = V3{};
  blocks_->target = -gap();
  if (blocks_->target[2] != 0) blocks_->active[2] = 1, blocks_->compliance[2] = 0;
}

JointLoad JointRows::load_at(float step) const {
  std::array<V3, 2> borne{blocks_[0].impulse, model_->blocks() == 1 ? V3{} : blocks_[1].impulse};
  for (const JointAxis& axis : axes_)
    borne[axis.block == blocks_ ? 0 : 1][axis.lane] = axis.limit_impulse(step);
  return {std::sqrt(dot3(borne[0], borne[0])) / step, std::sqrt(dot3(borne[1], borne[1])) / step};
}

float JointRows::strain(float step) const {
  if (!breakable_ || joint_->breaking || joint_->parted) return 0;
  const JointLoad load = load_at(step);
  return std::max(load.force / joint_->def.break_force.value_or(kUnlimited),
                  load.torque / joint_->def.break_torque.value_or(kUnlimited));
}

void JointRows::give_way(float step) {
  const float share = 1 / strain(step);
  joint_->load = load_at(step);
  joint_->breaking = true;
  for (std::uint32_t i = 0; i < model_->blocks(); ++i) {
    blocks_[i].change_impulse(blocks_[i].impulse * share);
    blocks_[i].active = V3{};
  }
}

void JointRows::add_tension(float step) const {
  const float force = std::sqrt(dot3(blocks_->impulse, blocks_->impulse)) / step;
  // The torque on a cone's rim turns with the bodies, and so stiffens their twist as well.
  const float torque =
      model_->info.swing ? std::sqrt(dot3(blocks_[1].impulse, blocks_[1].impulse)) / step : 0;
  for (std::size_t side = 0; side < 2; ++side)
    blocks_->bodies[side]->tension += bending_[side] * force + V3{torque, torque, torque, 0};
}

void JointRows::store(float step) const {
  if (joint_->breaking) return;
  for (std::uint32_t i = 0; i < model_->blocks(); ++i)
    joint_->forces[i] = narrow(blocks_[i].impulse / step);
  joint_->load = load_at(step);
  for (const JointAxis& axis : axes_) {
    joint_->states[static_cast<std::size_t>(axis.lane)] = axis.state;
    joint_->angles[static_cast<std::size_t>(axis.lane)] = axis.position;
  }
}

}  // namespace pileup::rigid
