#include "rigid/contact_solver.h"

#include <algorithm>
#include <limits>

namespace pileup::rigid {
namespace {

// An overlap is a heavily damped spring at about a fifth of the sub-step rate. Stiffer, tall
// piles start to shake.
constexpr float kSpringAngle = 1.3F;  ///< Its radians in a sub-step.
constexpr float kDampingRatio = 10;
constexpr float kPushShare = kSpringAngle / (2 * kDampingRatio + kSpringAngle);
constexpr float kSoftness = 1 / (1 + kSpringAngle * (2 * kDampingRatio + kSpringAngle));
/// Overlapping bodies part no faster than this, in m/s.
constexpr float kMaxPushSpeed = 3;
/// Points nearer than this, in metres, have arrived.
constexpr float kTouching = 0.0005F;
constexpr int kMaxPatchSweeps = 12;
/// Slower hits than this, in m/s, do not bounce, so that bouncing ends.
constexpr float kLeastBounceSpeed = 0.5F;

}  // namespace

/// Two bodies' velocities, held in registers while a patch works on them.
class ContactSolver::BodyPair {
 public:
  BodyPair(SolverBodies& bodies, const ContactConstraint& patch)
      : a_(bodies[patch.a]),
        b_(bodies[patch.b]),
        velocity_(b_.velocity - a_.velocity),
        spin_a_(a_.spin),
        spin_b_(b_.spin),
        inverse_mass_(a_.inverse_mass + b_.inverse_mass) {}

  float speed(V3 direction, const AngularJacobian& lever) const {
    return sum(velocity_ * direction + (spin_b_ * lever.b - spin_a_ * lever.a));
  }
  float twist_speed(V3 normal) const { return dot3(spin_b_ - spin_a_, normal); }
  float travel(V3 direction, const AngularJacobian& lever) const {
    return sum((b_.moved - a_.moved) * direction + (b_.turned * lever.b - a_.turned * lever.a));
  }
  /// How much a unit impulse along one row changes the speed along another, by turning alone.
  static float coupling(const AngularJacobian& one, const AngularJacobian& other) {
    return sum(one.a * other.spin_a + one.b * other.spin_b);
  }
  float inverse_mass() const { return inverse_mass_; }
  AngularJacobian lever(V3 direction, V3 arm_a, V3 arm_b) const {
    const V3 a = cross3(arm_a, direction), b = cross3(arm_b, direction);
    return {a, b, a_.inverse_inertia * a, b_.inverse_inertia * b};
  }

  void push(V3 direction, const AngularJacobian& lever, float impulse) {
    impulse_ += direction * impulse;
    velocity_ += direction * inverse_mass_ * impulse;
    twist(lever.spin_a, lever.spin_b, impulse);
  }
  void twist(V3 spin_a, V3 spin_b, float impulse) {
    spin_a_ -= spin_a * impulse;
    spin_b_ += spin_b * impulse;
  }
  void store() const {
    // Many patches share what is fixed, and would otherwise wait for each other's stores.
    if (a_.inverse_mass != 0) a_.velocity -= impulse_ * a_.inverse_mass, a_.spin = spin_a_;
    if (b_.inverse_mass != 0) b_.velocity += impulse_ * b_.inverse_mass, b_.spin = spin_b_;
  }

 private:
  SolverBody &a_, &b_;
  V3 velocity_, spin_a_, spin_b_, impulse_{};
  float inverse_mass_;
};

void ContactSolver::reserve(std::size_t manifolds) {
  make_room(patches_, manifolds);
  make_room(points_, manifolds * kMaxPatchPoints);
  make_room(bouncy_, manifolds);
}

void ContactSolver::load(const RigidScene& scene, std::span<Manifold* const> manifolds) {
  patches_.resize(manifolds.size());
  bouncy_.clear();
  std::uint32_t points = 0;
  for (std::size_t i = 0; i < manifolds.size(); ++i) {
    patches_[i].first = points;
    points += patches_[i].count = manifolds[i]->count;
  }
  points_.resize(points);
  for (std::uint32_t i = 0; i < manifolds.size(); ++i) {
    load_patch(scene, *manifolds[i], patches_[i]);
    if (patches_[i].restitution > 0) bouncy_.push_back(i);
  }
}

void ContactSolver::load_patch(const RigidScene& scene, Manifold& manifold,
                               ContactConstraint& patch) {
  const RigidBody &a = scene.bodies[manifold.a], &b = scene.bodies[manifold.b];
  const M3 basis_a = matrix_of(wide(a.rotation)), basis_b = matrix_of(wide(b.rotation));
  const V3 between =
      wide(b.centre - (manifold.a == kWorldBody ? manifold.ground_origin : a.centre));
  const V3 normal = patch.normal = basis_a * wide(manifold.normal);
  patch.manifold = &manifold;
  patch.a = bodies_.slot_of(a);
  patch.b = bodies_.slot_of(b);
  patch.friction = manifold.friction;
  patch.restitution = std::max(a.restitution, b.restitution);
  patch.total_impulse = 0;
  manifold.hit = {.normal = narrow(normal)};

  const BodyPair pair(bodies_, patch);
  const std::span<PointConstraint> points = points_of(patch);
  std::array<V3, kMaxPatchPoints> arms;
  V3 middle_a{}, middle_b{};
  float weights = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    PointConstraint& point = points[i];
    const V3 arm_a = basis_a * wide(manifold.points[i].on_a);
    const V3 arm_b = arms[i] = basis_b * wide(manifold.points[i].on_b);
    point.lever = pair.lever(normal, arm_a, arm_b);
    point.effective_mass = 1 / (pair.inverse_mass() + BodyPair::coupling(point.lever, point.lever));
    point.impulse = manifold.points[i].impulse;
    point.gap = point.first_gap = dot3(normal, between + arm_b - arm_a);
    const float closing = -pair.speed(normal, point.lever);
    if (closing > manifold.hit.speed && point.gap < closing * scene.dt) {
      manifold.hit.speed = closing;
      manifold.hit.speed_b = -dot3(normal, bodies_[patch.b].velocity_at(arm_b));
    }
    // Friction acts among the points that touch, more than those that are only near.
    const float weight = 1 / (0.002F + std::max(point.gap, 0.0F));
    middle_a += arm_a * weight, middle_b += arm_b * weight, weights += weight;
  }
  middle_a /= weights, middle_b /= weights;
  manifold.hit.arm = narrow(middle_b);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].radius = std::sqrt(dot3(arms[i] - middle_b, arms[i] - middle_b));
  }
  load_friction(patch, middle_a, middle_b);
}

void ContactSolver::load_friction(ContactConstraint& patch, V3 arm_a, V3 arm_b) {
  const BodyPair pair(bodies_, patch);
  patch.tangents[0] = wide(perpendicular(narrow(patch.normal)));
  patch.tangents[1] = cross3(patch.normal, patch.tangents[0]);
  for (std::size_t i = 0; i < 2; ++i) {
    patch.slide_levers[i] = pair.lever(patch.tangents[i], arm_a, arm_b);
    patch.slide_impulse[i] = dot3(patch.tangents[i], wide(patch.manifold->friction_impulse));
  }
  const auto& [first, second] = patch.slide_levers;
  const float xx = pair.inverse_mass() + BodyPair::coupling(first, first);
  const float yy = pair.inverse_mass() + BodyPair::coupling(second, second);
  const float xy = BodyPair::coupling(first, second);
  const float scale = 1 / std::max(xx * yy - xy * xy, 1e-5F * xx * yy);
  patch.slide_mass = {yy * scale, -xy * scale, xx * scale, 1 / (std::max(xx, yy) + std::abs(xy))};
  patch.twist_a = bodies_[patch.a].inverse_inertia * patch.normal;
  patch.twist_b = bodies_[patch.b].inverse_inertia * patch.normal;
  patch.twist_mass = 1 / dot3(patch.normal, patch.twist_a + patch.twist_b);
  patch.twist_impulse = patch.count > 1 ? patch.manifold->twist_impulse : 0;
}

void ContactSolver::watch_approach() {
  const float step = bodies_.step();
  for (const std::uint32_t index : bouncy_) {
    const ContactConstraint& patch = patches_[index];
    const BodyPair pair(bodies_, patch);
    const float external_velocity =
        dot3(patch.normal, bodies_[patch.a].external_velocity - bodies_[patch.b].external_velocity);
    for (PointConstraint& point : points_of(patch)) {
      // Velocities run half a sub-step behind positions, and the gap is still to be fallen.
      const float closing = external_velocity / 2 - pair.speed(patch.normal, point.lever);
      const float squared =
          closing * closing + 2 * external_velocity / step * std::max(point.gap, 0.0F);
      point.rebound =
          closing > kLeastBounceSpeed
              ? patch.restitution * std::sqrt(std::max(squared, 0.0F)) + external_velocity / 2
              : 0;
    }
  }
}

void ContactSolver::warm_start() {
  for (const ContactConstraint& patch : patches_) {
    BodyPair pair(bodies_, patch);
    for (const PointConstraint& point : points_of(patch))
      pair.push(patch.normal, point.lever, point.impulse);
    pair.push(patch.tangents[0], patch.slide_levers[0], patch.slide_impulse[0]);
    pair.push(patch.tangents[1], patch.slide_levers[1], patch.slide_impulse[1]);
    pair.twist(patch.twist_a, patch.twist_b, patch.twist_impulse);
    pair.store();
  }
}

void ContactSolver::measure_gaps() {
  for (const ContactConstraint& patch : patches_) {
    const BodyPair pair(bodies_, patch);
    for (PointConstraint& point : points_of(patch)) {
      point.gap = point.first_gap + pair.travel(patch.normal, point.lever);
    }
  }
}

float ContactSolver::solve(Pass pass, bool backward) {
  const float rate = 1 / bodies_.step();
  const float push_rate = pass == Pass::kPush ? kPushShare * rate : 0;
  const float softness = pass == Pass::kPush ? kSoftness : 0;
  const float out_of_touch = pass == Pass::kPush ? std::numeric_limits<float>::max() : kTouching;
  float worst = 0;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    ContactConstraint& patch = patches_[backward ? patches_.size() - 1 - i : i];
    BodyPair pair(bodies_, patch);
    float normal_impulse = 0, twist_limit = 0;
    // A blow must be shared out among the points now, or it spins the body and friction sets in.
    for (int sweep = 0; sweep < kMaxPatchSweeps; ++sweep) {
      float changed = 0;
      normal_impulse = twist_limit = 0;
      for (PointConstraint& point : points_of(patch)) {
        // Relaxing must not slow what has yet to arrive, or it would bounce too little.
        if (point.gap > out_of_touch && point.impulse == 0) continue;
        // A gap may close within the sub-step, but no more than close.
        const float allowed =
            std::max(point.gap * rate, std::max(point.gap * push_rate, -kMaxPushSpeed));
        const float firm = point.gap > 0 ? 1 : 1 - softness;
        const float speed = pair.speed(patch.normal, point.lever);
        const float wanted = (point.impulse - point.effective_mass * allowed) * firm -
                             point.effective_mass * firm * speed;
        const float impulse = std::max(wanted, 0.0F), change = impulse - point.impulse;
        pair.push(patch.normal, point.lever, change);
        point.impulse = impulse;
        changed = std::max(changed, std::abs(change));
        normal_impulse += impulse;
        twist_limit += impulse * point.radius;
      }
      changed *= pair.inverse_mass();
      worst = std::max(worst, changed);
      if (patch.count == 1 || changed < kSettledSpeed) break;
    }
    solve_friction(patch, pair, normal_impulse, twist_limit);
    pair.store();
  }
  return worst;
}

// Inlined, so that the pair stays in registers.
[[gnu::always_inline]] inline void ContactSolver::solve_friction(ContactConstraint& patch,
                                                                 BodyPair& pair,
                                                                 float normal_impulse,
                                                                 float twist_limit) {
  if (patch.count > 1) {
    const float most = patch.friction * twist_limit;
    const float wanted = patch.twist_impulse - patch.twist_mass * pair.twist_speed(patch.normal);
    const float impulse = std::min(std::max(wanted, -most), most);
    pair.twist(patch.twist_a, patch.twist_b, impulse - patch.twist_impulse);
    patch.twist_impulse = impulse;
  }
  const float u = pair.speed(patch.tangents[0], patch.slide_levers[0]);
  const float v = pair.speed(patch.tangents[1], patch.slide_levers[1]);
  const auto [old_x, old_y] = patch.slide_impulse;
  const auto [xx, xy, yy, even] = patch.slide_mass;
  float x = old_x - (xx * u + xy * v), y = old_y - (xy * u + yy * v);
  const float most = patch.friction * normal_impulse;
  if (x * x + y * y > most * most) {
    // It slips. With one mass for both directions, friction settles straight against the slip.
    x = old_x - even * u, y = old_y - even * v;
    const float scale = std::min(1.0F, most / std::sqrt(x * x + y * y + 1e-30F));
    x *= scale, y *= scale;
  }
  pair.push(patch.tangents[0], patch.slide_levers[0], x - old_x);
  pair.push(patch.tangents[1], patch.slide_levers[1], y - old_y);
  patch.slide_impulse = {x, y};
}

void ContactSolver::bounce() {
  for (ContactConstraint& patch : patches_) {
    for (const PointConstraint& point : points_of(patch)) patch.total_impulse += point.impulse;
  }
  for (const std::uint32_t index : bouncy_) {
    ContactConstraint& patch = patches_[index];
    const std::span<PointConstraint> points = points_of(patch);
    const auto was_hit = [](const PointConstraint& point) {
      return point.rebound > 0 && point.impulse > 0;
    };
    if (std::ranges::none_of(points, was_hit)) continue;
    BodyPair pair(bodies_, patch);
    for (std::size_t sweep = 0; sweep < 3 * points.size() - 2; ++sweep) {
      for (PointConstraint& point : points) {
        if (point.rebound <= 0 || point.gap > kSlop) continue;
        const float shortfall = point.rebound - pair.speed(patch.normal, point.lever);
        const float change = std::max(point.effective_mass * shortfall, -point.impulse);
        pair.push(patch.normal, point.lever, change);
        point.impulse += change;
        patch.total_impulse += change;
      }
    }
    pair.store();
    // A blow is no guide to the next sub-step.
    for (PointConstraint& point : points) point.impulse = 0;
    patch.slide_impulse = {};
    patch.twist_impulse = 0;
  }
}

void ContactSolver::store() const {
  for (const ContactConstraint& patch : patches_) {
    Manifold& manifold = *patch.manifold;
    for (std::uint32_t i = 0; i < patch.count; ++i) {
      const PointConstraint& point = points_[patch.first + i];
      manifold.points[i].impulse = point.impulse;
      if (patch.a != 0 && patch.b != 0) continue;
      float& sunk = bodies_[patch.a + patch.b].sunk;
      sunk = std::max(sunk, -point.gap);
    }
    manifold.friction_impulse = narrow(patch.tangents[0] * patch.slide_impulse[0] +
                                       patch.tangents[1] * patch.slide_impulse[1]);
    manifold.twist_impulse = patch.twist_impulse;
    manifold.hit.impulse = patch.total_impulse;
  }
}

}  // namespace pileup::rigid
