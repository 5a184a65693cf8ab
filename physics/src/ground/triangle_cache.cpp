#include "ground/triangle_cache.h"

namespace pileup::ground {
namespace {

/// The tree of a smaller ground is shallow, and stays in the processor's cache.
constexpr std::size_t kLeastCachedTriangles = 256;
/// A region reaches this many metres round a box, and as far ahead as it goes in so many ticks.
constexpr float kRegionSlack = 0.4F, kTicksAhead = 16;
constexpr float kFarthestAhead = 4, kFastestCached = 1;  // m, and m a tick
/// A box must stay this far inside its region, in metres, which covers rounding.
constexpr float kRegionRim = 0.05F;
constexpr std::uint8_t kLease = 16;

bool holds(const UprightBox& region, const UprightBox& box) {
  const Vec3 offset = region.to_own(box.middle - region.middle);
  const float cos = std::abs(region.cos * box.cos + region.sin * box.sin),
              sin = std::abs(region.sin * box.cos - region.cos * box.sin);
  const Vec3 room =
      region.half - max(offset, -offset) -
      Vec3{box.half.x * cos + box.half.z * sin, box.half.y, box.half.x * sin + box.half.z * cos};
  return std::min({room.x, room.y, room.z}) > kRegionRim;
}

}  // namespace

TriangleCache::TriangleCache(const GroundIndex& ground) : ground_(ground) {
  if (ground.faces.size() < kLeastCachedTriangles) return;
  slots_.resize(kSlots);
  branches_ = std::make_unique_for_overwrite<TriangleTree::Branch[]>(kSlots * kBranchesPerSlot);
}

std::optional<TriangleCache::Leaves> TriangleCache::leaves_near(std::uint32_t body,
                                                                const UprightBox& box, Vec3 move) {
  if (slots_.empty() || !(length_squared(move) < kFastestCached * kFastestCached))
    return std::nullopt;
  CacheSlot& slot = slots_[body % kSlots];
  if (slot.body != body && slot.lease > 0) return --slot.lease, std::nullopt;
  slot.body = body, slot.lease = kLease;
  TriangleTree::Branch* branches = &branches_[body % kSlots * kBranchesPerSlot];
  if (!holds(slot.region, box)) {
    const Vec3 ahead = move * (std::min(kTicksAhead, kFarthestAhead / (length(move) + 1e-6F)) / 2);
    const Vec3 own = box.to_own(ahead);
    slot.region = {box.middle + ahead,
                   box.half + max(own, -own) + Vec3{kRegionSlack, kRegionSlack, kRegionSlack},
                   box.cos, box.sin};
    fill(slot, branches);
  }
  if (slot.branches > kBranchesPerSlot) return std::nullopt;
  return Leaves(branches, slot.branches);
}

void TriangleCache::fill(CacheSlot& slot, TriangleTree::Branch* branches) const {
  std::size_t count = 0;
  ground_.all.search_leaves(
      TriangleTree::BoxQuery(ground_.all, slot.region),
      [&](std::uint32_t id, const TriangleTree::Branch& from, std::size_t lane) {
        if (count == 4 * kBranchesPerSlot) return ++count, true;
        TriangleTree::Branch& to = branches[count / 4];
        const std::size_t at = count++ % 4;
        if (at == 0) to = TriangleTree::Branch::empty();
        to.middle.set(at, from.middle[lane]), to.half.set(at, from.half[lane]);
        to.cos[at] = from.cos[lane], to.sin[at] = from.sin[lane];
        to.children[at] = id;
        return false;
      });
  slot.branches = static_cast<std::uint8_t>((count + 3) / 4);
}

}  // namespace pileup::ground
