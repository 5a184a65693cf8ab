#include "ground/triangle_tree.h"

#include <algorithm>
#include <utility>

#include "pileup/physics/detail/fastest.h"

namespace pileup::ground {

/// An UprightBox from the tree's origin.
struct FittedBox {
  Vec3 middle, half;
  float cos = 1, sin = 0;
  float largest = 0;  ///< The greatest size of an item in it.
};

namespace {

using Items = std::span<TriangleTree::Item>;

/// Halving from this depth on keeps even kMaxTriangles within the tree's greatest depth.
constexpr int kHalvingDepth = 40;
/// Boxes are judged as if this much larger, in metres, since so is what they are searched for.
constexpr float kQuerySize = 0.5F;
/// A long run of items is judged by about this many of them.
constexpr std::size_t kSampleSize = 24;
constexpr float kBeyondAll = 1e30F;

/// More than floats can lose in turning a point that is this far out.
float rounding_at(Vec3 far) {
  return 1e-6F + 5e-7F * (std::abs(far.x) + std::abs(far.y) + std::abs(far.z));
}

/// In proportion to the chance that a search enters a box of this size.
template <class Number>
Number exposure(Number x, Number y, Number z) {
  x += kQuerySize, y += kQuerySize, z += kQuerySize;
  return x * z + (x + z) * y / 4;
}

/// Tries the axes of the box round it, and the edges of one of the items.
FittedBox fit(std::span<const TriangleTree::Item> items, const FittedBox& outer) {
  const auto& [a, b, c] = items[items.size() / 2].corners;
  const Float4 run_x = Float4{0, b.x, c.x, a.x} - Float4{0, a.x, b.x, c.x},
               run_z = Float4{0, b.z, c.z, a.z} - Float4{0, a.z, b.z, c.z};
  const Float4 run = simd::sqrt(run_x * run_x + run_z * run_z + 1e-30F);
  const Float4 cos = run > 1e-6F ? run_x / run : simd::all(outer.cos),
               sin = run > 1e-6F ? run_z / run : simd::all(outer.sin);
  Float4 low_x = simd::all(kBeyondAll), low_z = low_x, high_x = -low_x, high_z = -low_x;
  float low_y = kBeyondAll, high_y = -kBeyondAll, largest = 0;
  for (const auto& [corners, id, size] : items) {
#pragma GCC unroll 3
    for (const Vec3 corner : corners) {
      const Float4 x = cos * corner.x + sin * corner.z, z = cos * corner.z - sin * corner.x;
      low_x = simd::min(low_x, x), high_x = simd::max(high_x, x);
      low_z = simd::min(low_z, z), high_z = simd::max(high_z, z);
      low_y = std::min(low_y, corner.y), high_y = std::max(high_y, corner.y);
    }
    largest = std::max(largest, size);
  }
  const Float4 sizes = exposure(high_x - low_x, simd::all(high_y - low_y), high_z - low_z);
  int best = 0;
  for (int lane = 1; lane < 4; ++lane) best = sizes[lane] < 0.99F * sizes[best] ? lane : best;
  const Vec3 low{low_x[best], low_y, low_z[best]}, high{high_x[best], high_y, high_z[best]};
  const Vec3 middle = (low + high) / 2;
  const float rounding = rounding_at(max(high, -low));
  return {{middle.x * cos[best] - middle.z * sin[best], middle.y,
           middle.x * sin[best] + middle.z * cos[best]},
          (high - low) / 2 + Vec3{rounding, rounding, rounding},
          cos[best],
          sin[best],
          largest};
}

/// Four ways to part the items of a box: at their mean along each of its axes, and by size, since a
/// slab among small triangles would swell every box above it.
class Partitions {
 public:
  Partitions(Items items, const FittedBox& box)
      : items_(items), same_{box.cos, 1, box.cos, 0}, swapped_{box.sin, 0, -box.sin, 0} {
    const float large = std::max({box.half.x, box.half.y, box.half.z});
    // A sample could miss the one slab.
    stride_ = box.largest < large ? items.size() / kSampleSize | 1 : 1;
    sampled_ = (items.size() + stride_ - 1) / stride_;
    Float4 sum{};
    for (std::size_t i = 0; i < items.size(); i += stride_) {
      const Extent own = extent_of(items[i]);
      sum += own.low + own.high;
    }
    cuts_ = sum / static_cast<float>(sampled_);
    cuts_[3] = large;
  }

  /// Moves the first part of the best to the front, and returns its size: 0 if none parts them.
  /// Unlike std::partition, it gives the same order with every standard library.
  std::size_t apply_best() const {
    std::array<std::array<Extent, 2>, 4> parts;
    simd::Mask4 counts{};
    for (std::size_t i = 0; i < items_.size(); i += stride_) {
      const TriangleTree::Item& item = items_[i];
      const Extent own = extent_of(item);
      const simd::Mask4 first = goes_first(own, item.size);
      counts -= first;
#pragma GCC unroll 4
      for (std::size_t way = 0; way < 4; ++way) parts[way][first[way] & 1].add(own.low, own.high);
    }
    int best = -1;
    float least = kBeyondAll;
    for (int way = 0; way < 4; ++way) {
      const auto count = static_cast<std::size_t>(counts[way]);
      if (count == 0 || count == sampled_) continue;
      const float cost = parts[way][1].cost(count) + parts[way][0].cost(sampled_ - count);
      if (cost < least) least = cost, best = way;
    }
    if (best < 0) return 0;
    std::size_t front = 0;
    for (TriangleTree::Item& item : items_) {
      if ((simd::bits(goes_first(extent_of(item), item.size)) >> best & 1) != 0)
        std::swap(item, items_[front++]);
    }
    return front;
  }

 private:
  /// Along the box's axes.
  struct Extent {
    Float4 low = simd::all(kBeyondAll), high = simd::all(-kBeyondAll);

    void add(Float4 from, Float4 to) { low = simd::min(low, from), high = simd::max(high, to); }
    float cost(std::size_t count) const {
      const Float4 size = high - low;
      return exposure(size[0], size[1], size[2]) * static_cast<float>(count);
    }
  };

  Extent extent_of(const TriangleTree::Item& item) const {
    Extent extent;
#pragma GCC unroll 3
    for (const Vec3 corner : item.corners) {
      const Float4 world{corner.x, corner.y, corner.z, 0};
      const Float4 own = world * same_ + simd::shuffled<2, 1, 0, 3>(world) * swapped_;
      extent.add(own, own);
    }
    return extent;
  }
  simd::Mask4 goes_first(const Extent& item, float size) const {
    return item.low + item.high + Float4{0, 0, 0, size} < cuts_;
  }

  Items items_;
  std::size_t stride_, sampled_;
  Float4 same_, swapped_, cuts_;
};

}  // namespace

UprightBox UprightBox::of(const Aabb& box) {
  constexpr auto kFar = static_cast<float>(4 * kWorldLimit);
  const Vec3 low = max({-kFar, -kFar, -kFar}, box.low), high = min({kFar, kFar, kFar}, box.high);
  return {lerp(Position{} + low, Position{} + high, 0.5), (high - low) / 2};
}

UprightBox UprightBox::of(Position origin, const std::array<Vec3, 3>& corners) {
  const FittedBox box = fit(std::array{TriangleTree::Item{corners}}, {});
  return {origin + box.middle, box.half, box.cos, box.sin};
}

TriangleTree::BoxQuery::BoxQuery(const TriangleTree& tree, const UprightBox& box)
    : cos_(simd::all(box.cos)), sin_(simd::all(box.sin)) {
  const Vec3 middle = box.middle - tree.origin_;
  const float rounding = rounding_at(max(middle, -middle) + box.half);
  middle_ = simd::Vec3x4::of(middle, middle, middle, middle);
  const Vec3 half = box.half + Vec3{rounding, rounding, rounding};
  half_ = simd::Vec3x4::of(half, half, half, half);
}

TriangleTree::RayQuery::RayQuery(const TriangleTree& tree, Position from, Vec3 direction)
    : from_(from - tree.origin_), direction_(direction), rounding_(2 * rounding_at(from_)) {}

struct TriangleTree::ItemRun {
  Items items;
  FittedBox box;
  int depth = 0;

  ItemRun part(Items some) const { return {some, fit(some, box), depth + 1}; }
  /// Keeps one part, and returns the other.
  ItemRun split() {
    std::size_t front =
        items.size() > 2 && depth < kHalvingDepth ? Partitions(items, box).apply_best() : 0;
    if (front == 0) front = items.size() / 2;
    const ItemRun back = part(items.subspan(front));
    *this = part(items.first(front));
    return back;
  }
};

TriangleTree::TriangleTree(Position origin, std::span<Item> items) : origin_(origin) {
  if (items.empty()) return;
  for (auto& [corners, id, size] : items) {
    const auto [a, b, c] = corners;
    const Vec3 span = max(max(a, b), c) - min(min(a, b), c);
    size = std::max({span.x, span.y, span.z});
  }
  branches_.reserve(items.size() / 2 + 1);
  add_branch({items, fit(items, {})}, items.data());
}

std::uint32_t TriangleTree::add_branch(const ItemRun& run, const Item* first) {
  std::array<ItemRun, 4> parts{run};
  std::size_t count = 1;
  if (run.items.size() <= parts.size()) {
    for (count = 0; count < run.items.size(); ++count)
      parts[count] = run.part(run.items.subspan(count, 1));
  }
  for (; count < parts.size(); ++count) {
    // A part of three or four fills a branch of its own well.
    const auto need = [](const ItemRun& part) {
      const Vec3 size = part.box.half * 2;
      return part.items.size() > 4    ? exposure(size.x, size.y, size.z)
             : part.items.size() == 2 ? 0.0F
                                      : -1.0F;
    };
    ItemRun& widest = *std::ranges::max_element(std::span(parts).first(count), {}, need);
    if (need(widest) < 0) break;
    parts[count] = fastest([&] { return widest.split(); });
    std::rotate(&widest + 1, &parts[count], &parts[count] + 1);
  }

  const auto index = static_cast<std::uint32_t>(branches_.size());
  branches_.emplace_back();
  Branch branch = Branch::empty();
  for (std::size_t lane = 0; lane < count; ++lane) {
    const auto& [items, box, depth] = parts[lane];
    branch.middle.set(lane, box.middle), branch.half.set(lane, box.half);
    branch.cos[lane] = box.cos, branch.sin[lane] = box.sin;
    branch.children[lane] = items.size() == 1
                                ? kLeaf + static_cast<std::uint32_t>(items.data() - first)
                                : add_branch(parts[lane], first);
  }
  branches_[index] = branch;
  return index;
}

void TriangleTree::use_ids(std::span<const Item> items) {
  for (Branch& branch : branches_) {
    for (std::uint32_t& child : branch.children) {
      if (child >= kLeaf) child = kLeaf + items[child - kLeaf].id;
    }
  }
}

}  // namespace pileup::ground
