#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "pileup/physics/autopilot.h"
#include "pileup/physics/world.h"

namespace pileup::game {

/// Finds room for cars. Its slots are the level's spawns, then rows back along the route, then a
/// lattice over the ground that can be driven to. They are worked out only as they are needed.
class SpawnFinder {
 public:
  SpawnFinder(const Level& level, const RoadMap& map, const World& world);

  /// A free slot: about the nth, for the nth car. Empty if none was found in a bounded search.
  std::optional<Spawn> next_free(std::uint32_t spec, CarId ignored = {});
  /// The first free slot, if it is among the first few dozen; otherwise next_free().
  std::optional<Spawn> front_free(std::uint32_t spec, CarId ignored);
  /// On the route, at or before `along`.
  std::optional<Spawn> free_on_route(float along, std::uint32_t spec, CarId ignored) const;

 private:
  /// Whether it is clear of walls, cars and props.
  bool is_free(const Spawn& spot, std::uint32_t spec, CarId ignored) const;

  /// Each adds a few slots, and returns false when it has no more to give.
  bool extend();
  bool add_row();
  bool add_spare_spawn();
  bool flood();
  bool fill_cell();

  void seed_cells();
  void reach_cell(Position from, int x, int z);
  std::optional<Position> drive_to(Position from, double x, double z) const;
  Spawn slot_at(Position position) const;

  const Level& level_;
  const RoadMap& map_;
  const World& world_;
  std::vector<Spawn> slots_;
  std::size_t spawns_used_ = 0;
  std::size_t cursor_ = 0;
  std::uint64_t cursor_tick_ = 0;
  bool crowded_ = false;  ///< The last search failed, so the next goes on from where it stopped.
  /// What that search was for. With as many cars in the same tick, it would only fail again.
  struct FailedSearch {
    std::uint32_t spec = 0;
    std::size_t cars = 0;
    std::uint64_t tick = 0;
    bool operator==(const FailedSearch&) const = default;
  };
  std::optional<FailedSearch> failed_;

  Vec3 pitch_;  ///< Of slots that are packed tight; the route's rows and the cells are multiples.
  float rows_from_ = 0;  ///< Along the route.
  int rows_ = 0;
  int next_row_ = 0;

  struct LatticeCell {
    Position middle;
    int x = 0, z = 0;
  };
  bool seeded_ = false;
  Position home_;
  std::vector<LatticeCell> cells_;
  std::set<std::array<int, 3>> seen_cells_;
  std::size_t flooded_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace pileup::game
