#include "rigid/island_solver.h"

#include <algorithm>
#include <utility>

#include "pileup/physics/detail/fastest.h"

namespace pileup::rigid {
namespace {

/// A long body that spins fast gets up to this many times the sub-steps.
constexpr int kMaxSubStepFactor = 4;
/// Loose parts are all of like mass and make no tall piles, so among themselves they need sub-steps
/// only this often, in Hz.
constexpr float kPartStepRate = 60;
/// An island sleeps when no point of it has moved faster than this, in m/s, for this many seconds.
constexpr float kRestSpeed = 0.02F;
constexpr float kRestTime = 0.5F;
/// One that only trembles sleeps too: when no point has strayed this many metres for this long.
constexpr float kHoverReach = 0.02F, kHoverTime = 6;

float norm(V3 v) { return std::sqrt(dot3(v, v)); }

}  // namespace

IslandSolver::IslandSolver(RigidScene& scene, NarrowPhase& narrow_phase)
    : scene_(scene), narrow_phase_(narrow_phase) {}

void IslandSolver::reserve(const IslandSizes& sizes) {
  sizes_ = sizes;
  constraints_.reserve(sizes);
  make_room(manifolds_, sizes.manifolds + kMaxStaticPatches);
  make_room(paths_, sizes.bodies);
  make_room(hits, 2 * scene_.colliders.size());
}

int IslandSolver::sub_steps_for(const Island& island) const {
  float rate = kPartStepRate;
  for (const std::uint32_t body : island.bodies)
    rate = std::max(rate, scene_.bodies[body].refresh_rate);
  return std::clamp(static_cast<int>(rate * scene_.dt + 0.999F),
                    island.light ? 1 : scene_.sub_steps, kMaxSubStepFactor * scene_.sub_steps);
}

void IslandSolver::solve(Island& island) {
  if (island.bodies.size() == 1 && scene_.bodies[island.bodies[0]].guest) return;
  manifolds_.assign(island.manifolds.begin(), island.manifolds.end());
  paths_.clear();
  for (const std::uint32_t index : island.bodies) {
    RigidBody& body = scene_.bodies[index];
    paths_.push_back({wide(body.velocity), wide(body.spin)});
    body.sunk = body.energy_lost = 0;
  }
  island.rested = true;
  const int steps = sub_steps_for(island);
  const float step = scene_.dt / static_cast<float>(steps);
  for (int done = 0; done < steps;) {
    const float elapsed = static_cast<float>(done) * step;
    if (done > 0) find_contacts_again(island, elapsed);
    bodies_.load(scene_, island.bodies, step, elapsed);
    done += run(island, done, steps - done);
    report_hits(done == steps);
    for (std::uint32_t i = 0; i < paths_.size(); ++i)
      store(bodies_[i + 1], scene_.bodies[island.bodies[i]], paths_[i]);
    if (!island.groups.empty()) mend_joints(island, static_cast<float>(done) * step);
  }

  island.rested = note_rest(island) && island.rested;
}

/// The bodies share their times, lest one that is let go fall asleep before it has gathered speed.
bool IslandSolver::note_rest(const Island& island) {
  float rest_time = kRestTime, hover_time = kHoverTime;
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    RigidBody& body = scene_.bodies[island.bodies[i]];
    // By how it moved: one that is pushed out of an error has no velocity, and one that is jammed
    // may keep some.
    const Vec3 move = narrow(paths_[i].moved), turn = narrow(paths_[i].turned);
    body.hover_move += move, body.hover_turn += turn;
    const bool rests = length_squared(move) + length_squared(turn * body.extent) <=
                       (kRestSpeed * scene_.dt) * (kRestSpeed * scene_.dt);
    // By its radius of gyration, since a bar that rocks about its own length hardly moves.
    const V3 own = wide(rotate(inverse(body.rotation * body.distribution.axes), body.hover_turn));
    const bool hovers =
        length_squared(body.hover_move) + 3 * dot3(own * own, wide(body.distribution.inertia)) <=
        kHoverReach * kHoverReach;
    rest_time = rests ? std::min(rest_time, body.rest_time + scene_.dt) : 0;
    hover_time = hovers ? std::min(hover_time, body.hover_time + scene_.dt) : 0;
  }
  for (const std::uint32_t index : island.bodies) {
    RigidBody& body = scene_.bodies[index];
    body.rest_time = rest_time, body.hover_time = hover_time;
    if (hover_time == 0) body.hover_move = body.hover_turn = {};
  }
  return rest_time >= kRestTime || hover_time >= kHoverTime;
}

int IslandSolver::run(Island& island, int first, int steps) {
  int done = 0;
  if (manifolds_.empty() && island.groups.empty() && island.wheels.empty()) {
    do {
      bodies_.accelerate();
      bodies_.advance_freely();
      bodies_.end_step();
    } while (++done < steps && !mark_strays(island));
    return done;
  }
  fastest([&] {
    constraints_.load(scene_, island, manifolds_);
    const std::uint64_t turn =
        scene_.tick * static_cast<unsigned>(scene_.sub_steps) + static_cast<unsigned>(first);
    do {
      constraints_.sub_step((turn + static_cast<unsigned>(done)) % 2 != 0);
    } while (++done < steps && !mark_strays(island));
  });
  const JointSolver::JointOutcome outcome = constraints_.store();
  island.broke = island.broke || outcome.broke;
  island.rested = island.rested && !outcome.driving;
  return done;
}

bool IslandSolver::mark_strays(const Island& island) {
  const float time = bodies_.time(), step = bodies_.step();
  bool any = false;
  for (std::uint32_t i = 0; i < paths_.size(); ++i) {
    const SolverBody& copy = bodies_[i + 1];
    if (copy.leeway == 0) continue;
    // As it will be after one more sub-step.
    const BodyPath& path = paths_[i];
    const V3 drift = path.drift + copy.moved + copy.velocity * step - path.velocity * (time + step);
    const V3 twist =
        (path.twist + copy.turned + copy.spin * step - path.spin * (time + step)) * copy.lever;
    if (sum(drift * drift + twist * twist) < copy.leeway * copy.leeway &&
        copy.refresh_rate * (path.age + time + step) < 1.01F)
      continue;
    any = scene_.bodies[island.bodies[i]].strayed = true;
  }
  return any;
}

void IslandSolver::find_contacts_again(const Island& island, float elapsed) {
  // Kept points turn with their body, which on a round shape takes them away from the contact.
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    RigidBody& body = scene_.bodies[island.bodies[i]];
    const float turn = norm(paths_[i].twist + paths_[i].spin * paths_[i].age);
    body.strayed |= body.round && body.tangible() && turn * body.extent > kSlop;
  }
  const auto strayed = [&](std::uint32_t body) { return scene_.bodies[body].strayed; };
  std::erase_if(manifolds_, [&](const Manifold* m) { return strayed(m->a) || strayed(m->b); });
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    RigidBody& body = scene_.bodies[island.bodies[i]];
    if (!body.strayed) continue;
    paths_[i] = BodyPath{.velocity = wide(body.velocity),
                         .spin = wide(body.spin),
                         .moved = paths_[i].moved,
                         .turned = paths_[i].turned};
    body.refresh_rate = std::max(body.refresh_rate, scene_.refresh_rate_of(body));
    scene_.fit_boxes(body.index, scene_.dt - elapsed);
  }
  for (const std::uint32_t index : island.bodies) {
    if (!strayed(index)) continue;
    const std::uint32_t own_island = scene_.bodies[index].island;
    scene_.for_each_collider(index, [&](std::uint32_t at) {
      if (!scene_.bodies[index].guest) narrow_phase_.update_static(at, elapsed);
      StaticContacts& contacts = scene_.static_contacts[at];
      for (std::uint32_t i = 0; i < contacts.count; ++i)
        manifolds_.push_back(&contacts.manifolds[i]);

      for_each_end(
          scene_.pairs, scene_.colliders[at].first_pair,
          [&](std::uint32_t pair, std::uint32_t side) {
            const RigidBody& other =
                scene_.bodies[scene_.colliders[scene_.pairs[pair].colliders[1 - side]].body];
            // Another island's body must wait for the next tick.
            if (other.is_dynamic() &&
                (!other.awake() || other.island != own_island || (side == 1 && other.strayed)))
              return;
            narrow_phase_.update_pair(pair, elapsed);
            Manifold& manifold = scene_.pair_contacts[pair].manifold;
            scene_.pairs[pair].touching = manifold.count != 0;
            if (manifold.count != 0) manifolds_.push_back(&manifold);
          });
    });
  }
  for (const std::uint32_t index : island.bodies) scene_.bodies[index].strayed = false;
  sizes_.manifolds = std::max(sizes_.manifolds, manifolds_.size());
  constraints_.reserve(sizes_);
}

void IslandSolver::report_hits(bool last) {
  for (const Manifold* manifold : manifolds_) {
    const ManifoldHit& hit = manifold->hit;
    if (!(hit.impulse > 0)) continue;
    if (last && bodies_.has_car() && scene_.bodies[manifold->a].id.car &&
        scene_.bodies[manifold->b].id.car)
      ++touching_cars;
    if (hit.speed < kContactEventSpeed) continue;
    const std::uint32_t a = manifold->a == kWorldBody ? manifold->fixed_prop : manifold->a;
    hits.push_back({a, manifold->b,
                    scene_.bodies[manifold->b].pose_after(bodies_.elapsed()).position + hit.arm,
                    hit, hit.impulse});
  }
}

void IslandSolver::store(const SolverBody& copy, RigidBody& body, BodyPath& path) const {
  const Pose before{body.centre, body.rotation};
  const float time = bodies_.time();
  path.drift += copy.moved - path.velocity * time, path.twist += copy.turned - path.spin * time;
  path.moved += copy.moved, path.turned += copy.turned;
  path.age += time;

  body.centre += narrow(copy.moved);
  body.rotation = narrow(copy.rotation * reversed(wide(body.distribution.axes)));
  body.velocity = narrow(capped(copy.velocity, kMaxPropSpeed));
  body.spin = narrow(capped(copy.spin, kMaxPropSpin));
  body.geometric_stiffness = narrow(greater(copy.tension, copy.geometric_stiffness * 0.5F));
  body.energy_credit = copy.energy_credit;
  body.energy_lost += bodies_.energy_lost();
  body.sunk = std::max(body.sunk, copy.sunk);
  const float all = sum(copy.velocity + copy.spin + copy.rotation.axis + copy.tension);
  if (!std::isfinite(all) || !in_world(body.centre + Vec3{0, -body.extent, 0})) {
    // It has gone bad or reached the end of the world, and stops where it was.
    body.centre = before.position;
    body.rotation = before.rotation;
    body.velocity = body.spin = body.geometric_stiffness = {};
    body.energy_credit = 0;
  } else if (body.meets_ground()) {
    // Contacts were found along the path, and hold unless they are overpowered.
    const float off_path = std::max(norm(path.drift) + norm(path.twist) * body.lever, copy.sunk);
    const Position solved = body.centre;
    // Those of a plate that swings down about one edge are all on that edge.
    if (off_path > body.inner_radius / 2 || norm(path.turned) * body.lever > body.inner_radius)
      keep_outside(body, before);
    if (copy.sunk > body.inner_radius / 2) keep_clear(body);
    path.put_back = body.centre != solved;
    if (body.id.car) body.sunk = std::max(body.sunk, off_path - kLeastMargin);
  }
}

/// A body that was put back has left its joints open. It stays there, and the others come to it.
void IslandSolver::mend_joints(const Island& island, float elapsed) {
  constexpr float kPinnedShare = 0.001F;  // Of its inverse mass.
  bool again = std::ranges::any_of(paths_, &BodyPath::put_back);
  for (int attempt = 0; attempt < 3 && std::exchange(again, false); ++attempt) {
    bodies_.load(scene_, island.bodies, bodies_.step(), elapsed);
    for (std::uint32_t i = 0; i < paths_.size(); ++i) {
      if (paths_[i].put_back) bodies_[i + 1].inverse_mass *= kPinnedShare;
    }
    if (!constraints_.close_wide_gaps(scene_, island)) return;
    for (std::uint32_t i = 0; i < paths_.size(); ++i) {
      RigidBody& body = scene_.bodies[island.bodies[i]];
      const SolverBody& copy = bodies_[i + 1];
      const Pose before{body.centre, body.rotation};
      const Position solved = body.centre += narrow(copy.moved);
      body.rotation = narrow(copy.rotation * reversed(wide(body.distribution.axes)));
      paths_[i].drift += copy.moved, paths_[i].twist += copy.turned;
      if (body.meets_ground()) keep_outside(body, before);
      if (body.centre != solved) again = paths_[i].put_back = true;
    }
  }
}

std::optional<ConvexHit> IslandSolver::cast_at_static(const RigidBody& body, Position from,
                                                      Vec3 direction, float limit) const {
  const auto ground = scene_.ground->cast_ray(from, direction, limit);
  const auto prop = scene_.cast_at_fixed(
      from, direction, ground ? ground->distance : limit,
      [&](const RigidBody& fixed) { return scene_.may_collide(body.index, fixed.index); });
  if (prop || !ground) return prop;
  return ConvexHit{ground->distance, ground->normal};
}

/// Keeps the middle of a shape that is being dragged into a surface from grazing it.
void IslandSolver::keep_clear(RigidBody& body) const {
  scene_.for_each_collider(body.index, [&](std::uint32_t at) {
    const Collider& collider = scene_.colliders[at];
    const StaticContacts& contacts = scene_.static_contacts[at];
    const float clearance = collider.inner_radius / 4;
    for (const Manifold& manifold : std::span(contacts.manifolds).first(contacts.count)) {
      const Position middle = body.centre + rotate(body.rotation, collider.solid.centre);
      if (const auto hit = cast_at_static(body, middle, -manifold.normal, clearance))
        body.centre += manifold.normal * (clearance - hit->distance);
    }
  });
}

void IslandSolver::keep_outside(RigidBody& body, const Pose& before) const {
  // Backing off for one shape may take another through, as in a corner.
  for (int attempt = 0;; ++attempt) {
    bool crossed = false;
    scene_.for_each_collider(body.index, [&](std::uint32_t at) {
      const Collider& collider = scene_.colliders[at];
      const Position from = before.position + rotate(before.rotation, collider.solid.centre);
      const Vec3 move = body.centre + rotate(body.rotation, collider.solid.centre) - from;
      const Vec3 direction = normalised(move);
      const std::optional<ConvexHit> first = cast_at_static(body, from, direction, length(move));
      if (!first) return;
      crossed = true;
      body.centre += first->normal * (collider.inner_radius / 4) -
                     direction * (length(move) - first->distance);
      body.velocity -= first->normal * std::min(dot(first->normal, body.velocity), 0.0F);
    });
    if (!crossed) return;
    if (attempt == 2) break;
  }
  body.centre = before.position;
  body.rotation = before.rotation;
}

}  // namespace pileup::rigid
