#include "rigid/joints/joint_planner.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace pileup::rigid {
namespace {

/// The most cells in a column of the factor, for a cheap group and for a dense one.
constexpr std::size_t kMaxColumnCells = 24, kMaxDenseColumnCells = 200;
/// The most 3 x 3 products that factoring may take: for each block of a cheap group, and in all for
/// a dense one.
constexpr std::size_t kMaxWorkPerBlock = 64, kMaxDenseWork = 2'000'000;

/// Marks a joint that the search has reached.
constexpr std::uint32_t kFound = kNone - 1;

std::size_t longest_column(const JointGroup& group) {
  return group.dense ? kMaxDenseColumnCells : kMaxColumnCells;
}

std::uint16_t cell_at(const JointGroup& group, std::uint16_t row, std::uint16_t column) {
  if (row == column) return row;
  std::uint16_t cell = group.columns[column];
  while (group.rows[cell] != row) ++cell;
  return cell;
}

}  // namespace

void JointPlanner::group_from(RigidScene& scene, std::uint32_t joint) {
  // From one tip, the search ends at the farthest other. A second runs the whole length, and its
  // middle is the root: two short runs of dependent arithmetic overlap, where one long one cannot.
  find_linked(scene, joint);
  find_linked(scene, linked_.back());
  find_linked(scene, linked_[linked_.size() / 2]);
  std::ranges::reverse(linked_);
  if (group(scene, linked_, false)) return;
  if (linked_.size() <= kMaxLinkedJoints) {
    order_by_degree(scene);
    if (group(scene, ordered_, true)) return;
  }
  split(scene, linked_);
}

/// Takes the joint with the fewest neighbours, makes those neighbours of each other, and repeats.
void JointPlanner::order_by_degree(const RigidScene& scene) {
  const std::size_t count = linked_.size(), words = (count + 63) / 64;
  const auto row = [&](std::size_t joint) {
    return std::span(neighbours_).subspan(joint * words, words);
  };
  const auto bit = [](std::size_t joint) { return std::uint64_t{1} << joint % 64; };
  const auto count_neighbours = [&](std::size_t joint) {
    degrees_[joint] = 0;
    for (const std::uint64_t word : row(joint))
      degrees_[joint] += static_cast<std::uint32_t>(std::popcount(word));
  };
  holds_.clear();
  for (std::uint16_t i = 0; i < count; ++i) {
    for (const std::uint32_t body : scene.joints[linked_[i]].bodies) {
      if (scene.bodies[body].is_dynamic()) holds_.push_back({body, i});
    }
  }
  std::sort(holds_.begin(), holds_.end());
  neighbours_.assign(count * words, 0);
  for (std::size_t first = 0, i = 0; i < holds_.size(); ++i) {
    if (holds_[i].body != holds_[first].body) first = i;
    for (std::size_t j = first; j < holds_.size() && holds_[j].body == holds_[i].body; ++j)
      row(holds_[i].block)[holds_[j].block / 64U] |= bit(holds_[j].block);
  }
  degrees_.resize(count);
  for (std::size_t i = 0; i < count; ++i) count_neighbours(i);

  ordered_.clear();
  while (ordered_.size() < count) {
    const auto taken =
        static_cast<std::size_t>(std::ranges::min_element(degrees_) - degrees_.begin());
    ordered_.push_back(linked_[taken]);
    degrees_[taken] = kNone;
    row(taken)[taken / 64] &= ~bit(taken);
    for (std::size_t word = 0; word < words; ++word) {
      for (std::uint64_t left = row(taken)[word]; left != 0; left &= left - 1) {
        const std::size_t other = 64 * word + static_cast<std::size_t>(std::countr_zero(left));
        for (std::size_t i = 0; i < words; ++i) row(other)[i] |= row(taken)[i];
        row(other)[taken / 64] &= ~bit(taken);
        count_neighbours(other);
      }
    }
  }
}

void JointPlanner::find_linked(RigidScene& scene, std::uint32_t joint) {
  linked_.assign(1, joint);
  scene.joints[joint].group = kFound;
  for (std::size_t next = 0; next < linked_.size(); ++next) {
    for (const std::uint32_t body : scene.joints[linked_[next]].bodies) {
      if (!scene.bodies[body].is_dynamic()) continue;
      scene.for_each_joint(body, [&](std::uint32_t other, std::uint32_t) {
        if (std::exchange(scene.joints[other].group, kFound) != kFound) linked_.push_back(other);
      });
    }
  }
  for (const std::uint32_t found : linked_) scene.joints[found].group = kNone;
}

void JointPlanner::split(RigidScene& scene, std::span<const std::uint32_t> joints) {
  for (const auto half : {joints.first(joints.size() / 2), joints.subspan(joints.size() / 2)}) {
    if (!group(scene, half, false)) split(scene, half);
  }
}

bool JointPlanner::group(RigidScene& scene, std::span<const std::uint32_t> joints, bool dense) {
  if (joints.size() > kMaxLinkedJoints) return false;
  const std::uint32_t index = scene.groups.take();
  JointGroup& made = scene.groups[index];
  made.joints.assign(joints.begin(), joints.end());
  made.gathered = 0;
  made.dense = dense;
  made.split = joints.size() < linked_.size();
  if (!plan(scene, made)) {
    scene.groups.release(index);
    return false;
  }
  for (const std::uint32_t joint : joints) scene.joints[joint].group = index;
  return true;
}

bool JointPlanner::plan(const RigidScene& scene, JointGroup& group) {
  holds_.clear();
  std::uint16_t blocks = 0;
  for (const std::uint32_t index : group.joints) {
    const JointRecord& joint = scene.joints[index];
    for (std::uint32_t i = 0; i < model_of(joint.def.type)->blocks(); ++i, ++blocks) {
      for (std::uint8_t side = 0; side < 2; ++side) {
        const std::uint32_t body = joint.bodies[side];
        if (scene.bodies[body].is_dynamic()) holds_.push_back({body, blocks, side});
      }
    }
  }
  std::sort(holds_.begin(), holds_.end());
  if (!find_couplings(group) || !find_cells(group, blocks)) return false;

  for (JointGroup::Coupling& coupling : group.couplings) {
    coupling.cell = cell_at(group, coupling.row, coupling.column);
  }
  group.updates.clear();
  for (std::size_t column = 0; column < blocks; ++column) {
    const std::size_t end = group.columns[column + 1];
    for (std::size_t upper = group.columns[column]; upper < end; ++upper) {
      // The rows of both columns rise.
      group.updates.push_back(group.rows[upper]);
      std::uint16_t cell = group.columns[group.rows[upper]];
      for (std::size_t lower = upper + 1; lower < end; ++lower) {
        while (group.rows[cell] != group.rows[lower]) ++cell;
        group.updates.push_back(cell);
      }
    }
  }
  return true;
}

bool JointPlanner::find_couplings(JointGroup& group) const {
  group.couplings.clear();
  for (std::size_t i = 0; i < holds_.size(); ++i) {
    for (std::size_t j = i + 1; j < holds_.size() && holds_[j].body == holds_[i].body; ++j) {
      if (j - i > longest_column(group)) return false;
      group.couplings.push_back(
          {0, holds_[j].block, holds_[i].block, holds_[j].side, holds_[i].side});
    }
  }
  return true;
}

bool JointPlanner::find_cells(JointGroup& group, std::size_t blocks) {
  if (below_.size() < blocks) below_.resize(blocks);
  for (std::size_t column = 0; column < blocks; ++column) below_[column].clear();
  for (const auto& coupling : group.couplings) below_[coupling.column].push_back(coupling.row);

  std::size_t work = 0;
  group.columns.clear();
  group.rows.clear();
  for (std::size_t i = 0; i < blocks; ++i) group.rows.push_back(static_cast<std::uint16_t>(i));
  for (std::size_t column = 0; column < blocks; ++column) {
    std::vector<std::uint16_t>& rows = below_[column];
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    work += rows.size() * (rows.size() + 1) / 2;
    // Every cell must have a 16-bit index.
    if (rows.size() > longest_column(group) || group.rows.size() + rows.size() > UINT16_MAX ||
        work > (group.dense ? kMaxDenseWork : kMaxWorkPerBlock * blocks))
      return false;
    group.columns.push_back(static_cast<std::uint16_t>(group.rows.size()));
    group.rows.insert(group.rows.end(), rows.begin(), rows.end());
    // Eliminating a block couples all that it was coupled to.
    if (!rows.empty()) below_[rows[0]].insert(below_[rows[0]].end(), rows.begin() + 1, rows.end());
  }
  group.columns.push_back(static_cast<std::uint16_t>(group.rows.size()));
  return true;
}

}  // namespace pileup::rigid
