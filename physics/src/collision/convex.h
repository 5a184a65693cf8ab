// The one form that collision sees every shape in: boxes, hulls, cars and ground triangles are
// polytopes; spheres and capsules are a segment with a radius.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pileup/physics/prop.h"

namespace pileup::collision {

/// The images of +X, +Y and +Z under a rotation. Cheaper than a Quat for more than two vectors.
struct Basis {
  explicit Basis(Quat q)
      : x{1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z),
          2 * (q.x * q.z - q.w * q.y)},
        y{2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z),
          2 * (q.y * q.z + q.w * q.x)},
        z{2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x),
          1 - 2 * (q.x * q.x + q.y * q.y)} {}
  Vec3 operator*(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  Vec3 x, y, z;
};

/// Some unit vector at right angles to the unit vector `v`.
inline Vec3 perpendicular(Vec3 v) {
  return normalised(std::abs(v.x) > 0.57F ? Vec3{v.y, -v.x, 0} : Vec3{0, v.z, -v.y});
}

struct Plane {
  Vec3 normal;  ///< Points out.
  float offset = 0;
  float height_of(Vec3 point) const { return dot(normal, point) - offset; }
};

struct Triangle3 {
  std::array<Vec3, 3> corners;
  Vec3 normal;  ///< Of the corners' winding.

  /// Whether `place` is over the triangle, or at most `tolerance` beyond its edges.
  bool covers(Vec3 place, float tolerance) const {
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3 inward = cross(normal, corners[(i + 1) % 3] - corners[i]);
      const float depth = dot(inward, place - corners[i]);
      if (depth < 0 && depth * depth > tolerance * tolerance * length_squared(inward)) return false;
    }
    return true;
  }
};

/// How a polytope's vertices and planes join up.
struct Topology {
  struct Edge {
    std::uint8_t from = 0, to = 0;
    std::uint8_t left = 0, right = 0;  ///< Faces. The edge runs anticlockwise round `left`.
  };
  std::vector<Edge> edges;
  std::vector<std::vector<std::uint8_t>> faces;  ///< Vertices, anticlockwise from outside.
};

inline constexpr std::size_t kMaxEdges = 3 * kMaxHullPoints;

struct Convex {
  std::vector<Vec3> vertices;  ///< If round, the two ends of its core.
  std::vector<Plane> planes;
  const Topology* topology = nullptr;  ///< Null if round.
  float radius = 0;
  Vec3 centre;  ///< Some point well inside.

  bool round() const { return topology == nullptr; }
  /// The least dot product of `direction` with a point of the shape.
  float lowest(Vec3 direction) const {
    float least = dot(direction, vertices[0]);
    for (const Vec3& vertex : vertices) least = std::min(least, dot(direction, vertex));
    return least - radius;
  }
  /// Whether `place` is inside, or at most `tolerance` out.
  bool holds(Vec3 place, float tolerance) const;
  /// The distance from `centre` to the nearest point of the surface.
  float inner_radius() const;
  /// The distance from `from` to the farthest point of the surface.
  float outer_radius(Vec3 from) const;

  void translate(Vec3 offset);
  /// Becomes `source` turned and then moved. It shares the source's topology.
  void place(const Convex& source, Quat rotation, Vec3 offset);
  /// Makes room for the largest shape, so that place() never allocates.
  void reserve();

  /// The corners are numbered as a car's are. Faces that are not flat get a plane that holds all.
  void set_hexahedron(const std::array<Vec3, 8>& corners);
  /// Planes 0 and 1 are its sides, along and against its normal; plane 2 + i borders edge i.
  void set_triangle(const Triangle3& triangle);
};

/// A Convex that owns its topology.
struct Solid : Convex {
  /// In the prop's frame. `shape` is valid.
  void set(const Shape& shape);

 private:
  std::shared_ptr<const Topology> hull_topology_;
};

/// The fraction of the way along a and along b at which two segments come closest.
std::array<float, 2> closest_fractions(Vec3 a_from, Vec3 a_to, Vec3 b_from, Vec3 b_to);

struct ConvexHit {
  float distance = 0;
  Vec3 normal;
};

/// `direction` has unit length. A ray from inside hits nothing.
std::optional<ConvexHit> cast_ray(const Convex& convex, Vec3 from, Vec3 direction, float limit);
/// The same in the world, where `convex` stands at `pose`.
std::optional<ConvexHit> cast_ray(const Convex& convex, const Pose& pose, Position from,
                                  Vec3 direction, float limit);

}  // namespace pileup::collision
