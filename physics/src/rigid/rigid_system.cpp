#include "rigid/rigid_system.h"

#include <algorithm>

namespace pileup {
namespace {

/// Fewer awake bodies than this are not worth waking a thread for.
constexpr std::size_t kLeastSharedBodies = 64;

Contact contact_of(const rigid::RigidScene& scene, const rigid::Manifold& manifold) {
  const rigid::ManifoldHit& hit = manifold.hit;
  const rigid::RigidBody &a = scene.bodies[manifold.a], &b = scene.bodies[manifold.b];
  const Position position = b.centre + hit.arm;
  // A car comes first, and otherwise the body that can move.
  if (a.id.car || (!b.id.car && !b.moves())) {
    return {a.id, b.id, position, -hit.normal, hit.speed, hit.speed - hit.speed_b, hit.impulse};
  }
  return {b.id, a.id, position, hit.normal, hit.speed, hit.speed_b, hit.impulse};
}

}  // namespace

RigidSystem::RigidSystem(const Ground& ground, Workers& workers, CarSystem& car_system,
                         const Cars& cars, int tick_rate, bool sleep)
    : workers_(workers),
      cars_(cars),
      sleep_(sleep),
      scene_(ground, tick_rate),
      coupling_(scene_, car_system, cars),
      finder_(scene_, workers) {
  for (int thread = 0; thread < workers.threads(); ++thread) solvers_.emplace_back(scene_);
}

void RigidSystem::step(std::vector<Contact>& contacts) {
  ++scene_.tick;
  breaks_.clear();
  coupling_.gather();
  finder_.update();
  if (!scene_.awake.empty()) {
    islands_.build(scene_, finder_.manifolds(), coupling_.wheel_loads());
    solve_islands();
    report_hits(contacts);
    for (const std::uint32_t index : scene_.awake) {
      if (!scene_.bodies[index].moves()) move_kinematic(scene_.bodies[index]);
    }
    coupling_.hand_back();
    finish();
  }
  scene_.props.publish_changes();
  scene_.joints.publish_changes();
}

void RigidSystem::solve_islands() {
  const std::span<rigid::Island> islands = islands_.all();
  for (rigid::IslandSolver& solver : solvers_) solver.reserve(islands_.largest());
  const std::size_t runs = scene_.awake.size() < kLeastSharedBodies ? 1 : 16 * solvers_.size();
  workers_.for_each(islands.size(), islands.size() / runs + 1,
                    [&](std::size_t begin, std::size_t end, int thread) {
                      for (std::size_t i = begin; i < end; ++i)
                        solvers_[static_cast<std::size_t>(thread)].solve(islands[i]);
                    });
}

void RigidSystem::report_hits(std::vector<Contact>& contacts) {
  const std::span<rigid::Manifold* const> manifolds = finder_.manifolds();
  hits_.clear();
  rigid::make_room(hits_, scene_.colliders.size());
  rigid::make_room(contacts, scene_.colliders.size());
  for (std::uint32_t i = 0; i < manifolds.size(); ++i) {
    const rigid::Manifold& manifold = *manifolds[i];
    if (manifold.hit.speed < kContactEventSpeed || !(manifold.hit.impulse > 0)) continue;
    hits_.push_back({std::min(manifold.a, manifold.b), std::max(manifold.a, manifold.b), i});
  }
  std::ranges::sort(hits_);
  for (std::size_t i = 0; i < hits_.size(); ++i) {
    Contact contact = contact_of(scene_, *manifolds[hits_[i][2]]);
    if (i == 0 || hits_[i][0] != hits_[i - 1][0] || hits_[i][1] != hits_[i - 1][1]) {
      contacts.push_back(contact);
      continue;
    }
    if (contact.speed > contacts.back().speed) std::swap(contact, contacts.back());
    contacts.back().impulse += contact.impulse;
  }
}

void RigidSystem::move_kinematic(rigid::RigidBody& body) const {
  body.centre += body.velocity * scene_.dt;
  if (body.spin != Vec3{}) {
    body.rotation = normalised(
        rotation_about(normalised(body.spin), length(body.spin) * scene_.dt) * body.rotation);
  }
  if (!in_world(body.centre + body.velocity)) body.velocity = {};
}

void RigidSystem::break_joints(const rigid::Island& island) {
  rigid::make_room(breaks_, scene_.joints.all().size());
  const std::size_t first = breaks_.size();
  for (const std::uint32_t group : island.groups) {
    for (const std::uint32_t index : scene_.groups[group].joints) {
      const rigid::JointRecord& joint = scene_.joints[index];
      if (joint.breaking)
        breaks_.push_back({scene_.joints.id(index), joint.load.force, joint.load.torque});
    }
  }
  for (const JointBreak& broken : std::span(breaks_).subspan(first))
    scene_.set_broken(broken.joint.index, true);
}

void RigidSystem::finish() {
  for (std::size_t slot = scene_.awake.size(); slot-- > 0;) {
    const rigid::RigidBody& body = scene_.bodies[scene_.awake[slot]];
    if (body.id.car) continue;
    scene_.props.note_change(body.id.prop.index);
    scene_.update_boxes(body.index);
    if (!body.moves() && body.velocity == Vec3{} && body.spin == Vec3{})
      scene_.put_to_sleep(body.index);
  }
  for (const rigid::Island& island : islands_.all()) {
    if (island.broke) {
      break_joints(island);
    } else if (island.rested && sleep_) {
      for (const std::uint32_t body : island.bodies) scene_.put_to_sleep(body);
    }
  }
}

void RigidSystem::hash(Hasher& hasher) const {
  for (const PropId prop : scene_.props.all()) {
    const rigid::RigidBody& body = scene_.bodies[scene_.props[prop.index].body];
    hasher.add(body.centre);
    hasher.add(body.rotation);
    hasher.add(body.velocity);
    hasher.add(body.spin);
  }
  for (const JointId joint : scene_.joints.all())
    hasher.add(std::uint64_t{scene_.joints[joint.index].broken ? 1U : 0U});
}

}  // namespace pileup
