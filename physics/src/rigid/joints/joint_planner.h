#pragma once

#include "rigid/scene.h"

namespace pileup::rigid {

/// Puts joints into groups. Taken from the tips inward, the joints of a tree factor in linear
/// time, and those of a ladder or a ring nearly so. A mesh that would cost much more is split
/// into groups that the solver iterates over.
class JointPlanner {
 public:
  /// Groups `joint` and all that moving bodies link to it, none of which has a group.
  void group_from(RigidScene& scene, std::uint32_t joint);

 private:
  /// A block's hold on a moving body.
  struct Hold {
    std::uint32_t body = 0;
    std::uint16_t block = 0;
    std::uint8_t side = 0;
    auto operator<=>(const Hold&) const = default;
  };

  void find_linked(RigidScene& scene, std::uint32_t joint);
  void group(RigidScene& scene, std::span<const std::uint32_t> joints);
  /// False if the group would cost too much.
  bool plan(const RigidScene& scene, JointGroup& group);
  bool find_couplings(JointGroup& group) const;
  bool find_cells(JointGroup& group, std::size_t blocks);

  std::vector<std::uint32_t> linked_;
  std::vector<Hold> holds_;
  std::vector<std::vector<std::uint16_t>> below_;  ///< The rows of each column's cells.
};

}  // namespace pileup::rigid
