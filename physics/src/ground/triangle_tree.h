#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "collision/aabb.h"
#include "large_vector.h"
#include "simd.h"

namespace pileup::ground {

using collision::Aabb;
using simd::Float4;

/// A box that is turned about the vertical.
struct UprightBox {
  Position middle;
  Vec3 half;
  float cos = 1, sin = 0;  ///< Its own x axis is (cos, 0, sin), and its z axis (-sin, 0, cos).

  Vec3 to_own(Vec3 v) const { return {v.x * cos + v.z * sin, v.y, v.z * cos - v.x * sin}; }
  static UprightBox of(const Aabb& box);
  /// A small one round a triangle whose corners are from `origin`.
  static UprightBox of(Position origin, const std::array<Vec3, 3>& corners);
};

/// A bounding volume hierarchy that never changes. Its boxes are turned to fit, so that long thin
/// triangles cost the same whichever way they run, and a branch's four are tested at once.
class TriangleTree {
 public:
  struct Item {
    std::array<Vec3, 3> corners;  ///< From the tree's origin.
    std::uint32_t id = 0;
    float size = 0;  ///< The longest side of its box; set by the tree.
  };

  /// Four UprightBoxes, from the tree's origin.
  struct Branch {
    simd::Vec3x4 middle, half;
    Float4 cos, sin;
    std::array<std::uint32_t, 4> children;

    static Branch empty() {
      Branch branch{};
      branch.half.y = simd::all(-1e30F);
      return branch;
    }
  };

  /// An UprightBox, ready to be tested against branches.
  class BoxQuery {
   public:
    BoxQuery(const TriangleTree& tree, const UprightBox& box);
    /// A bit for each of the branch's boxes that it may touch.
    unsigned operator()(const Branch& branch) const {
      const Float4 x = branch.middle.x - middle_.x, z = branch.middle.z - middle_.z;
      const Float4 cos = simd::abs(branch.cos * cos_ + branch.sin * sin_),
                   sin = simd::abs(branch.sin * cos_ - branch.cos * sin_);
      return simd::bits((simd::abs(branch.middle.y - middle_.y) <= branch.half.y + half_.y) &
                        (simd::abs(x * branch.cos + z * branch.sin) <=
                         branch.half.x + (half_.x * cos + half_.z * sin)) &
                        (simd::abs(z * branch.cos - x * branch.sin) <=
                         branch.half.z + (half_.x * sin + half_.z * cos)));
    }

   private:
    simd::Vec3x4 middle_, half_;
    Float4 cos_, sin_;
  };

  /// Likewise a ray.
  class RayQuery {
   public:
    RayQuery(const TriangleTree& tree, Position from, Vec3 direction);
    /// A bit for each of the branch's boxes that it may meet within `limit`.
    unsigned operator()(const Branch& branch, float limit) const {
      Float4 enter{}, leave = simd::all(limit);
      const auto clip = [&](Float4 middle, Float4 half, Float4 rate) {
        const Float4 per_metre = 1 / (simd::abs(rate) > 1e-20F ? rate : simd::all(1e-20F));
        const Float4 at = middle * per_metre, reach = (half + rounding_) * simd::abs(per_metre);
        enter = simd::max(enter, at - reach), leave = simd::min(leave, at + reach);
      };
      const simd::Vec3x4 to = branch.middle - from_;
      clip(to.y, branch.half.y, simd::all(direction_.y));
      clip(to.x * branch.cos + to.z * branch.sin, branch.half.x,
           branch.cos * direction_.x + branch.sin * direction_.z);
      clip(to.z * branch.cos - to.x * branch.sin, branch.half.z,
           branch.cos * direction_.z - branch.sin * direction_.x);
      return simd::bits((enter <= leave) & (branch.half.y >= 0));
    }

   private:
    Vec3 from_, direction_;
    float rounding_;
  };

  TriangleTree() = default;
  /// Sorts `items` so that those near each other in space are near each other there. Searches then
  /// give places in that order.
  TriangleTree(Position origin, std::span<Item> items);
  /// Has searches give the ids of the sorted items instead.
  void use_ids(std::span<const Item> items);

  Position origin() const { return origin_; }

  /// Calls `visit(triangle)`, in their order, for each whose box, like all boxes round it, has its
  /// bit set by `enter(branch)`. Stops, and returns true, when `visit` does.
  template <class Enter, class Visit>
  bool search(const Enter& enter, const Visit& visit) const {
    return search_leaves(enter,
                         [&](std::uint32_t id, const Branch&, std::size_t) { return visit(id); });
  }
  /// The same with `visit(triangle, branch, lane)`, which tells where its box is.
  template <class Enter, class Visit>
  bool search_leaves(const Enter& enter, const Visit& visit) const {
    if (branches_.empty()) return false;
    struct Pending {
      const Branch* branch;
      unsigned lanes;
    };
    std::array<Pending, kMaxDepth> stack;
    std::size_t size = 0;
    Pending at{branches_.data(), enter(branches_[0])};
    while (at.lanes != 0 || size > 0) {
      if (at.lanes == 0) at = stack[--size];
      const auto lane = static_cast<std::size_t>(std::countr_zero(at.lanes)) % 4;
      const std::uint32_t child = at.branch->children[lane];
      at.lanes &= at.lanes - 1;
      if (child >= kLeaf) {
        if (visit(child - kLeaf, *at.branch, lane)) return true;
        continue;
      }
      stack[size] = at;
      size += at.lanes != 0 ? 1 : 0;
      at = {&branches_[child], enter(branches_[child])};
    }
    return false;
  }

  /// Visits every triangle that touches the box, and some that are near it.
  template <class Visit>
  bool overlap(const UprightBox& box, const Visit& visit) const {
    return search(BoxQuery(*this, box), visit);
  }
  template <class Visit>
  bool overlap(const Aabb& box, const Visit& visit) const {
    return overlap(UprightBox::of(box), visit);
  }

 private:
  static constexpr int kMaxDepth = 64;
  /// Added to a child that is a triangle.
  static constexpr std::uint32_t kLeaf = 0x80000000;

  struct ItemRun;
  std::uint32_t add_branch(const ItemRun& run, const Item* first);

  Position origin_;
  LargeVector<Branch> branches_;
};

}  // namespace pileup::ground
