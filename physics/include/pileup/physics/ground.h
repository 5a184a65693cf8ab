#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "pileup/physics/mesh.h"

namespace pileup {

struct GroundHit {
  float distance = 0;
  Position position;
  Vec3 normal;  ///< On the side that the ray came from.
  std::uint32_t material = 0;
};

/// One colliding triangle, relative to a chosen origin.
struct GroundTriangle {
  std::array<Vec3, 3> corners;
  Vec3 normal;  ///< Of the corners' winding, which means nothing: both sides are solid.
  /// For the edge from corner i to the next, the normal of the triangle across it, turned to the
  /// same side of the surface as `normal`. Zero if no single triangle is across it.
  std::array<Vec3, 3> neighbour_normals;
  float grip = 1;
};

class GroundIndex;

/// The colliding triangles of a mesh, indexed. It never changes, so worlds and threads share it.
class Ground {
 public:
  /// Throws InputError for an index out of range, a vertex outside the world or too many triangles.
  explicit Ground(const Mesh& mesh);
  ~Ground();

  /// `direction` has unit length.
  std::optional<GroundHit> cast_ray(Position from, Vec3 direction, float max_distance) const;
  /// Replaces `found` with the ids of the triangles that touch `box`, and of some others whose own
  /// boxes do, in a repeatable order.
  void overlap(const Bounds& box, std::vector<std::uint32_t>& found) const;
  GroundTriangle triangle(std::uint32_t id, Position origin) const;
  std::uint32_t triangle_count() const;
  /// Of the colliding triangles; all zero if there are none.
  Bounds bounds() const;

 private:
  friend class GroundIndex;
  std::unique_ptr<const GroundIndex> index_;
};

}  // namespace pileup
