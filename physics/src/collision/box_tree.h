#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "pileup/physics/math.h"

namespace pileup::rigid {

inline constexpr std::uint32_t kNone = 0xFFFFFFFF;

/// An axis-aligned box in the world, in floats. It errs on the large side far from the origin.
struct Box {
  Vec3 low, high;

  /// Holds all from `origin + from` to `origin + to`.
  static Box around(Position origin, Vec3 from, Vec3 to) {
    const Vec3 middle = origin - Position{};
    const Vec3 rounding = max(middle, -middle) * 2.4e-7F;
    return {middle + (from - rounding), middle + (to + rounding)};
  }
  static Box around(Position centre, float radius) {
    return around(centre, {-radius, -radius, -radius}, {radius, radius, radius});
  }
  Bounds bounds() const { return {Position{} + low, Position{} + high}; }

  bool touches(const Box& other) const {
    return (low.x <= other.high.x) & (low.y <= other.high.y) & (low.z <= other.high.z) &
           (other.low.x <= high.x) & (other.low.y <= high.y) & (other.low.z <= high.z);
  }
  bool holds(const Box& other) const {
    return (low.x <= other.low.x) & (low.y <= other.low.y) & (low.z <= other.low.z) &
           (other.high.x <= high.x) & (other.high.y <= high.y) & (other.high.z <= high.z);
  }
  Box joined(const Box& other) const { return {min(low, other.low), max(high, other.high)}; }
  Box grown(float by) const { return {low - Vec3{by, by, by}, high + Vec3{by, by, by}}; }
  /// Holds the box all the way along `motion`.
  Box swept(Vec3 motion) const { return {low + min(motion, {}), high + max(motion, {})}; }
  float half_area() const {
    const Vec3 size = high - low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
  }
};

/// A bounding-volume tree of boxes that come, move and go. What stays still costs nothing.
class BoxTree {
 public:
  /// Returns the leaf that holds `item`.
  std::uint32_t add(const Box& box, std::uint32_t item);
  void remove(std::uint32_t leaf);
  void move(std::uint32_t leaf, const Box& box);

  bool empty() const { return root_ == kNone; }
  const Box& box(std::uint32_t leaf) const { return nodes_[leaf].box; }
  /// Holds every leaf. The tree is not empty.
  const Box& whole() const { return nodes_[root_].box; }

  /// Calls `visit(item)` for each leaf whose box, like all those above it, passes `test(box)`.
  template <class Test, class Visit>
  void search(const Test& test, const Visit& visit) const {
    if (empty() || !test(whole())) return;
    std::array<std::uint32_t, kMaxHeight + 1> pending;
    std::size_t count = 0;
    pending[count++] = root_;
    while (count != 0) {
      const Node& node = nodes_[pending[--count]];
      if (node.height == 0) {
        visit(node.children[0]);
        continue;
      }
      for (const std::uint32_t child : node.children) {
        pending[count] = child;
        count += test(nodes_[child].box) ? 1 : 0;
      }
    }
  }
  template <class Visit>
  void overlap(const Box& box, const Visit& visit) const {
    search([&](const Box& other) { return box.touches(other); }, visit);
  }

 private:
  /// Far more than the balance that refit() keeps can reach.
  static constexpr std::size_t kMaxHeight = 255;

  struct Node {
    Box box;
    std::array<std::uint32_t, 2> children{};  ///< A leaf's first is its item.
    std::uint32_t parent = kNone;             ///< Or the next free node.
    std::uint16_t height = 0;
    std::uint16_t moves = 0;
  };

  std::uint32_t take_node();
  void free_node(std::uint32_t node);
  void attach(std::uint32_t leaf);
  void detach(std::uint32_t leaf);
  std::uint32_t best_sibling(const Box& box) const;
  void replace_child(std::uint32_t parent, std::uint32_t child, std::uint32_t by);
  void fit(std::uint32_t node);
  void improve(std::uint32_t node);
  void refit(std::uint32_t node);

  std::vector<Node> nodes_;
  std::uint32_t root_ = kNone;
  std::uint32_t free_ = kNone;
};

}  // namespace pileup::rigid
