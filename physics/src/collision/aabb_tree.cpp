#include "collision/aabb_tree.h"

#include <algorithm>

namespace pileup::collision {
namespace {

/// A leaf that creeps along only stretches its ancestors, and finds a new place this seldom.
constexpr unsigned kMovesInPlace = 16;
/// Siblings may differ in height by this much before balance matters more than area.
constexpr int kMaxLean = 6;

}  // namespace

std::uint32_t AabbTree::add(const Aabb& box, std::uint32_t item, Kinds kind) {
  const std::uint32_t leaf = take_node();
  // Leaves that move together take turns to find new places.
  nodes_[leaf] = {
      .box = box, .children = {item}, .moves = static_cast<std::uint8_t>(item), .kinds = kind};
  attach(leaf);
  return leaf;
}

void AabbTree::remove(std::uint32_t leaf) {
  detach(leaf);
  free_node(leaf);
}

void AabbTree::move(std::uint32_t leaf, const Aabb& box) {
  TreeNode& node = nodes_[leaf];
  const bool jumped = !node.box.touches(box);
  node.box = box;
  if (++node.moves % kMovesInPlace == 0 || jumped) {
    detach(leaf);
    attach(leaf);
    return;
  }
  for (std::uint32_t above = node.parent; above != kNone && !nodes_[above].box.holds(box);
       above = nodes_[above].parent) {
    fit(above);
  }
}

std::uint32_t AabbTree::take_node() {
  if (free_ == kNone) {
    nodes_.emplace_back();
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }
  const std::uint32_t node = free_;
  free_ = nodes_[node].parent;
  return node;
}

void AabbTree::free_node(std::uint32_t node) {
  nodes_[node].parent = free_;
  free_ = node;
}

void AabbTree::attach(std::uint32_t leaf) {
  if (empty()) {
    replace_child(kNone, kNone, leaf);
    return;
  }
  const std::uint32_t sibling = best_sibling(nodes_[leaf].box), fork = take_node();
  replace_child(nodes_[sibling].parent, sibling, fork);
  nodes_[fork].children = {sibling, leaf};
  nodes_[sibling].parent = nodes_[leaf].parent = fork;
  refit(fork);
}

void AabbTree::detach(std::uint32_t leaf) {
  const std::uint32_t fork = nodes_[leaf].parent;
  if (fork == kNone) {
    root_ = kNone;
    return;
  }
  const TreeNode& node = nodes_[fork];
  const std::uint32_t above = node.parent;
  replace_child(above, fork, node.children[node.children[0] == leaf ? 1 : 0]);
  free_node(fork);
  refit(above);
}

std::uint32_t AabbTree::best_sibling(const Aabb& box) const {
  std::uint32_t at = root_;
  while (nodes_[at].height != 0) {
    const TreeNode& node = nodes_[at];
    // The area that going down each side adds, at the least.
    std::array<float, 2> costs{};
    for (std::size_t side = 0; side < 2; ++side) {
      const TreeNode& child = nodes_[node.children[side]];
      costs[side] =
          child.box.joined(box).half_area() - (child.height != 0 ? child.box.half_area() : 0);
    }
    if (node.height <= kMaxLean && node.box.half_area() < std::min(costs[0], costs[1])) break;
    at = node.children[costs[1] < costs[0] ? 1 : 0];
  }
  return at;
}

void AabbTree::replace_child(std::uint32_t parent, std::uint32_t child, std::uint32_t by) {
  nodes_[by].parent = parent;
  if (parent == kNone) {
    root_ = by;
  } else {
    nodes_[parent].children[nodes_[parent].children[0] == child ? 0 : 1] = by;
  }
}

void AabbTree::fit(std::uint32_t node) {
  const TreeNode &left = nodes_[nodes_[node].children[0]],
                 &right = nodes_[nodes_[node].children[1]];
  nodes_[node].box = left.box.joined(right.box);
  nodes_[node].kinds = left.kinds | right.kinds;
  nodes_[node].height = static_cast<std::uint16_t>(1 + std::max(left.height, right.height));
}

/// Swaps a child with one of its sibling's children, if that mends the balance or saves area.
void AabbTree::improve(std::uint32_t node) {
  float best_saving = 0;
  std::uint32_t lowered = kNone, raised = kNone;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::uint32_t uncle = nodes_[node].children[side];
    const TreeNode& fork = nodes_[nodes_[node].children[1 - side]];
    if (fork.height == 0) continue;
    const auto [left, right] = fork.children;
    if (fork.height > nodes_[uncle].height + kMaxLean) {
      lowered = uncle;
      raised = nodes_[left].height > nodes_[right].height ? left : right;
      break;
    }
    for (const auto& [goes, stays] : {std::pair{left, right}, std::pair{right, left}}) {
      if (nodes_[uncle].height >= nodes_[goes].height + kMaxLean) continue;
      const float saving =
          fork.box.half_area() - nodes_[uncle].box.joined(nodes_[stays].box).half_area();
      if (saving > best_saving) best_saving = saving, lowered = uncle, raised = goes;
    }
  }
  if (lowered == kNone) return;
  const std::uint32_t fork = nodes_[raised].parent;
  replace_child(node, lowered, raised);
  replace_child(fork, raised, lowered);
  fit(fork);
}

void AabbTree::refit(std::uint32_t node) {
  for (; node != kNone; node = nodes_[node].parent) {
    improve(node);
    fit(node);
  }
}

}  // namespace pileup::collision
