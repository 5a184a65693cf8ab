#include "rigid/contact_batches.h"

#include <bit>

namespace pileup::rigid {

void ContactBatches::reserve(std::size_t manifolds) {
  const std::size_t batches = manifolds / kBatchLanes + kColours;
  make_room(batches_, batches);
  make_room(members_, batches * kBatchLanes);
  make_room(coloured_, manifolds);
  make_room(used_, bodies_.capacity());
}

void ContactBatches::colour(const RigidScene& scene, std::span<Manifold* const> manifolds,
                            std::vector<Manifold*>& singles) {
  // A joint's tension changes its body's inertia within the tick, so it can take no colour.
  constexpr std::uint64_t kEveryColour = (std::uint64_t{1} << kColours) - 1;
  singles.clear(), coloured_.clear();
  used_.assign(bodies_.moving().size() + 1, 0);
  std::array<std::size_t, kColours> sizes{};
  for (Manifold* manifold : manifolds) {
    const RigidBody &a = scene.bodies[manifold->a], &b = scene.bodies[manifold->b];
    const auto taken = [&](const RigidBody& body) {
      return !body.is_dynamic() ? 0 : body.first_joint ? kEveryColour : used_[body.solver_slot];
    };
    const auto colour = static_cast<std::size_t>(std::countr_one(taken(a) | taken(b)));
    if (colour == kColours || manifold->restitution > 0) {
      singles.push_back(manifold);
      continue;
    }
    for (const RigidBody* body : {&a, &b}) {
      if (body->is_dynamic()) used_[body->solver_slot] |= std::uint64_t{1} << colour;
    }
    coloured_.push_back({{manifold, bodies_.slot_of(a), bodies_.slot_of(b)}, colour});
    ++sizes[colour];
  }

  std::array<std::size_t, kColours> places{};
  for (std::size_t colour = 0; colour < kColours; ++colour) {
    places[colour] = starts_[colour] * kBatchLanes;
    starts_[colour + 1] = starts_[colour] + (sizes[colour] + kBatchLanes - 1) / kBatchLanes;
  }
  count_ = starts_.back();
  if (batches_.size() < count_) batches_.resize(count_);
  members_.assign(count_ * kBatchLanes, {});
  for (const auto& [member, colour] : coloured_) members_[places[colour]++] = member;
}

void ContactBatches::warm_start() {
  by_colour(false, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) batches_[i].warm_start(bodies_);
  });
}

void ContactBatches::measure_gaps() {
  by_colour(false, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) batches_[i].measure_gaps(bodies_);
  });
}

float ContactBatches::solve(Pass pass, bool backward, float settled) {
  std::atomic<float> worst = 0;
  by_colour(backward, [&](std::size_t begin, std::size_t end) {
    Float8 changed{};
    for (std::size_t i = begin; i < end; ++i)
      changed = lane_max(batches_[i].solve(bodies_, pass, settled), changed);
    raise_to(worst, most_of(changed));
  });
  return worst;
}

void ContactBatches::end_step() {
  by_colour(false, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) batches_[i].end_step(bodies_.step());
  });
}

void ContactBatches::list_impulses(std::vector<float*>& impulses) {
  for (std::size_t i = 0; i < count_ * kBatchLanes; ++i) {
    if (const Manifold* manifold = members_[i].manifold)
      batches_[i / kBatchLanes].list_impulses(i % kBatchLanes, manifold->count, impulses);
  }
}

}  // namespace pileup::rigid
