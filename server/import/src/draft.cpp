#include "draft.h"

#include <algorithm>

#include "mesh/mesh_editing.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxWarnings = 100;

void move_vertices(Mesh& mesh, const Transform& transform, std::string_view source) {
  for (Position& vertex : mesh.vertices) vertex = transform(vertex);
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t index : triangle.vertices) {
      const Position at = mesh.vertices[index];
      if (in_world(at)) continue;
      refuse(
          "{}: a vertex at ({:g}, {:g}, {:g}) is past the limit of {:g} km from the origin; "
          "bring it nearer with position, or with scale (--scale)",
          source, at.x, at.y, at.z, kWorldLimit / 1000);
    }
  }
}

}  // namespace

Draft::Draft(const LoadOptions& load_options, const std::filesystem::path& path,
             std::optional<std::string_view> content)
    : options(load_options), sources(load_options, path, content) {
  level.name = plain_text(path.stem().string(), kMaxLevelNameBytes);
  level.mesh.materials.clear();
  report.bounds = kNoBounds;
}

void Draft::add_ground(Mesh mesh, const Transform& transform, std::string_view source) {
  move_vertices(mesh, transform, source);
  report.triangles += mesh.triangles.size();
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t index : triangle.vertices) grow(report.bounds, mesh.vertices[index]);
  }
  append(mesh, source);
}

void Draft::add_surroundings(Mesh mesh, const Transform& transform, std::string_view source) {
  move_vertices(mesh, transform, source);
  append(mesh, source);
}

void Draft::expect_triangles(std::size_t count, std::string_view source) const {
  if (count > kMaxTriangles - level.mesh.triangles.size())
    refuse("{}: over the limit of {} triangles in a level", source, kMaxTriangles);
}

void Draft::append(const Mesh& mesh, std::string_view source) {
  Mesh& all = level.mesh;
  expect_triangles(mesh.triangles.size(), source);
  if (all.vertices.size() + mesh.vertices.size() > kMaxVertices)
    refuse("{}: over the limit of {} vertices", source, kMaxVertices);

  std::vector<std::uint32_t> material_index;
  for (const Material& material : mesh.materials) {
    const auto same = std::find(all.materials.begin(), all.materials.end(), material);
    material_index.push_back(static_cast<std::uint32_t>(same - all.materials.begin()));
    if (same == all.materials.end()) all.materials.push_back(material);
    if (all.materials.size() > kMaxMaterials)
      refuse("{}: over the limit of {} materials", source, kMaxMaterials);
  }
  append_mesh(all, mesh, material_index);
}

void Draft::add_warning(const std::string& text) {
  std::vector<std::string>& warnings = report.warnings;
  const std::string line = plain_text(text, 1000);
  if (warnings.size() > kMaxWarnings) return;
  if (std::find(warnings.begin(), warnings.end(), line) != warnings.end()) return;
  warnings.push_back(warnings.size() < kMaxWarnings ? line : "further warnings are left out");
}

void Draft::show_progress(const std::string& line) const {
  if (options.on_progress) return options.on_progress(plain_text(line));
  log::info("{}", line);
}

const std::vector<std::string>& surface_names() {
  static const std::vector<std::string> names{"plain", "road", "grass", "ice",
                                              "kerb",  "wall", "dirt",  "concrete"};
  return names;
}

Material material_for(Surface surface) {
  Material material{.name = surface_names()[static_cast<std::size_t>(surface)], .surface = surface};
  const auto with = [&](float grip, Colour colour) {
    material.grip = grip;
    material.colour = colour;
    return material;
  };
  switch (surface) {
    case Surface::kRoad: return with(1, {74, 76, 82});
    case Surface::kGrass: return with(0.6F, {92, 138, 62});
    case Surface::kIce: return with(0.15F, {196, 226, 240});
    case Surface::kKerb: return with(1, {206, 58, 48});
    case Surface::kWall: return with(1, {204, 204, 198});
    case Surface::kDirt: return with(0.75F, {146, 112, 76});
    case Surface::kConcrete: return with(1, {160, 160, 156});
    case Surface::kPlain: break;
  }
  return material;
}

}  // namespace pileup::import
