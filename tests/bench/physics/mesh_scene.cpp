#include "pileup/import/load_level.h"
#include "scenes.h"

namespace bench {

Scene make_mesh_scene(const std::string& file, int count) {
  const pileup::Level level = pileup::load_level(file).level;
  if (level.spawns.size() < std::size_t(count))
    throw std::invalid_argument(file + " has room for " + std::to_string(level.spawns.size()) +
                                " cars");
  const auto narrow = [](pileup::Position p) { return V3{float(p.x), float(p.y), float(p.z)}; };
  Scene s{.kind = Kind::Mesh, .cars = count};
  for (const pileup::Position& vertex : level.mesh.vertices) {
    s.ground_vertices.push_back(narrow(vertex));
    s.lowest = std::min(s.lowest, float(vertex.y) - 2);
  }
  for (const auto& [corners, material] : level.mesh.triangles) {
    if (level.mesh.materials[material].collides)
      s.ground_triangles.push_back({int(corners[0]), int(corners[1]), int(corners[2])});
  }
  for (int i = 0; i < count; ++i) {
    const pileup::Spawn& spawn = level.spawns[i];
    const V3 at = narrow(spawn.position) + V3{0, car::kStartHeight, 0};
    s.add({Shape::Box, car::kHalfSize, {at, about({0, 1, 0}, spawn.heading)}, car::kMass});
  }
  return s;
}

}  // namespace bench
