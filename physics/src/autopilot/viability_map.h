// Where a car can drive on for ever without backing up. A roamer looks only 30 m ahead, and would
// otherwise find each dead end by driving into it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "autopilot/floor_map.h"
#include "pileup/physics/car.h"

namespace pileup::autopilot {

/// The viability kernel of a lattice of places 1 m apart and 16 headings, for a car that turns in
/// about 6 m.
class ViabilityMap {
 public:
  /// Knows nothing.
  ViabilityMap() = default;
  /// Covers up to 0.25 km^2 of the ground that is joined to the spawns.
  ViabilityMap(const FloorMap& floors, const Bounds& ground, std::span<const Spawn> spawns);

  /// `place` is on the ground, and `direction` is level. True where the map does not reach.
  bool leads_on(Position place, Vec3 direction) const;
  /// Whether a way on is known to start there, in any direction.
  bool has_way_on(Position place) const;

 private:
  static constexpr std::uint32_t kNone = 0;

  struct Node {
    float height = 0;
    std::uint32_t below = kNone;  ///< The next in its column.
    std::int16_t x = 0, z = 0;
    std::uint16_t headings = 0;  ///< A bit for each that is viable.
    bool steep = false;
    bool frontier = false;  ///< What lies beyond it is not known.
  };

  /// A copy of a column's first node, which spares most questions a second read.
  struct ColumnTop {
    float height = -1e30F;
    std::uint16_t headings = 0;
    bool more = false;  ///< There are other nodes below it.
  };

  /// Empty if the map has no node there.
  std::optional<std::uint16_t> headings_at(Vec3 at) const;
  bool inside(int x, int z) const { return x >= 0 && z >= 0 && x < columns_ && z < rows_; }
  std::uint32_t find(int x, int z, float height, float reach) const;
  std::uint32_t neighbour(const Node& node, int dx, int dz) const;
  void add(const FloorMap& floors, int x, int z, float height);
  void flood(const FloorMap& floors);
  bool has_room(const Node& node) const;
  /// A bit for each heading whose move ends on a node.
  std::uint16_t moves_from(const Node& node) const;
  void prune();

  Position origin_;
  int columns_ = 0, rows_ = 0;
  bool whole_ = false;  ///< Whether the flood came to its end.
  std::vector<std::uint32_t> tops_;
  std::vector<ColumnTop> top_copies_;
  std::vector<Node> nodes_{1};  ///< The first stands for none.
};

}  // namespace pileup::autopilot
