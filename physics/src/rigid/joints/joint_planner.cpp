#include "rigid/joints/joint_planner.h"

#include <algorithm>
#include <tuple>

namespace pileup::rigid {
namespace {

// With these, every cell of a group has a 16-bit index.
constexpr std::size_t kMaxGroupJoints = 1000;
constexpr std::size_t kMaxColumnCells = 24;
/// The most 3 x 3 products that factoring may take for each block.
constexpr std::size_t kMaxWorkPerBlock = 64;
/// Marks a joint that the search has reached.
constexpr std::uint32_t kFound = kNone - 1;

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
  group(scene, linked_);
}

void JointPlanner::find_linked(RigidScene& scene, std::uint32_t joint) {
  linked_.assign(1, joint);
  scene.joints[joint].group = kFound;
  for (std::size_t next = 0; next < linked_.size(); ++next) {
    for (const std::uint32_t body : scene.joints[linked_[next]].bodies) {
      if (!scene.bodies[body].moves()) continue;
      scene.for_each_joint(body, [&](std::uint32_t other, std::uint32_t) {
        if (std::exchange(scene.joints[other].group, kFound) != kFound) linked_.push_back(other);
      });
    }
  }
  for (const std::uint32_t found : linked_) scene.joints[found].group = kNone;
}

void JointPlanner::group(RigidScene& scene, std::span<const std::uint32_t> joints) {
  const std::uint32_t index = scene.groups.take();
  scene.groups[index].joints.assign(joints.begin(), joints.end());
  scene.groups[index].gathered = 0;
  if (joints.size() <= kMaxGroupJoints && plan(scene, scene.groups[index])) {
    for (const std::uint32_t joint : joints) scene.joints[joint].group = index;
    return;
  }
  scene.groups.release(index);
  group(scene, joints.first(joints.size() / 2));
  group(scene, joints.subspan(joints.size() / 2));
}

bool JointPlanner::plan(const RigidScene& scene, JointGroup& group) {
  holds_.clear();
  std::uint16_t blocks = 0;
  for (const std::uint32_t index : group.joints) {
    const JointRecord& joint = scene.joints[index];
    for (std::uint32_t i = 0; i < model_of(joint.def.type)->blocks(); ++i, ++blocks) {
      for (std::uint8_t side = 0; side < 2; ++side) {
        const std::uint32_t body = joint.bodies[side];
        if (scene.bodies[body].moves()) holds_.push_back({body, blocks, side});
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
      for (std::size_t lower = upper; lower < end; ++lower) {
        group.updates.push_back(cell_at(group, group.rows[lower], group.rows[upper]));
      }
    }
  }
  return group.updates.size() <= kMaxWorkPerBlock * blocks;
}

bool JointPlanner::find_couplings(JointGroup& group) const {
  group.couplings.clear();
  for (std::size_t i = 0; i < holds_.size(); ++i) {
    for (std::size_t j = i + 1; j < holds_.size() && holds_[j].body == holds_[i].body; ++j) {
      if (j - i > kMaxColumnCells) return false;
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

  group.columns.clear();
  group.rows.clear();
  for (std::size_t i = 0; i < blocks; ++i) group.rows.push_back(static_cast<std::uint16_t>(i));
  for (std::size_t column = 0; column < blocks; ++column) {
    std::vector<std::uint16_t>& rows = below_[column];
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    if (rows.size() > kMaxColumnCells) return false;
    group.columns.push_back(static_cast<std::uint16_t>(group.rows.size()));
    group.rows.insert(group.rows.end(), rows.begin(), rows.end());
    // Eliminating a block couples all that it was coupled to.
    if (!rows.empty()) below_[rows[0]].insert(below_[rows[0]].end(), rows.begin() + 1, rows.end());
  }
  group.columns.push_back(static_cast<std::uint16_t>(group.rows.size()));
  return true;
}

}  // namespace pileup::rigid
