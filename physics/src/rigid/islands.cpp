#include "rigid/islands.h"

#include <numeric>
#include <utility>

#include "disjoint_sets.h"
#include "pileup/physics/detail/counting_sort.h"

namespace pileup::rigid {

void Islands::build(RigidScene& scene, std::span<Manifold* const> manifolds,
                    std::span<CarWheel* const> wheels,
                    std::span<const std::array<std::uint32_t, 2>> other_links) {
  for (auto* list : {&parents_, &numbers_, &starts_, &moving_, &bodies_})
    make_room(*list, scene.bodies.size());
  for (auto* list : {&gathered_, &groups_}) make_room(*list, scene.joints.all().size());
  make_room(wheels_, 4 * kCarsExpected);
  make_room(islands_, scene.bodies.size());
  make_room(manifolds_, scene.pairs.capacity() + scene.colliders.size());

  parents_.resize(scene.awake.size());
  std::iota(parents_.begin(), parents_.end(), 0U);
  for (const Manifold* manifold : manifolds) link(scene, manifold->a, manifold->b);
  for (const CarWheel* wheel : wheels) link(scene, wheel->contact.body, wheel->car);
  for (const auto& [a, b] : other_links) link(scene, a, b);
  gather_joints(scene);

  islands_.clear();
  moving_.clear();
  numbers_.resize(scene.awake.size());
  for (std::uint32_t slot = 0; slot < scene.awake.size(); ++slot) {
    if (!scene.bodies[scene.awake[slot]].is_dynamic()) continue;
    moving_.push_back(scene.awake[slot]);
    const std::uint32_t root = disjoint_sets::root_of(parents_, slot);
    numbers_[slot] = root == slot ? static_cast<std::uint32_t>(islands_.size()) : numbers_[root];
    scene.bodies[scene.awake[slot]].island = numbers_[slot];
    if (root == slot) islands_.emplace_back();
    if ((scene.bodies[scene.awake[slot]].kind() & (kPartKind | kGuestKind)) == 0)
      islands_[numbers_[slot]].light = false;
  }

  const auto mover = [&](std::uint32_t a, std::uint32_t b) {
    return scene.bodies[b].is_dynamic() ? b : a;
  };
  sort_by_island<std::uint32_t>(
      scene, moving_, [](std::uint32_t body) { return body; }, bodies_, &Island::bodies);
  sort_by_island(
      scene, manifolds, [&](const Manifold* m) { return mover(m->a, m->b); }, manifolds_,
      &Island::manifolds);
  sort_by_island(
      scene, wheels, [](const CarWheel* wheel) { return wheel->car; }, wheels_, &Island::wheels);
  const auto body_of_group = [&](std::uint32_t group) {
    const JointRecord& joint = scene.joints[scene.groups[group].joints[0]];
    return mover(joint.bodies[0], joint.bodies[1]);
  };
  sort_by_island<std::uint32_t>(scene, gathered_, body_of_group, groups_, &Island::groups);
  measure(scene);
}

void Islands::link(const RigidScene& scene, std::uint32_t a, std::uint32_t b) {
  if (!scene.bodies[a].is_dynamic() || !scene.bodies[b].is_dynamic()) return;
  disjoint_sets::unite(parents_, scene.bodies[a].awake_slot, scene.bodies[b].awake_slot);
}

void Islands::gather_joints(RigidScene& scene) {
  gathered_.clear();
  for (const std::uint32_t body : scene.awake) {
    if (!scene.bodies[body].is_dynamic()) continue;
    scene.for_each_joint(body, [&](std::uint32_t joint, std::uint32_t other) {
      if (other < body) link(scene, body, other);
      if (scene.joints[joint].group == kNone) planner_.group_from(scene, joint);
      const std::uint32_t group = scene.joints[joint].group;
      if (std::exchange(scene.groups[group].gathered, scene.tick) != scene.tick)
        gathered_.push_back(group);
    });
  }
}

template <class Item, class BodyOf>
void Islands::sort_by_island(const RigidScene& scene, std::span<const Item> items,
                             const BodyOf& body_of, std::vector<Item>& sorted,
                             std::span<const Item> Island::*part) {
  if (items.empty()) return;
  make_room(sorted, items.size());
  sorted.resize(items.size());
  counting_sort(
      items.size(), islands_.size(), starts_,
      [&](std::size_t i) { return scene.bodies[body_of(items[i])].island; },
      [&](std::uint32_t i, std::uint32_t at) { sorted[at] = items[i]; });
  for (std::size_t i = 0; i < islands_.size(); ++i)
    islands_[i].*part = std::span(sorted).subspan(starts_[i], starts_[i + 1] - starts_[i]);
}

void Islands::measure(const RigidScene& scene) {
  for (const Island& island : islands_) {
    std::size_t joints = 0, cells = 0;
    for (const std::uint32_t group : island.groups) {
      joints += scene.groups[group].joints.size();
      cells += scene.groups[group].rows.size();
    }
    largest_ = {std::max(largest_.bodies, island.bodies.size()),
                std::max(largest_.manifolds, island.manifolds.size()),
                std::max(largest_.joints, joints), std::max(largest_.cells, cells),
                std::max(largest_.wheels, island.wheels.size())};
  }
}

}  // namespace pileup::rigid
