#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "pileup/physics/ground.h"

namespace pileup::import {

inline constexpr int kNoCell = -1;
/// Past this the grid stops growing, which bounds the time that a level takes to load.
inline constexpr std::size_t kMaxRoadCells = 150'000;

struct RoadCell {
  Position position;
  /// The cells that a car can drive to, toward +X, +Z, -X and -Z.
  std::array<int, 4> next{kNoCell, kNoCell, kNoCell, kNoCell};
  int steps_off_road = 0;
  bool paved = false;    ///< It is road, or a narrow gap in it, such as a painted line.
  bool bridged = false;  ///< It is in a wider gap, which a car must jump or rattle over.
  double clearance = 0;  ///< Metres to the edge of the paving, a wall or a drop.
};

/// The road of a mesh as a square lattice, with a layer for each road that passes over another.
class RoadGrid {
 public:
  /// `road` holds those of the ground's triangles that look like road.
  RoadGrid(const Ground& ground, const Ground& road, double pitch);

  /// Paves the gaps of a few metres that have road at one height on both sides, as at a level
  /// crossing. Returns whether there were any.
  bool bridge_gaps();

  const std::vector<RoadCell>& cells() const { return cells_; }
  double pitch() const { return pitch_; }
  /// The cell at a place and near its height, or kNoCell.
  int cell_at(Position place) const;
  /// Paved cells that touch this one at a side or a corner; the rest of the list is kNoCell.
  std::array<int, 8> paved_neighbours(int cell) const;

 private:
  std::uint64_t key(Position place) const;
  int add_cell(Position place);
  int reach(const std::optional<GroundHit>& hit, int steps_off_road);
  void flood();
  void pave();
  void bridge_from(int cell, std::size_t way);
  void measure_clearances();

  const Ground &ground_, &road_;
  double pitch_;
  std::vector<RoadCell> cells_;
  std::unordered_multimap<std::uint64_t, int> columns_;
  std::vector<int> waiting_;
};

/// The cells round each loop of the paving, longest first. Each keeps away from the edges.
std::vector<std::vector<int>> find_loops(const RoadGrid& grid);

/// The cells from end to end of the longest piece of paving, likewise.
std::vector<int> find_longest_road(const RoadGrid& grid);

}  // namespace pileup::import
