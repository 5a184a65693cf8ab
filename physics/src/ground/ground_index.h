// The ground in two parts. Gentle, single-layered floor is walked from triangle to triangle by each
// wheel. The rest are obstacles, in a tree of their own, which a car searches only when near one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ground/triangle_tree.h"
#include "large_vector.h"
#include "pileup/physics/ground.h"

namespace pileup {
namespace ground {

inline constexpr std::uint32_t kNoTriangle = 0xFFFFFFFF;
/// Floor with other floor less than this far above or below it, in metres, is an obstacle.
inline constexpr float kHeadroom = 5;

/// a x + b z + c
struct Linear {
  float a = 0, b = 0, c = 0;
  float at(float x, float z) const { return a * x + b * z + c; }
};

/// A triangle seen from above, in one cache line.
struct alignas(64) Floor {
  Vec3 origin;  ///< Whole metres, so that differences from it are exact. All below is from here.
  Linear height;
  Linear u, v;      ///< The weights of corners 1 and 2.
  float grip = -1;  ///< Negative if it is too steep to walk; then only `next` is set.
  /// Across the edge from each corner to the following one.
  std::array<std::uint32_t, 3> next{kNoTriangle, kNoTriangle, kNoTriangle};
};

/// A spot has left its triangle when a corner's weight falls below minus this.
inline constexpr float kEdgeTolerance = 2e-5F;

/// The edge that a spot with these corner weights is farthest beyond.
inline int edge_to_cross(float u, float v) {
  const float w = 1 - u - v;
  const int of_first_two = w < v ? 1 : 0;
  return u < std::min(v, w) ? 2 : of_first_two;
}

/// Why a car that only walks the floor could miss a triangle. Any but the first is an obstacle.
enum class Hazard : std::uint8_t {
  kNone,
  kCrest,    ///< It may reach the hull between the wheels.
  kOverlap,  ///< Or lie over the floor that a wheel walks.
  kRough,    ///< It is too steep or too small to walk.
};

struct FloorSpot {
  std::uint32_t triangle = kNoTriangle;
  float height = 0;  ///< Above it.
};

struct GroundFace {
  std::array<std::uint32_t, 3> corners{};
  std::uint32_t material = 0;
  Vec3 normal;
  bool operator==(const GroundFace&) const = default;
};

}  // namespace ground

using collision::Aabb;

class GroundIndex {
 public:
  explicit GroundIndex(const Mesh& mesh);
  static const GroundIndex& of(const Ground& ground) { return *ground.index_; }

  std::array<Vec3, 3> corners(std::uint32_t id, Position origin) const {
    const auto& [a, b, c] = faces[id].corners;
    return {vertices[a] - origin, vertices[b] - origin, vertices[c] - origin};
  }
  /// Goes from a triangle to the one under a spot, unless the floor ends first. `spot_from(floor)`
  /// gives the spot from that floor's origin.
  template <class SpotFrom>
  std::optional<ground::FloorSpot> walk(std::uint32_t triangle, const SpotFrom& spot_from) const {
    constexpr int kLongestWalk = 64;
    for (int steps = 0; steps < kLongestWalk && triangle != ground::kNoTriangle; ++steps) {
      const ground::Floor& floor = floors[triangle];
      if (floor.grip < 0) break;
      const Vec3 spot = spot_from(floor);
      const float u = floor.u.at(spot.x, spot.z), v = floor.v.at(spot.x, spot.z);
      if (std::min(std::min(u, v), 1 - u - v) >= -ground::kEdgeTolerance / 2)
        return ground::FloorSpot{triangle, spot.y - floor.height.at(spot.x, spot.z)};
      triangle = floor.next[ground::edge_to_cross(u, v)];
    }
    return std::nullopt;
  }
  bool is_obstacle(std::uint32_t id) const { return hazards[id] != ground::Hazard::kNone; }
  bool same_as(const GroundIndex& other) const {
    return vertices == other.vertices && faces == other.faces && grips == other.grips;
  }
  /// The normal across an edge, turned to the triangle's own side; zero if there is none.
  Vec3 neighbour_normal(std::uint32_t id, int edge) const;

  LargeVector<Position> vertices;
  LargeVector<ground::GroundFace> faces;
  LargeVector<ground::Floor> floors;  ///< One for each face.
  std::vector<float> grips;           ///< By material.
  ground::TriangleTree all, obstacles;
  std::vector<ground::Hazard> hazards;  ///< For each face.
  Bounds bounds;
};

namespace ground {

/// Sets `obstacles` and `hazards`. Needs the rest of `ground` complete.
void find_obstacles(GroundIndex& ground);

}  // namespace ground
}  // namespace pileup
