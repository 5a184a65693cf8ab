#include "rigid/rigid_system.h"

#include <algorithm>
#include <utility>

#include "car/dents.h"

namespace pileup {
namespace {

/// Fewer awake bodies than this are not worth waking a thread for.
constexpr std::size_t kLeastSharedBodies = 64;
/// Nor is an island with fewer manifolds worth sharing out.
constexpr std::size_t kLeastSharedManifolds = 1000;

Contact contact_of(const rigid::RigidScene& scene, const rigid::BodyHit& between) {
  const rigid::ManifoldHit& hit = between.hit;
  const rigid::RigidBody &a = scene.bodies[between.a], &b = scene.bodies[between.b];
  // A car comes first, the lower of two, and otherwise the body that can move.
  const bool a_first =
      a.id.car ? !b.id.car || a.id.car.index < b.id.car.index : !b.id.car && !b.is_dynamic();
  const float own_speed =
      std::clamp(a_first ? hit.speed - hit.speed_b : hit.speed_b, 0.0F, hit.speed);
  if (a_first)
    return {a.id, b.id, between.position, -hit.normal, hit.speed, own_speed, hit.impulse};
  return {b.id, a.id, between.position, hit.normal, hit.speed, own_speed, hit.impulse};
}

}  // namespace

RigidSystem::RigidSystem(rigid::RigidScene& scene, car::Fleet& fleet, Workers& workers, bool sleep)
    : scene_(scene),
      fleet_(fleet),
      workers_(workers),
      sleep_(sleep),
      coupling_(scene, fleet, workers),
      finder_(scene, workers) {
  for (int thread = 0; thread < workers.threads(); ++thread)
    solvers_.emplace_back(scene_, finder_.narrow_phase(thread));
}

void RigidSystem::step(std::span<const std::uint32_t> cars, std::vector<Contact>& contacts,
                       std::uint32_t work_budget) {
  ++scene_.tick;
  breaks_.clear();
  coupling_.admit(cars);
  budget_.begin(scene_, work_budget);
  finder_.update(coupling_, budget_);
  islands_.build(scene_, finder_.manifolds(), coupling_.wheels(), finder_.within_swing());
  solve_islands();
  budget_.end(scene_, islands_.all());
  gather_hits();
  finish();
  coupling_.write_back();
  fleet_.refresh_stale_blocks();
  report_hits(contacts);
  fleet_.refresh_stale_blocks();
  coupling_.note_sleepers();
  scene_.props.publish_changes();
  scene_.joints.publish_changes();
}

void RigidSystem::solve_islands() {
  const std::span<rigid::Island> islands = islands_.all();
  for (rigid::IslandSolver& solver : solvers_) solver.reserve(islands_.largest());
  // One that holds most of the work would leave the other threads idle.
  const auto is_shared = [&](const rigid::Island& island) {
    return island.manifolds.size() >= kLeastSharedManifolds &&
           2 * island.manifolds.size() * std::min<std::size_t>(solvers_.size(), 4) >
               3 * finder_.manifolds().size();
  };
  for (rigid::Island& island : islands) {
    if (is_shared(island)) solvers_[0].solve_together(island, workers_);
  }
  const std::size_t runs = scene_.awake.size() < kLeastSharedBodies ? 1 : 16 * solvers_.size();
  workers_.for_each(islands.size(), islands.size() / runs + 1,
                    [&](std::size_t begin, std::size_t end, int thread) {
                      for (std::size_t i = begin; i < end; ++i) {
                        if (!is_shared(islands[i]))
                          solvers_[static_cast<std::size_t>(thread)].solve(islands[i]);
                      }
                    });
}

/// Leaves one for each pair: its hardest hit, with the impulses of all.
void RigidSystem::gather_hits() {
  hits_.clear();
  rigid::make_room(hits_, 2 * scene_.colliders.size());

  for (rigid::IslandSolver& solver : solvers_) {
    hits_.insert(hits_.end(), solver.hits.begin(), solver.hits.end());
    solver.hits.clear();
    fleet_.paired.touching += std::exchange(solver.touching_cars, 0);
  }
  coupling_.report_landings(hits_);
  // One thread finds all of a pair's hits, so their order does not depend on the threads.
  for (std::uint32_t i = 0; i < hits_.size(); ++i) hits_[i].order = i;
  const auto pair_of = [](const rigid::BodyHit& hit) {
    return std::pair(std::min(hit.a, hit.b), std::max(hit.a, hit.b));
  };
  std::ranges::sort(hits_, {},
                    [&](const rigid::BodyHit& hit) { return std::pair(pair_of(hit), hit.order); });

  std::size_t pairs = 0;
  for (rigid::BodyHit hit : hits_) {
    if (pairs == 0 || pair_of(hit) != pair_of(hits_[pairs - 1])) {
      hits_[pairs++] = hit;
      continue;
    }
    rigid::BodyHit& hardest = hits_[pairs - 1];
    if (hit.denting_impulse > hardest.denting_impulse) std::swap(hit, hardest);
    const float alike = std::max(
        0.0F, dot(hit.hit.normal, hardest.hit.normal) * (hit.a == hardest.a ? 1.0F : -1.0F));
    hardest.hit.speed = std::max(hardest.hit.speed, hit.hit.speed);
    hardest.hit.impulse += hit.hit.impulse * alike;
    hardest.denting_impulse += hit.denting_impulse * alike;
  }
  hits_.resize(pairs);
}

void RigidSystem::report_hits(std::vector<Contact>& contacts) {
  const std::size_t earlier = contacts.size();
  rigid::make_room(contacts, 4 * fleet_.room() + scene_.colliders.size());
  for (const rigid::BodyHit& hit : hits_) {
    const Contact contact = contact_of(scene_, hit);
    if (contact.a.car) {
      const rigid::RigidBody& car = scene_.bodies[coupling_.find_body(contact.a.car)];
      const rigid::RigidBody& other = scene_.bodies[hit.a + hit.b - car.index];
      const auto cast_at_prop = [&](Position from, Vec3 direction, float limit) {
        std::optional<collision::ConvexHit> first;
        scene_.for_each_collider(other.index, [&](std::uint32_t at) {
          if (const auto found = cast_ray(scene_.colliders[at].solid,
                                          {other.centre, other.rotation}, from, direction, limit))
            first = found, limit = found->distance;
        });
        return first;
      };
      car::leave_dents(fleet_, contact, hit.denting_impulse, car.energy_lost,
                       other.motion == Motion::kFixed ? car::PropRay{} : std::cref(cast_at_prop));
    }
    // Two cars that went to an island late may have hit each other already.
    const auto same = [&](const Contact& other) {
      return other.a == contact.a && other.b == contact.b;
    };
    if (contact.b.car && std::ranges::any_of(std::span(contacts).first(earlier), same)) continue;
    if (coupling_.is_new(contact)) contacts.push_back(contact);
  }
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
    rigid::RigidBody& body = scene_.bodies[scene_.awake[slot]];
    if (body.id.car) continue;
    if (!body.is_dynamic()) {
      const Pose pose = body.pose_after(scene_.dt);
      body.centre = pose.position, body.rotation = pose.rotation;
      if (!in_world(body.centre + body.velocity)) body.velocity = {};
    }
    scene_.props.note_change(body.id.prop.index);
    scene_.update_boxes(body.index);
    if (!body.is_dynamic() && body.velocity == Vec3{} && body.spin == Vec3{})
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
