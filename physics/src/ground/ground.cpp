#include "pileup/physics/ground.h"

#include <algorithm>

#include "ground/ground_index.h"
#include "pileup/physics/detail/fastest.h"

namespace pileup {
namespace {

/// How far along the ray it meets the triangle's face, or a negative number. In doubles, with a
/// little overlap at the edges, so that no ray slips between two triangles of any size.
double ray_to_face(const GroundIndex& ground, std::uint32_t id, Position from, Vec3 direction) {
  const auto minus = [](Position a, Position b) {
    return Position{a.x - b.x, a.y - b.y, a.z - b.z};
  };
  const auto volume = [](Position a, Position b, Position c) {
    return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
           a.z * (b.x * c.y - b.y * c.x);
  };
  const auto& corners = ground.faces[id].corners;
  const Position a = ground.vertices[corners[0]], ray = Position{} + direction;
  const Position e = minus(ground.vertices[corners[1]], a),
                 f = minus(ground.vertices[corners[2]], a);
  const Position start = minus(from, a);
  const double whole = volume(e, ray, f);
  if (whole == 0) return -1;
  constexpr double kOverlap = 1e-9;
  const double u = volume(start, ray, f) / whole, v = volume(ray, start, e) / whole;
  return u < -kOverlap || v < -kOverlap || u + v > 1 + kOverlap ? -1 : volume(f, start, e) / whole;
}

}  // namespace

Ground::Ground(const Mesh& mesh) : index_(std::make_unique<GroundIndex>(mesh)) {}
Ground::~Ground() = default;

std::optional<GroundHit> Ground::cast_ray(Position from, Vec3 direction, float max_distance) const {
  if (!is_finite(from - Position{}) || !is_finite(direction) || !(max_distance >= 0))
    return std::nullopt;
  double nearest = max_distance;
  std::uint32_t hit = ground::kNoTriangle;
  const ground::TriangleTree::RayQuery ray(index_->all, from, direction);
  const auto crosses = [&](const ground::TriangleTree::Branch& branch) {
    return ray(branch, static_cast<float>(nearest));
  };
  const auto try_face = [&](std::uint32_t id) {
    const double along = ray_to_face(*index_, id, from, direction);
    if (along >= 0 && along <= nearest) {
      nearest = along;
      hit = id;
    }
    return false;
  };
  fastest([&] { index_->all.search(crosses, try_face); });
  if (hit == ground::kNoTriangle) return std::nullopt;

  const ground::GroundFace& face = index_->faces[hit];
  return GroundHit{static_cast<float>(nearest),
                   {from.x + direction.x * nearest, from.y + direction.y * nearest,
                    from.z + direction.z * nearest},
                   dot(face.normal, direction) > 0 ? -face.normal : face.normal,
                   face.material};
}

void Ground::overlap(const Bounds& box, std::vector<std::uint32_t>& found) const {
  found.clear();
  const Aabb wanted = Aabb::enclosing(box);
  index_->all.overlap(wanted, [&](std::uint32_t id) {
    const auto [a, b, c] = index_->corners(id, {});
    if (wanted.touches({min(min(a, b), c), max(max(a, b), c)})) found.push_back(id);
    return false;
  });
}

GroundTriangle Ground::triangle(std::uint32_t id, Position origin) const {
  const ground::GroundFace& face = index_->faces.at(id);
  return {index_->corners(id, origin),
          face.normal,
          {index_->neighbour_normal(id, 0), index_->neighbour_normal(id, 1),
           index_->neighbour_normal(id, 2)},
          index_->grips[face.material]};
}

std::uint32_t Ground::triangle_count() const {
  return static_cast<std::uint32_t>(index_->faces.size());
}

Bounds Ground::bounds() const { return index_->bounds; }

}  // namespace pileup
