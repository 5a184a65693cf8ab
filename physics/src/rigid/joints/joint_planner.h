#pragma once

#include "pileup/physics/joints.h"
#include "rigid/scene.h"

namespace pileup::rigid {

/// Puts joints into groups. Taken from the tips inward, the joints of a tree factor in linear
/// time, and those of a ladder or a ring nearly so. A net or a wall is taken in order of minimum
/// degree. One that is too dear even so is split into groups that the solver iterates over.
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
  void split(RigidScene& scene, std::span<const std::uint32_t> joints);
  /// False if the group would cost too much.
  bool group(RigidScene& scene, std::span<const std::uint32_t> joints, bool dense);
  void order_by_degree(const RigidScene& scene);
  bool plan(const RigidScene& scene, JointGroup& group);
  bool find_couplings(JointGroup& group) const;
  bool find_cells(JointGroup& group, std::size_t blocks);

  std::vector<std::uint32_t> linked_, ordered_, degrees_;
  std::vector<std::uint64_t> neighbours_;  ///< A row of bits for each linked joint.
  std::vector<Hold> holds_;
  std::vector<std::vector<std::uint16_t>> below_;  ///< The rows of each column's cells.
};

}  // namespace pileup::rigid
