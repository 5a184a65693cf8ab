#include "rigid/contact_finder.h"

#include <utility>

namespace pileup::rigid {
namespace {

constexpr std::size_t kPairsPerRun = 256;

bool cores_stay_apart(const Collider& a, const Collider& b) {
  if (a.core_reach == 0 || b.core_reach == 0) return false;
  const Vec3 start = b.core_start - a.core_start;
  const auto [s, t] = closest_fractions({}, a.core, start, start + b.core);
  const float reach = a.core_reach + b.core_reach;
  return length_squared(start + b.core * t - a.core * s) > reach * reach;
}

}  // namespace

ContactFinder::ContactFinder(RigidScene& scene, Workers& workers)
    : scene_(scene), workers_(workers) {
  for (int thread = 0; thread < workers.threads(); ++thread) narrow_phases_.emplace_back(scene);
}

void ContactFinder::update(CarCoupling& cars, WorkBudget& budget) {
  find_pairs();
  manifolds_.clear();
  within_swing_.clear();
  make_room(pairs_, scene_.pairs.capacity());
  make_room(within_swing_, scene_.pairs.capacity());
  make_room(colliders_, scene_.colliders.size());
  make_room(manifolds_, scene_.pairs.capacity() + scene_.colliders.size());
  // Each round takes the bodies that the last one woke.
  for (std::size_t done = 0; cars.stand_wheels(), done < scene_.awake.size();) {
    pairs_.clear();
    colliders_.clear();
    while (done < scene_.awake.size()) {
      if (budget.admits(scene_, scene_.awake[done])) list_work(scene_.awake[done++]);
    }
    workers_.for_each(pairs_.size() + colliders_.size(), kPairsPerRun,
                      [&](std::size_t begin, std::size_t end, int thread) {
                        for (std::size_t i = begin; i < end; ++i) {
                          if (i < pairs_.size()) {
                            narrow_phase(thread).update_pair(pairs_[i], 0);
                          } else {
                            const std::size_t at = i - pairs_.size();
                            if (i + 2 < end)
                              narrow_phase(thread).prefetch_static(colliders_[at + 1],
                                                                   colliders_[at + 2]);
                            narrow_phase(thread).update_static(colliders_[at], 0);
                          }
                        }
                      });
    collect();
  }
  if (!budget.has_walls()) return;
  std::erase_if(manifolds_, [&](const Manifold* manifold) {
    return !scene_.bodies[manifold->a].is_dynamic() && !scene_.bodies[manifold->b].is_dynamic();
  });
}

void ContactFinder::find_pairs() {
  make_room(marks_, scene_.colliders.size());
  marks_.resize(scene_.colliders.size());
  for (const std::uint32_t index : scene_.move_buffer) {
    Collider& collider = scene_.colliders[index];
    collider.buffered = false;
    if (collider.leaf == kNone || scene_.bodies[collider.body].motion == Motion::kFixed) continue;
    ++mark_;
    for_each_end(scene_.pairs, collider.first_pair, [&](std::uint32_t pair, std::uint32_t side) {
      marks_[scene_.pairs[pair].colliders[1 - side]] = mark_;
    });
    scene_.moving_tree.overlap(
        scene_.moving_tree.box(collider.leaf),
        [&](std::uint32_t other) {
          // A neighbour whose own turn is to come will find this one.
          if (marks_[other] != mark_ && !scene_.colliders[other].buffered)
            scene_.add_pair(index, other);
        },
        scene_.bodies[collider.body].meets());
  }
  scene_.move_buffer.clear();
}

void ContactFinder::list_work(std::uint32_t index) {
  const RigidBody& body = scene_.bodies[index];
  scene_.for_each_joint(index,
                        [&](std::uint32_t, std::uint32_t other) { scene_.wake_moving(other); });

  if (!body.tangible()) return;
  scene_.for_each_collider(index, [&](std::uint32_t at) {
    for_each_end(scene_.pairs, scene_.colliders[at].first_pair,
                 [&](std::uint32_t pair, std::uint32_t) { list_pair(pair); });
    if (body.is_dynamic() && !body.guest) colliders_.push_back(at);
  });
}

void ContactFinder::list_pair(std::uint32_t index) {
  ColliderPair& pair = scene_.pairs[index];
  if (std::exchange(pair.updated, scene_.tick) == scene_.tick) return;
  const Collider &a = scene_.colliders[pair.colliders[0]], &b = scene_.colliders[pair.colliders[1]];
  if (pair.touching || a.box.touches(b.box)) {
    if (pair.touching || !cores_stay_apart(a, b)) pairs_.push_back(index);
  } else if (!scene_.moving_tree.box(a.leaf).touches(scene_.moving_tree.box(b.leaf))) {
    scene_.remove_pair(index);
  }
}

void ContactFinder::collect() {
  for (const std::uint32_t index : pairs_) {
    ColliderPair& pair = scene_.pairs[index];
    Manifold& manifold = scene_.pair_contacts[index].manifold;
    RigidBody &a = scene_.bodies[manifold.a], &b = scene_.bodies[manifold.b];
    const bool swings = std::max(a.refresh_rate, b.refresh_rate) * scene_.dt > 1;
    if (manifold.count == 0 && !pair.touching && !swings) continue;
    scene_.wake_moving(manifold.a);
    scene_.wake_moving(manifold.b);
    pair.touching = manifold.count != 0;
    if (pair.touching) manifolds_.push_back(&manifold);
    if (!swings) continue;
    within_swing_.push_back({manifold.a, manifold.b});
    if (!a.is_dynamic()) b.refresh_rate = std::max(a.refresh_rate, b.refresh_rate);
    if (!b.is_dynamic()) a.refresh_rate = std::max(a.refresh_rate, b.refresh_rate);
  }
  for (const std::uint32_t index : colliders_) {
    StaticContacts& contacts = scene_.static_contacts[index];
    for (std::uint32_t i = 0; i < contacts.count; ++i) manifolds_.push_back(&contacts.manifolds[i]);
  }
}

}  // namespace pileup::rigid
