#include "rigid/contact_solver.h"

#include <algorithm>
#include <limits>

#include "pileup/physics/joints.h"

namespace pileup::rigid {
namespace {

/// A load is heavy when it stiffens a point this many times, which the limbs in a heap of dummies
/// seldom do.
constexpr float kHeavyLoad = 16;
/// Fewer manifolds than this would leave most lanes of their batches empty.
constexpr std::size_t kLeastBatched = 64;
/// Slower hits than this, in m/s, do not bounce, so that bouncing ends.
constexpr float kLeastBounceSpeed = 0.5F;

}  // namespace

void ContactSolver::reserve(std::size_t manifolds) {
  make_room(patches_, manifolds);
  make_room(points_, manifolds * kMaxPatchPoints);
  make_room(bouncy_, manifolds);
  make_room(singles_, manifolds);
  batches_.reserve(manifolds);
}

void ContactSolver::load(const RigidScene& scene, std::span<Manifold* const> manifolds) {
  batches_.clear();
  heavily_loaded_ = false;
  if (manifolds.size() >= kLeastBatched) {
    batches_.colour(scene, manifolds, singles_);
    manifolds = singles_;
    load_batches(scene);
  }
  patches_.resize(manifolds.size());
  bouncy_.clear();
  std::size_t points = 0;
  for (const Manifold* manifold : manifolds) points += manifold->count;
  points_.resize(points);
  PointConstraint* room = points_.data();
  for (std::uint32_t i = 0; i < manifolds.size(); ++i) {
    ContactConstraint& patch = patches_[i];
    patch.manifold = manifolds[i];
    patch.a = bodies_.slot_of(scene.bodies[patch.manifold->a]);
    patch.b = bodies_.slot_of(scene.bodies[patch.manifold->b]);
    patch.points = room;
    room += patch.manifold->count;
    load_patch(scene, patch);
    heavily_loaded_ = heavily_loaded_ || patch.softness < kSoftness / kHeavyLoad;
    if (patch.restitution > 0) bouncy_.push_back(i);
  }
}

[[gnu::noinline]] void ContactSolver::load_batches(const RigidScene& scene) {
  const float least_softness =
      batches_.load([&](ContactConstraint& patch) { load_patch(scene, patch); });
  heavily_loaded_ = least_softness < kSoftness / kHeavyLoad;
}

void ContactSolver::load_patch(const RigidScene& scene, ContactConstraint& patch) {
  Manifold& manifold = *patch.manifold;
  const RigidBody &a = scene.bodies[manifold.a], &b = scene.bodies[manifold.b];
  const Pose at_a = a.pose_after(bodies_.elapsed()), at_b = b.pose_after(bodies_.elapsed());
  const M3 basis_a = matrix_of(wide(at_a.rotation)), basis_b = matrix_of(wide(at_b.rotation));
  const V3 between =
      wide(at_b.position - (manifold.a == kWorldBody ? manifold.ground_origin : at_a.position));
  const float step = bodies_.step();
  const V3 normal = patch.normal = basis_a * wide(manifold.normal);
  patch.count = manifold.count;
  patch.friction = manifold.friction;
  patch.restitution = manifold.restitution;
  patch.fastest_rebound =
      a.id.car && b.id.car && (a.crumples || b.crumples) ? car::kFastestRebound : kMaxPropSpeed;
  patch.total_impulse = 0;
  // A scrap that has been crushed into a far heavier body must not jack that up, and nor must an
  // overhang lever up a car that is wedged under it.
  const auto [light, heavy] = std::minmax(a.mass, b.mass);
  const bool jacks = a.is_dynamic() ? b.is_dynamic() && heavy > kMaxJointMassRatio * light
                                    : b.id.car && normal[1] < -0.1F;
  patch.push_share = jacks && !bodies_[patch.b].has_energy_to_spare() ? 0 : kPushShare;
  manifold.hit = {.normal = narrow(normal)};

  const BodyPair pair = pair_of(patch);
  const std::span<PointConstraint> points = points_of(patch);
  std::array<V3, kMaxPatchPoints> arms;
  V3 middle_a{}, middle_b{};
  float weights = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    PointConstraint& point = points[i];
    const V3 arm_a = basis_a * wide(manifold.points[i].on_a);
    const V3 arm_b = arms[i] = basis_b * wide(manifold.points[i].on_b);
    point.lever = AngularJacobian{cross3(arm_a, normal), cross3(arm_b, normal)};
    point.impulse = manifold.points[i].force * step;
    point.gap = point.first_gap = dot3(normal, between + arm_b - arm_a);
    const float closing = -pair.speed(normal, point.lever);
    if (closing > manifold.hit.speed && point.gap < closing * (scene.dt - bodies_.elapsed())) {
      manifold.hit.speed = closing;
      manifold.hit.speed_b = -dot3(normal, bodies_[patch.b].velocity_at(arm_b));
    }
    // Friction acts among the points that touch, more than those that are only near.
    const float weight = 1 / (0.002F + std::max(point.gap, 0.0F));
    middle_a += arm_a * weight, middle_b += arm_b * weight, weights += weight;
  }
  middle_a /= weights, middle_b /= weights;
  // Where they will meet, which for a body that falls on the ground is on the ground.
  const float gap = dot3(normal, between + middle_b - middle_a);
  const float own_share = manifold.hit.speed > 0
                              ? std::clamp(manifold.hit.speed_b / manifold.hit.speed, 0.0F, 1.0F)
                              : 0;
  manifold.hit.arm = narrow(middle_b - normal * (gap * own_share));
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].radius = std::sqrt(dot3(arms[i] - middle_b, arms[i] - middle_b));
  }

  patch.tangents[0] = wide(perpendicular(narrow(patch.normal)));
  patch.tangents[1] = cross3(patch.normal, patch.tangents[0]);
  const V3 carried = pair.carried_acceleration();
  for (std::size_t i = 0; i < 2; ++i) {
    const V3 tangent = patch.tangents[i];
    patch.slide_levers[i] = AngularJacobian{cross3(middle_a, tangent), cross3(middle_b, tangent)};
    patch.slide_impulse[i] = dot3(tangent, wide(manifold.friction_force)) * step;
    patch.carried[i] = dot3(tangent, carried);
  }
  patch.twist_impulse = patch.count > 1 ? manifold.twist_torque * step : 0;
  weigh(patch);
}

void ContactSolver::weigh() {
  for (ContactConstraint& patch : patches_) weigh(patch);
}

void ContactSolver::weigh(ContactConstraint& patch) {
  const BodyPair pair = pair_of(patch);
  for (PointConstraint& point : points_of(patch)) {
    point.effective_mass = 1 / pair.weigh(point.lever);
  }
  soften(patch);
  auto& [first, second] = patch.slide_levers;
  const float xx = pair.weigh(first), yy = pair.weigh(second);
  const float xy = BodyPair::coupling(first, second);
  const float scale = 1 / std::max(xx * yy - xy * xy, 1e-5F * xx * yy);
  patch.slide_mass = {yy * scale, -xy * scale, xx * scale, 1 / (std::max(xx, yy) + std::abs(xy))};
  patch.twist_a = bodies_[patch.a].inverse_inertia * patch.normal;
  patch.twist_b = bodies_[patch.b].inverse_inertia * patch.normal;
  patch.twist_mass = 1 / dot3(patch.normal, patch.twist_a + patch.twist_b);
}

void ContactSolver::soften(ContactConstraint& patch) {
  float bearable = 0, load = 0;
  for (const PointConstraint& point : points_of(patch)) {
    bearable += kMostSink * kPushShare * point.effective_mass;
    load += point.impulse * bodies_.step();
  }
  patch.softness = load * kSoftness > bearable ? bearable / load : kSoftness;
}

void ContactSolver::watch_approach() {
  const float step = bodies_.step();
  for (const std::uint32_t index : bouncy_) {
    const ContactConstraint& patch = patches_[index];
    const BodyPair pair = pair_of(patch);
    const float external_velocity =
        dot3(patch.normal, bodies_[patch.a].external_velocity - bodies_[patch.b].external_velocity);
    for (PointConstraint& point : points_of(patch)) {
      // Velocities run half a sub-step behind positions, and the gap is still to be fallen.
      const float closing = external_velocity / 2 - pair.speed(patch.normal, point.lever);
      const float squared =
          closing * closing + 2 * external_velocity / step * std::max(point.gap, 0.0F);
      point.rebound = closing > kLeastBounceSpeed
                          ? std::min(patch.restitution * std::sqrt(std::max(squared, 0.0F)),
                                     patch.fastest_rebound) +
                                external_velocity / 2
                          : 0;
    }
  }
}

void ContactSolver::warm_start() {
  if (!batches_.empty()) batches_.warm_start();
  for (const ContactConstraint& patch : patches_) {
    BodyPair pair = pair_of(patch);
    for (const PointConstraint& point : points_of(patch))
      pair.push(patch.normal, point.lever, point.impulse);
    pair.push(patch.tangents[0], patch.slide_levers[0], patch.slide_impulse[0]);
    pair.push(patch.tangents[1], patch.slide_levers[1], patch.slide_impulse[1]);
    pair.twist(patch.twist_a, patch.twist_b, patch.twist_impulse);
    pair.store();
  }
}

void ContactSolver::measure_gaps() {
  if (!batches_.empty()) batches_.measure_gaps();
  for (const ContactConstraint& patch : patches_) {
    const BodyPair pair = pair_of(patch);
    for (PointConstraint& point : points_of(patch)) {
      point.gap = point.first_gap + pair.travel(patch.normal, point.lever);
    }
  }
}

float ContactSolver::solve(Pass pass, bool backward, float settled) {
  const float batched = batches_.empty() ? 0 : batches_.solve(pass, backward, settled);
  return std::max(batched, solve_singly(pass, backward, settled));
}

float ContactSolver::solve_singly(Pass pass, bool backward, float settled) {
  const float rate = 1 / bodies_.step();

  const bool soft = pass == Pass::kPush;
  const float out_of_touch = pass == Pass::kPush ? std::numeric_limits<float>::max() : kTouching;
  float worst = 0;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    ContactConstraint& patch = patches_[backward ? patches_.size() - 1 - i : i];
    BodyPair pair = pair_of(patch);
    const float push_rate = soft ? patch.push_share * rate : 0;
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
        const float firm = point.gap > 0 || !soft ? 1 : 1 - patch.softness;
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
      if (patch.count == 1 || changed < settled) break;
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
                                                                 float twist_limit) const {
  if (patch.count > 1) {
    const float most = patch.friction * twist_limit;
    const float wanted = patch.twist_impulse - patch.twist_mass * pair.twist_speed(patch.normal);
    const float impulse = std::min(std::max(wanted, -most), most);
    pair.twist(patch.twist_a, patch.twist_b, impulse - patch.twist_impulse);
    patch.twist_impulse = impulse;
  }
  const float u = pair.speed(patch.tangents[0], patch.slide_levers[0]) -
                  patch.carried[0] * bodies_.middle_of_step();
  const float v = pair.speed(patch.tangents[1], patch.slide_levers[1]) -
                  patch.carried[1] * bodies_.middle_of_step();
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
  if (!batches_.empty()) batches_.end_step();
  for (ContactConstraint& patch : patches_) {
    for (const PointConstraint& point : points_of(patch)) patch.total_impulse += point.impulse;
    soften(patch);
  }
  for (const std::uint32_t index : bouncy_) {
    ContactConstraint& patch = patches_[index];
    const std::span<PointConstraint> points = points_of(patch);
    const auto was_hit = [](const PointConstraint& point) {
      return point.rebound > 0 && point.impulse > 0;
    };
    if (std::ranges::none_of(points, was_hit)) continue;
    BodyPair pair = pair_of(patch);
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

void ContactSolver::store() {
  if (!batches_.empty()) batches_.store([&](const ContactConstraint& patch) { store(patch); });
  for (const ContactConstraint& patch : patches_) store(patch);
}

void ContactSolver::store(const ContactConstraint& patch) const {
  const float rate = 1 / bodies_.step();
  Manifold& manifold = *patch.manifold;
  for (std::uint32_t i = 0; i < patch.count; ++i) {
    const PointConstraint& point = patch.points[i];
    manifold.points[i].force = point.impulse * rate;
    if (patch.a != 0 && patch.b != 0) continue;
    float& sunk = bodies_[patch.a + patch.b].sunk;
    sunk = std::max(sunk, -point.gap);
  }
  manifold.friction_force = rate * narrow(patch.tangents[0] * patch.slide_impulse[0] +
                                          patch.tangents[1] * patch.slide_impulse[1]);
  manifold.twist_torque = patch.twist_impulse * rate;
  manifold.hit.impulse = patch.total_impulse;
}

void ContactSolver::list_impulses(std::vector<float*>& impulses) {
  batches_.list_impulses(impulses);
  for (PointConstraint& point : points_) impulses.push_back(&point.impulse);
  for (ContactConstraint& patch : patches_)
    impulses.insert(impulses.end(),
                    {patch.slide_impulse.data(), &patch.slide_impulse[1], &patch.twist_impulse});
}

}  // namespace pileup::rigid
