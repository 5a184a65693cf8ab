#pragma once

#include <gmock/gmock.h>

#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

inline std::string case_file(std::string_view name) {
  return testing::source_dir() / "tests/server/import/cases" / name;
}

/// The message of the InputError that `load` throws.
template <class Load>
std::string refusal_of(Load load) {
  try {
    load();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(it loaded)";
}

inline std::string refusal(const std::string& name, std::string_view content) {
  return refusal_of([&] { load_level_from_memory(name, content); });
}

inline std::string refusal(const std::filesystem::path& path) {
  return refusal_of([&] { load_level(path.string()); });
}

inline std::optional<GroundHit> ground_under(const LoadedLevel& loaded, Position from) {
  return loaded.ground->cast_ray(from, {0, -1, 0}, 1000);
}

inline const Material& material_under(const LoadedLevel& loaded, Position from) {
  return loaded.level.mesh.materials[ground_under(loaded, from).value().material];
}

inline double mesh_area(const Mesh& mesh) {
  double area = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const auto [a, b, c] = triangle.vertices;
    area += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]));
  }
  return area / 2;
}

MATCHER_P(IsAt, wanted, "") { return distance(arg, wanted) < 1e-3; }
inline auto is_at(double x, double y, double z) { return IsAt(Position{x, y, z}); }

/// Expects ground under the whole width of the route, and no wall on it.
inline void expect_open_road(const LoadedLevel& loaded) {
  const Route& route = loaded.level.route;
  ASSERT_GE(route.points.size(), 2U);
  const auto across = [&](std::size_t i, float share) {
    const std::size_t count = route.points.size();
    const RoutePoint& point = route.points[i % count];
    const std::size_t before = route.closed || i > 0 ? (i + count - 1) % count : 0;
    const std::size_t after = route.closed || i + 1 < count ? (i + 1) % count : i;
    const Vec3 way = route.points[after].position - route.points[before].position;
    const Vec3 left = normalised(Vec3{way.z, 0, -way.x});
    return point.position + left * (share * (share > 0 ? point.left : point.right));
  };
  for (std::size_t i = 0; i + (route.closed ? 0 : 1) < route.points.size(); ++i) {
    for (const float share : {-0.85F, 0.0F, 0.85F}) {
      const auto from = loaded.ground->cast_ray(across(i, share) + Vec3{0, 3, 0}, {0, -1, 0}, 6);
      const auto to = loaded.ground->cast_ray(across(i + 1, share) + Vec3{0, 3, 0}, {0, -1, 0}, 6);
      ASSERT_TRUE(from && to) << "a hole at route point " << i;
      const Vec3 way = to->position - from->position;
      ASSERT_FALSE(
          loaded.ground->cast_ray(from->position + Vec3{0, 0.3F, 0}, normalised(way), length(way)))
          << "a wall or step at route point " << i << ", " << share << " across";
    }
  }
}

}  // namespace pileup
