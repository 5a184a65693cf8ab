#include "rigid/island_solver.h"

#include <algorithm>

#include "pileup/physics/detail/fastest.h"

namespace pileup::rigid {
namespace {

/// Sub-steps come at least this often, in Hz, whatever the tick rate.
constexpr float kSubStepRate = 240;
/// One sweep in each pass is enough among bodies of like mass. Past this ratio, or with a car,
/// sweeps go on until the contacts settle, or bodies and manifolds times sweeps pass the budget.
constexpr float kEasyMassRatio = 20;
constexpr int kHardSweeps = 4;
constexpr int kMostSweeps = 32;
constexpr std::size_t kSweepBudget = 1000;
/// A pile with this many manifolds needs two sweeps to stand still.
constexpr std::size_t kDeepPile = 1000;
/// An island sleeps when no point of it has moved faster than this, in m/s, for this many seconds.
constexpr float kRestSpeed = 0.02F;
constexpr float kRestTime = 0.5F;

}  // namespace

IslandSolver::IslandSolver(RigidScene& scene)
    : scene_(scene), sub_steps_(static_cast<int>(kSubStepRate * scene.dt + 0.999F)) {}

void IslandSolver::reserve(const IslandSizes& sizes) {
  // Each manifold and joint may bring a copy of a kinematic body.
  bodies_.reserve(sizes.bodies + sizes.manifolds + sizes.joints);
  contacts_.reserve(sizes.manifolds);
  joints_.reserve(sizes.joints, sizes.cells);
  wheels_.reserve(sizes.wheels);
}

void IslandSolver::solve(Island& island) {
  const bool free = island.manifolds.empty() && island.groups.empty() && island.wheels.empty();
  if (free && scene_.bodies[island.bodies[0]].id.car) return;
  bodies_.load(scene_, island.bodies, scene_.dt / static_cast<float>(sub_steps_));
  bool busy = !island.wheels.empty();
  if (free) {
    bodies_[1].geometric_stiffness = 0;
    for (int i = 0; i < sub_steps_; ++i) {
      bodies_.accelerate();
      bodies_.advance_freely();
    }
  } else {
    fastest([&] { solve_constraints(island); });
    const JointSolver::JointOutcome outcome = joints_.store();
    joints_.close_gaps();
    island.broke = outcome.broke;
    busy = busy || outcome.driving;
  }

  island.rested = !busy;
  std::uint32_t slot = 0;
  for (const std::uint32_t index : island.bodies) {
    RigidBody& body = scene_.bodies[index];
    const SolverBody& copy = bodies_[++slot];
    store(copy, body);
    // A body that is being pushed out of an error moves without having a velocity.
    const float squared = length_squared(body.velocity) + length_squared(body.spin * body.extent) +
                          length_squared(narrow(copy.moved) / scene_.dt) +
                          length_squared(narrow(copy.turned) * (body.extent / scene_.dt));
    body.rest_time =
        squared > 2 * kRestSpeed * kRestSpeed || body.id.car ? 0 : body.rest_time + scene_.dt;
    island.rested = island.rested && body.rest_time >= kRestTime;
  }
}

void IslandSolver::solve_constraints(const Island& island) {
  contacts_.load(scene_, island.manifolds);
  joints_.load(scene_, island.groups);
  wheels_.load(scene_, island.wheels);
  // One group alone is solved exactly in one sweep.
  const bool exact = island.manifolds.empty() && island.wheels.empty() && island.groups.size() == 1;
  const Sweeps sweeps = exact ? Sweeps{} : sweeps_for(island);
  for (int step = 0; step < sub_steps_; ++step) {
    contacts_.watch_approach();
    bodies_.accelerate();
    const bool strained = joints_.linearise();
    contacts_.warm_start();
    wheels_.warm_start();
    joints_.warm_start();
    // Sweeps that all run one way lean a pile that way, and a large one then shakes itself along.
    const bool backward =
        (scene_.tick * static_cast<unsigned>(sub_steps_) + static_cast<unsigned>(step)) % 2 != 0;
    sweep(Pass::kPush, sweeps, backward);
    wheels_.advance();
    joints_.advance();
    bodies_.advance();
    contacts_.measure_gaps();
    if (exact && !strained) continue;
    sweep(Pass::kRelax, sweeps, !backward);
    contacts_.bounce();
  }
  contacts_.store();
  wheels_.store();
}

IslandSolver::Sweeps IslandSolver::sweeps_for(const Island& island) {
  const auto [least, most] =
      std::ranges::minmax_element(bodies_.moving(), {}, &SolverBody::inverse_mass);
  const auto is_car = [&](std::uint32_t body) {
    return static_cast<bool>(scene_.bodies[body].id.car);
  };
  const bool hard = most->inverse_mass > kEasyMassRatio * least->inverse_mass ||
                    !island.wheels.empty() || std::ranges::any_of(island.bodies, is_car);
  if (!hard) return island.manifolds.size() < kDeepPile ? Sweeps{} : Sweeps{2, 2};
  const auto affordable =
      static_cast<int>(kSweepBudget / (island.bodies.size() + island.manifolds.size()));
  return {island.wheels.empty() ? 2 : kHardSweeps,
          std::clamp(affordable, kHardSweeps, kMostSweeps)};
}

void IslandSolver::sweep(Pass pass, Sweeps sweeps, bool backward) {
  for (int done = 1; done <= sweeps.most; ++done, backward = !backward) {
    if (pass == Pass::kPush) wheels_.solve();
    const float changed = contacts_.solve(pass, backward);
    joints_.solve(pass);
    if (done >= sweeps.least && changed < kSettledSpeed) return;
  }
}

void IslandSolver::store(const SolverBody& copy, RigidBody& body) const {
  const Pose before{body.centre, body.rotation};
  const Vec3 expected = body.velocity * scene_.dt;
  body.centre += narrow(copy.moved);
  body.rotation = narrow(copy.rotation * reversed(wide(body.distribution.axes)));
  body.velocity = narrow(capped(copy.velocity, kMaxPropSpeed));
  body.spin = narrow(capped(copy.spin, kMaxPropSpin));
  body.geometric_stiffness = copy.geometric_stiffness;
  const float all = sum(copy.velocity + copy.spin + copy.rotation.axis) + copy.geometric_stiffness;
  if (!std::isfinite(all) || !in_world(body.centre + Vec3{0, -body.extent, 0})) {
    // It has gone bad or reached the end of the world, and stops where it was.
    body.centre = before.position;
    body.rotation = before.rotation;
    body.velocity = body.spin = {};
    body.geometric_stiffness = 0;
  } else if (body.tangible() && !body.id.car) {
    keep_outside(body, before, expected, copy.sunk);
  }
}

void IslandSolver::keep_outside(RigidBody& body, const Pose& before, Vec3 expected,
                                float sunk) const {
  scene_.for_each_collider(body.index, [&](std::uint32_t at) {
    const Collider& collider = scene_.colliders[at];
    const Position from = before.position + rotate(before.rotation, collider.solid.centre);
    const Vec3 move = body.centre + rotate(body.rotation, collider.solid.centre) - from;
    // Contacts were found along the expected path, and hold unless they are overpowered.
    const float leeway = collider.inner_radius / 2;
    if (length_squared(move - expected) < leeway * leeway && sunk < leeway) return;
    const std::optional<ConvexHit> hit = first_fixed_hit(body, from, move);
    if (!hit) return;
    body.centre += hit->normal * (leeway / 2) - normalised(move) * (length(move) - hit->distance);
    body.velocity -= hit->normal * std::min(dot(hit->normal, body.velocity), 0.0F);
  });
}

std::optional<ConvexHit> IslandSolver::first_fixed_hit(const RigidBody& body, Position from,
                                                       Vec3 move) const {
  const Vec3 direction = normalised(move);
  float limit = length(move);
  std::optional<ConvexHit> first;
  if (const auto hit = scene_.ground.cast_ray(from, direction, limit)) {
    first = {hit->distance, hit->normal};
    limit = hit->distance;
  }
  scene_.tree.overlap(Aabb::around(from, 0).swept(move), [&](std::uint32_t at) {
    const Collider& collider = scene_.colliders[at];
    const RigidBody& other = scene_.bodies[collider.body];
    if (other.motion != Motion::kFixed || !scene_.may_collide(body.index, collider.body)) return;
    if (const auto hit =
            cast_ray(collider.solid, {other.centre, other.rotation}, from, direction, limit)) {
      first = hit;
      limit = hit->distance;
    }
  });
  return first;
}

}  // namespace pileup::rigid
