#pragma once

#include "rigid/joints/joint_planner.h"

namespace pileup::rigid {

/// Moving bodies that contacts and joints link, and that nothing outside can move within a tick.
struct Island {
  std::span<const std::uint32_t> bodies;
  std::span<Manifold* const> manifolds;
  std::span<const std::uint32_t> groups;
  std::span<CarWheel* const> wheels;
  bool light = true;    ///< It holds only loose parts and guests.
  bool rested = false;  ///< Set by the solver, as is `broke`.
  bool broke = false;
};

/// The most that any one island has had of each thing, and room for a pile-up from the start.
struct IslandSizes {
  std::size_t bodies = 32, manifolds = 128, joints = 0, cells = 0, wheels = 128;
};

/// Sorts the awake bodies into islands.
class Islands {
 public:
  void build(RigidScene& scene, std::span<Manifold* const> manifolds,
             std::span<CarWheel* const> wheels,
             std::span<const std::array<std::uint32_t, 2>> other_links);
  std::span<Island> all() { return islands_; }
  const IslandSizes& largest() const { return largest_; }

 private:
  void link(const RigidScene& scene, std::uint32_t a, std::uint32_t b);
  void gather_joints(RigidScene& scene);
  void measure(const RigidScene& scene);
  /// Copies `items` into `sorted` by the island of `body_of(item)`, and points `part` at each run.
  template <class Item, class BodyOf>
  void sort_by_island(const RigidScene& scene, std::span<const Item> items, const BodyOf& body_of,
                      std::vector<Item>& sorted, std::span<const Item> Island::*part);

  JointPlanner planner_;
  std::vector<Island> islands_;
  IslandSizes largest_;
  std::vector<std::uint32_t> parents_, numbers_;  ///< By awake slot.
  std::vector<std::uint32_t> starts_;             ///< By island.
  std::vector<std::uint32_t> moving_, gathered_, bodies_, groups_;
  std::vector<Manifold*> manifolds_;
  std::vector<CarWheel*> wheels_;
};

}  // namespace pileup::rigid
