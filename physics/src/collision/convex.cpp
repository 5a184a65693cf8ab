#include "collision/convex.h"

#include <algorithm>
#include <limits>

#include "collision/hull.h"

namespace pileup::collision {
namespace {

Topology hexahedron_topology() {
  Topology topology;
  topology.faces = {{0, 2, 6, 4}, {1, 5, 7, 3}, {0, 4, 5, 1},
                    {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 6, 7, 5}};
  std::array<std::array<std::uint8_t, 8>, 8> face_left_of{};
  for (std::uint8_t face = 0; face < 6; ++face) {
    const auto& corners = topology.faces[face];
    for (std::size_t i = 0; i < 4; ++i) face_left_of[corners[i]][corners[(i + 1) % 4]] = face;
  }
  for (std::uint8_t from = 0; from < 8; ++from) {
    for (const int bit : {1, 2, 4}) {
      const auto to = static_cast<std::uint8_t>(from | bit);
      if (to == from) continue;
      topology.edges.push_back({from, to, face_left_of[from][to], face_left_of[to][from]});
    }
  }
  return topology;
}

/// A prism of no height, so that no edge turns through more than a right angle.
Topology triangle_topology() {
  return {
      .edges = {{0, 1, 0, 2}, {1, 2, 0, 3}, {2, 0, 0, 4}, {1, 0, 1, 2}, {2, 1, 1, 3}, {0, 2, 1, 4}},
      .faces = {{0, 1, 2}, {2, 1, 0}, {0, 1}, {1, 2}, {2, 0}}};
}

std::optional<ConvexHit> cast_ray_at_round(const Convex& convex, Vec3 from, Vec3 direction,
                                           float limit) {
  // Newton's method never overshoots on a convex distance.
  float travelled = 0;
  for (int step = 0; step < 32; ++step) {
    const Vec3 point = from + direction * travelled;
    const Vec3 a = convex.vertices[0], b = convex.vertices[1];
    const Vec3 away = point - lerp(a, b, closest_fractions(a, b, point, point)[0]);
    const float height = length(away) - convex.radius;
    const Vec3 normal = normalised(away);
    const float closing = -dot(normal, direction);
    if ((step == 0 && height < 0) || closing <= 0) return std::nullopt;
    if (height < 1e-5F + 1e-6F * travelled) return ConvexHit{travelled, normal};
    travelled += height / closing;
    if (travelled > limit) return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

bool Convex::holds(Vec3 place, float tolerance) const {
  if (!round())
    return std::ranges::all_of(
        planes, [&](const Plane& plane) { return plane.height_of(place) <= tolerance; });
  const Vec3 on_core =
      lerp(vertices[0], vertices[1], closest_fractions(vertices[0], vertices[1], place, place)[0]);
  return length(place - on_core) <= radius + tolerance;
}

float Convex::inner_radius() const {
  if (round()) return radius;
  float least = std::numeric_limits<float>::max();
  for (const Plane& plane : planes) least = std::min(least, -plane.height_of(centre));
  return least;
}

float Convex::outer_radius(Vec3 from) const {
  float squared = 0;
  for (const Vec3& vertex : vertices) squared = std::max(squared, length_squared(vertex - from));
  return std::sqrt(squared) + radius;
}

void Convex::translate(Vec3 offset) {
  for (Vec3& vertex : vertices) vertex += offset;
  for (Plane& plane : planes) plane.offset += dot(plane.normal, offset);
  centre += offset;
}

void Convex::place(const Convex& source, Quat rotation, Vec3 offset) {
  const Basis basis(rotation);
  vertices.resize(source.vertices.size());
  planes.resize(source.planes.size());
  for (std::size_t i = 0; i < vertices.size(); ++i)
    vertices[i] = basis * source.vertices[i] + offset;
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const Vec3 normal = basis * source.planes[i].normal;
    planes[i] = {normal, source.planes[i].offset + dot(normal, offset)};
  }
  topology = source.topology;
  radius = source.radius;
  centre = basis * source.centre + offset;
}

void Convex::reserve() {
  vertices.reserve(kMaxHullPoints);
  planes.reserve(2 * kMaxHullPoints);
}

void Convex::set_hexahedron(const std::array<Vec3, 8>& corners) {
  static const Topology kTopology = hexahedron_topology();
  topology = &kTopology;
  radius = 0;
  vertices.assign(corners.begin(), corners.end());
  centre = {};
  for (std::size_t i = 0; i < 4; ++i) centre += (corners[i] + corners[7 - i]) * 0.125F;
  planes.resize(6);
  for (std::size_t i = 0; i < 6; ++i) {
    const auto& face = kTopology.faces[i];
    const Vec3 normal =
        normalised(cross(corners[face[2]] - corners[face[0]], corners[face[3]] - corners[face[1]]));
    planes[i] = {normal, -lowest(-normal)};
  }
}

void Convex::set_triangle(const Triangle3& triangle) {
  const auto& [corners, normal] = triangle;
  static const Topology kTopology = triangle_topology();
  topology = &kTopology;
  radius = 0;
  vertices.assign(corners.begin(), corners.end());
  centre = (corners[0] + corners[1] + corners[2]) / 3;
  planes.resize(5);
  planes[0] = {normal, dot(normal, corners[0])};
  planes[1] = {-normal, -planes[0].offset};
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 out = normalised(cross(corners[(i + 1) % 3] - corners[i], normal));
    planes[2 + i] = {out, dot(out, corners[i])};
  }
}

void Solid::set(const Shape& shape) {
  hull_topology_.reset();
  if (shape.type == ShapeType::kBox) {
    const Vec3 half = shape.size * 0.5F;
    std::array<Vec3, 8> corners;
    for (std::size_t i = 0; i < 8; ++i) {
      corners[i] = {i & 1 ? -half.x : half.x, i & 4 ? half.y : -half.y, i & 2 ? -half.z : half.z};
    }
    set_hexahedron(corners);
  } else if (shape.type == ShapeType::kHull) {
    hull_topology_ = wrap_hull(shape.hull, *this);
  } else {
    const float half = shape.type == ShapeType::kCapsule ? shape.length / 2 : 0;
    vertices = {{0, -half, 0}, {0, half, 0}};
    planes.clear();
    topology = nullptr;
    radius = shape.radius;
    centre = {};
  }
  place(*this, normalised(shape.rotation), shape.position);
}

std::array<float, 2> closest_fractions(Vec3 a_from, Vec3 a_to, Vec3 b_from, Vec3 b_to) {
  constexpr float kTiny = 1e-12F;
  const auto unit = [](float value) { return std::clamp(value, 0.0F, 1.0F); };
  const Vec3 a = a_to - a_from, b = b_to - b_from, between = b_from - a_from;
  const float aa = dot(a, a), bb = dot(b, b), ab = dot(a, b);
  const float along_a = dot(a, between), along_b = dot(b, between);
  if (bb < kTiny) return {aa < kTiny ? 0 : unit(along_a / aa), 0};
  if (aa < kTiny) return {0, unit(-along_b / bb)};
  const float skew = aa * bb - ab * ab;
  const float s = skew > 1e-6F * aa * bb ? unit((along_a * bb - along_b * ab) / skew) : 0.5F;
  const float t = unit((s * ab - along_b) / bb);
  return {unit((t * ab + along_a) / aa), t};
}

std::optional<ConvexHit> cast_ray(const Convex& convex, Vec3 from, Vec3 direction, float limit) {
  if (convex.round()) return cast_ray_at_round(convex, from, direction, limit);
  std::optional<ConvexHit> entry;
  for (const Plane& plane : convex.planes) {
    const float height = plane.height_of(from), closing = -dot(plane.normal, direction);
    if (height >= 0) {
      if (closing <= 0) return std::nullopt;
      if (!entry || height / closing > entry->distance) entry = {height / closing, plane.normal};
    } else if (closing < 0) {
      limit = std::min(limit, height / closing);
    }
  }
  return entry && entry->distance <= limit ? entry : std::nullopt;
}

std::optional<ConvexHit> cast_ray(const Convex& convex, const Pose& pose, Position from,
                                  Vec3 direction, float limit) {
  const Quat to_own = inverse(pose.rotation);
  std::optional<ConvexHit> hit =
      cast_ray(convex, rotate(to_own, from - pose.position), rotate(to_own, direction), limit);
  if (hit) hit->normal = rotate(pose.rotation, hit->normal);
  return hit;
}

}  // namespace pileup::collision
