#include <algorithm>

#include "circuit/circuit.h"
#include "level_file/tables.h"
#include "mesh/mesh_file.h"
#include "mesh/polygon.h"

namespace pileup::import {
namespace {

constexpr std::int64_t kMaxSheetCells = 250'000;

Keys ground_keys(std::string_view shape) {
  Keys keys{"position", "rotation", "heading", "grip", "surface", "colour", "collides"};
  const auto add = [&](std::string_view owner, const Keys& own) {
    if (!shape.empty() && shape != owner) return;
    keys.emplace_back(owner);
    keys.insert(keys.end(), own.begin(), own.end());
  };
  add("plane", {});
  add("box", {});
  add("sheet", {});
  add("vertices", {"faces"});
  add("mesh", {"scale", "up", "materials"});
  add("circuit", {"scale", "up", "walls", "closed", "verge", "width", "line"});
  return keys;
}

void restyle(const TomlField& table, Material& material) {
  if (const auto field = table.find("surface")) {
    const Material usual = material_for(static_cast<Surface>(field->choice(surface_names())));
    material.surface = usual.surface;
    material.grip = usual.grip;
    material.colour = usual.colour;
  }
  if (const auto field = table.find("grip")) material.grip = field->real(0, 4);
  if (const auto field = table.find("colour")) material.colour = field->colour();
  table.read("collides", material.collides);
}

void add_four_corners(Mesh& mesh, std::array<std::uint32_t, 4> corners) {
  mesh.triangles.push_back({{corners[0], corners[1], corners[2]}});
  mesh.triangles.push_back({{corners[0], corners[2], corners[3]}});
}

double half_size(const TomlField& field) { return field.number(0.001, 2 * kWorldLimit) / 2; }

Mesh plane_mesh(const TomlField& field) {
  const std::vector<TomlField> size = field.list(2, "[x size, z size]");
  const double x = half_size(size[0]), z = half_size(size[1]);
  Mesh mesh{.vertices = {{-x, 0, -z}, {-x, 0, z}, {x, 0, z}, {x, 0, -z}}};
  for (const Position corner : mesh.vertices)
    mesh.uvs.push_back({corner.x > 0 ? 0.0F : 1.0F, static_cast<float>(corner.z + z)});
  add_four_corners(mesh, {0, 1, 2, 3});
  return mesh;
}

Mesh box_mesh(const TomlField& field) {
  const std::vector<TomlField> size = field.list(3, "[x, y, z]");
  const double x = half_size(size[0]), y = half_size(size[1]), z = half_size(size[2]);
  Mesh mesh;
  for (unsigned i = 0; i < 8; ++i) {
    mesh.vertices.push_back({i & 1 ? x : -x, i & 2 ? y : -y, i & 4 ? z : -z});
    mesh.uvs.push_back({i & 1 ? 0.0F : 1.0F, static_cast<float>(i & 4 ? 2 * z : 0)});
  }
  constexpr std::array<std::uint32_t, 4> kFaces[] = {{2, 6, 7, 3}, {0, 1, 5, 4}, {0, 4, 6, 2},
                                                     {1, 3, 7, 5}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (const auto& face : kFaces) add_four_corners(mesh, face);
  return mesh;
}

Mesh listed_mesh(const TomlField& table) {
  Mesh mesh;
  for (const TomlField& vertex : table.need("vertices").list())
    mesh.vertices.push_back(vertex.position());
  const auto last = static_cast<std::int64_t>(mesh.vertices.size()) - 1;
  Triangulator triangulator;
  for (const TomlField& face : table.need("faces").list()) {
    std::vector<std::uint32_t> corners;
    for (const TomlField& index : face.list())
      corners.push_back(static_cast<std::uint32_t>(index.whole(0, last)));
    table.check([&] { triangulator.add_face(mesh, corners, 0); });
  }
  return mesh;
}

Mesh sheet_mesh(const TomlField& table) {
  const TomlField steps = table.only({"steps", "point"}).need("steps"), point = table.need("point");
  const std::vector<TomlField> counts = steps.list(2, "[across, along]");
  const auto across = static_cast<std::uint32_t>(counts[0].whole(1, kMaxSheetCells));
  const auto along = static_cast<std::uint32_t>(counts[1].whole(1, kMaxSheetCells));
  if (std::int64_t{across} * along > kMaxSheetCells)
    steps.fail(fmt::format("over the limit of {} cells", kMaxSheetCells));

  Mesh mesh;
  std::vector<TomlNode>& values = table.scope().values;
  const std::uint32_t row = across + 1;
  double metres = 0;
  for (std::uint32_t i = 0; i < row * (along + 1); ++i) {
    const std::uint32_t column = i % row, rank = i / row;
    const double u = static_cast<double>(column) / across;
    values.push_back({.key = "u", .number = u});
    values.push_back({.key = "v", .number = static_cast<double>(rank) / along});
    mesh.vertices.push_back(point.position());
    values.resize(values.size() - 2);
    if (column == 0 && rank > 0) metres += distance(mesh.vertices[i - row], mesh.vertices[i]);
    mesh.uvs.push_back({static_cast<float>(u), static_cast<float>(metres)});
    if (column > 0 && rank > 0) add_four_corners(mesh, {i - row - 1, i - 1, i, i - row});
  }
  return mesh;
}

/// The file that a key names. Errors in opening it are blamed on the key's line.
std::filesystem::path ground_file(const TomlField& field, const Keys& extensions, Draft& draft) {
  const std::filesystem::path path = Sources::named(field.scope().file, field.text());
  if (std::find(extensions.begin(), extensions.end(), extension_of(path)) == extensions.end()) {
    field.fail(
        fmt::format("{} is not a {} file; a mesh is .obj, .gltf or .glb, and a circuit "
                    ".csv, .geojson, .kml, .kmz or .gpx",
                    in_quotes(field.text()), field.key()));
  }
  field.blame([&] { draft.sources.expect(path); });
  return path;
}

ImportSettings read_import_settings(const TomlField& table, const Transform& placement,
                                    const LoadOptions& options) {
  ImportSettings settings{options.scale, options.up, placement};
  if (const auto field = table.find("scale")) settings.scale *= field->number(1e-6, 1e6);
  if (const auto field = table.find("up"))
    settings.up = static_cast<UpAxis>(field->choice({"y", "z"}));
  return settings;
}

void read_mesh_ground(const TomlField& table, const ImportSettings& settings, Draft& draft) {
  const std::filesystem::path path =
      ground_file(table.need("mesh"), {".obj", ".gltf", ".glb"}, draft);
  MeshFile file = read_mesh_file(path, draft);
  Keys names;
  for (Material& material : file.mesh.materials) {
    restyle(table, material);
    names.push_back(material.name);
  }
  const std::optional<TomlField> materials = table.find("materials");
  for (const TomlField& entry : materials ? materials->entries() : std::vector<TomlField>{}) {
    entry.only({"grip", "surface", "colour", "collides"});
    if (std::find(names.begin(), names.end(), entry.key()) == names.end())
      entry.fail(fmt::format("the mesh has no such material{}", did_you_mean(entry.key(), names)));
    for (Material& material : file.mesh.materials) {
      if (material.name == entry.key()) restyle(entry, material);
    }
  }
  add_mesh_file(std::move(file), settings, path.string(), draft);
}

std::vector<TomlField> one_or_two(const TomlField& field, std::string_view pair) {
  return field.is_list() ? field.list(2, pair) : std::vector{field};
}

void read_circuit_ground(const TomlField& table, const ImportSettings& settings, Draft& draft) {
  CircuitStyle style;
  if (const auto field = table.find("walls")) style.walls = field->flag();
  if (const auto field = table.find("closed")) style.closed = field->flag();
  if (const auto field = table.find("verge")) style.verge = field->number(0, 30);
  if (const auto field = table.find("width")) style.width = field->number(1, 200);
  if (const auto field = table.find("line")) {
    for (const TomlField& line : one_or_two(*field, "[left edge, right edge]")) {
      const bool named = line.node().type == TomlType::kText;
      style.lines.push_back(named ? line.text() : std::to_string(line.whole(1, 1'000'000)));
    }
  }
  restyle(table, style.road);
  std::vector<std::filesystem::path> paths;
  for (const TomlField& file : one_or_two(table.need("circuit"), "[left file, right file]"))
    paths.push_back(ground_file(file, circuit_extensions(), draft));
  add_circuit(paths, settings, style, draft);
}

}  // namespace

ModelSettings read_model_settings(const TomlField& table, std::string_view key, Draft& draft) {
  ModelSettings settings{table.need(key).text(),
                         ground_file(table.need(key), {".obj", ".gltf", ".glb"}, draft)};
  if (const auto field = table.find("scale")) settings.scale = field->number(1e-6, 1e6);
  if (const auto field = table.find("up")) settings.z_up = field->choice({"y", "z"}) == 1;
  return settings;
}

void read_ground(const TomlField& table, const Site& site, Draft& draft) {
  const TomlField shape =
      table.only(ground_keys("")).one_of({"plane", "mesh", "circuit", "box", "vertices", "sheet"});
  const Keys own = ground_keys(shape.key());
  for (const TomlField& entry : table.entries()) {
    const bool fits = std::find(own.begin(), own.end(), entry.key()) != own.end();
    if (!fits && entry.key() != "repeat" && entry.key() != "if")
      entry.fail(fmt::format("does not apply to {} ground", shape.key()));
  }
  const Transform placement = transform_of(site.pose) * transform_of(table.pose());
  if (shape.key() == "mesh")
    return read_mesh_ground(table, read_import_settings(table, placement, draft.options), draft);
  if (shape.key() == "circuit")
    return read_circuit_ground(table, read_import_settings(table, placement, draft.options), draft);

  Mesh mesh = shape.key() == "plane"   ? plane_mesh(shape)
              : shape.key() == "box"   ? box_mesh(shape)
              : shape.key() == "sheet" ? sheet_mesh(shape)
                                       : listed_mesh(table);
  Material& material = mesh.materials[0] = material_for(Surface::kConcrete);
  restyle(table, material);
  material.name = material_for(material.surface).name;
  if (material.surface != Surface::kRoad && material.surface != Surface::kKerb) mesh.uvs.clear();
  draft.add_ground(std::move(mesh), placement, table.where());
}

}  // namespace pileup::import
