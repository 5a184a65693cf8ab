// A grid of the ground that cars can stand on. It answers a roamer's questions in a few reads,
// where each would take a ray through the tree of triangles.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pileup/physics/ground.h"

namespace pileup::autopilot {

/// What is lower than this is a kerb to climb.
inline constexpr float kKerbHeight = 0.35F;

/// The ground at one place.
struct FloorPoint {
  Position position;
  float slope_squared = 0;  ///< Of the rise over the run, in its steepest direction.
  float grip = 1;
};

/// Each cell has a floor for each storey, and knows whether a wall stands on it.
class FloorMap {
 public:
  /// Covers nothing.
  FloorMap() = default;
  /// Covers as much as its limits allow, nearest to `focus` first: 2 km across, in about 50 MB.
  FloorMap(const Ground& ground, Position focus);

  /// The side of a cell, which is also how far from a wall its mark may reach.
  float pitch() const { return pitch_; }
  /// Whether it knows all that is within a tile's side, 8 m or more, of `place`.
  bool covers(Position place) const;
  /// The highest floor within `reach` above or below `place`, unless a wall stands on it.
  std::optional<FloorPoint> floor_near(Position place, float reach) const;
  /// Whether there is floor, with no wall on it, all the way between two places on the ground.
  bool joins(Position from, Position to) const;

 private:
  friend class TileRaster;
  static constexpr int kTileCells = 16;

  /// In cells from its tile's corner, and metres from `origin_`.
  struct Plane {
    float height = 0, rise_x = 0, rise_z = 0, grip = 1;
    float at(float x, float z) const { return height + rise_x * x + rise_z * z; }
  };
  struct Layer {
    std::uint32_t index : 29;  ///< Of its plane.
    std::uint32_t walled : 1, last : 1;
    std::uint32_t is_list : 1;  ///< It stands for several, and `index` is the first in `layers_`.
  };
  static constexpr Layer kNoLayer{0, 1, 1, 0};
  struct Tile {
    std::uint32_t first_cell = 0;
    bool built = false;
    bool covered = false;  ///< It and its neighbours are built.
    bool uniform = true;   ///< One cell stands for all, as on a large, bare face.
  };

  /// `at` is in cells along x and z, and metres along y.
  const Plane* plane_near(Vec3 at, float reach, float& height) const;
  /// Whether all the tiles round two such places are one level floor at their height.
  bool is_bare_between(Vec3 from, Vec3 to) const;
  Vec3 on_grid(Position place) const;
  void mark_covered();

  Position origin_;
  float pitch_ = 1, per_metre_ = 1;
  int columns_ = 0, rows_ = 0;  ///< Of tiles.
  std::vector<Tile> tiles_;
  std::vector<Layer> cells_{kNoLayer};  ///< The first is that of tiles which are not built.
  std::vector<Layer> layers_;           ///< Of cells with several, from the top down.
  std::vector<Plane> planes_{1};        ///< The first is that of kNoLayer.
};

}  // namespace pileup::autopilot
