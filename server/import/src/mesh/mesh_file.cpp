#include "mesh/mesh_file.h"

#include <charconv>

#include "pileup/base/text.h"
#include "text_file.h"

namespace pileup::import {
namespace {

constexpr std::string_view kRoadWords[] = {"road",  "roads",     "asphalt", "tarmac",  "street",
                                           "track", "racetrack", "raceway", "circuit", "highway"};

/// The number in "grip0.4", "grip=0.4" or "grip_0.4".
std::optional<float> named_grip(const std::string& name) {
  const std::size_t word = name.find("grip");
  if (word == std::string::npos) return std::nullopt;
  const std::size_t number = name.find_first_not_of("=_:- ", word + 4);
  if (number == std::string::npos || name[number] < '0' || name[number] > '9') return std::nullopt;
  double grip = 0;
  std::from_chars(name.data() + number, name.data() + name.size(), grip, std::chars_format::fixed);
  return grip <= 4 ? std::optional(static_cast<float>(grip)) : std::nullopt;
}

std::optional<float> grip_of_word(const std::string& word) {
  if (word == "ice" || word == "icy") return material_for(Surface::kIce).grip;
  if (word == "snow") return 0.35F;
  if (word == "grass") return material_for(Surface::kGrass).grip;
  if (word == "dirt" || word == "gravel" || word == "sand" || word == "mud")
    return material_for(Surface::kDirt).grip;
  if (word == "road" || word == "asphalt" || word == "tarmac") return 1.0F;
  return std::nullopt;
}

void take_markers(MeshFile& file, const Transform& transform, Draft& draft) {
  constexpr double kLargestMarker = 8;  // Anything bigger is ground that happens to be so named.
  for (const MeshFile::NamedSpawn& marker : file.markers) {
    Bounds box = kNoBounds;
    for (std::size_t i = marker.first; i < marker.last; ++i) {
      for (const std::uint32_t index : file.mesh.triangles[i].vertices)
        grow(box, transform(file.mesh.vertices[index]));
    }
    SpawnMarker spawn;
    if (marker.node) {
      spawn = {transform(to_position(marker.node->origin)),
               heading_of(to_vec3(unit(transform.direction(marker.node->z))))};
    }
    if (marker.first < marker.last) {
      spawn.position = lerp(box.min, box.max, 0.5);
      spawn.position.y = box.min.y;
    } else if (!marker.node) {
      continue;
    }
    if (in_world(spawn.position) && draft.markers.size() < kMaxSpawns)
      draft.markers.push_back(spawn);
    if (std::max(size_of(box).x, size_of(box).z) > kLargestMarker) continue;
    // Left with no area, its faces count as read and then go in the clean-up.
    for (std::size_t i = marker.first; i < marker.last; ++i)
      file.mesh.triangles[i].vertices.fill(file.mesh.triangles[i].vertices[0]);
  }
}

/// Warns of the two usual faults of an export: the wrong axis up, and the wrong unit.
void check_export(const Mesh& mesh, const ImportSettings& settings, const std::string& name,
                  Draft& draft) {
  constexpr double kSmallestMap = 15, kLargestMap = 20'000, kUsualMap = 200;
  Bounds box = kNoBounds;
  double facing_y = 0, facing_z = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const auto corner = [&](int i) { return to_vector(mesh.vertices[triangle.vertices[i]]); };
    for (const std::uint32_t index : triangle.vertices) grow(box, mesh.vertices[index]);
    const Vector normal = cross(corner(1) - corner(0), corner(2) - corner(0));
    facing_y += std::abs(normal.y);
    facing_z += std::abs(normal.z);
  }
  Vector size = size_of(box) * settings.scale;
  const bool z_up = settings.up == UpAxis::kZ;
  if (z_up) {
    std::swap(size.y, size.z);
    std::swap(facing_y, facing_z);
  }
  if (size.z < 0.7 * size.y && facing_z > 0.7 * facing_y) {
    draft.warn(
        "{}: it seems to be on its side, {:.1f} m tall and {:.1f} m deep; try --up {} (up "
        "in a level file)",
        name, size.y, size.z, z_up ? 'y' : 'z');
  }
  const double across = std::max({size.x, size.y, size.z});
  if ((across > 0 && across < kSmallestMap) || across > kLargestMap) {
    draft.warn(
        "{}: it is {:.1f} m across and a car is 4 m long; if it is not in metres, try "
        "--scale {} (scale in a level file)",
        name, across,
        roughly(settings.scale * (across < kSmallestMap ? 1 : 5) * kUsualMap / across));
  }
}

}  // namespace

NameHints NameHints::and_those_of(std::string_view name) const {
  NameHints hints{grip, scenery, road};
  const std::vector<std::string> words = words_of(name);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const std::optional<float> usual = grip_of_word(words[i])) hints.grip = usual;
    const std::string word =
        words[i] == "no" && i + 1 < words.size() ? "no" + words[i + 1] : words[i];
    hints.road |= std::ranges::count(kRoadWords, word) > 0;
    hints.scenery |= word == "scenery" || word == "nocol" || word == "nocollide" ||
                     word == "nocollision" || word == "noclip";
  }
  if (const std::optional<float> own = named_grip(lower_case(name))) hints.grip = own;
  hints.spawn = !words.empty() && (words[0] == "spawn" || words[0] == "spawnpoint");
  return hints;
}

std::uint32_t MaterialTable::index(MeshFile& file, std::size_t id, const Material& material,
                                   const NameHints& object) {
  Mesh& mesh = file.mesh;
  const auto [entry, is_new] = known_.try_emplace(
      {id, object.grip, object.scenery}, static_cast<std::uint32_t>(mesh.materials.size()));
  if (object.road) file.road_materials.insert(plain_text(material.name, kMaxLevelNameBytes));
  if (!is_new) return entry->second;
  if (known_.size() > kMaxMaterials) refuse("over the limit of {} materials", kMaxMaterials);
  const NameHints own = NameHints{}.and_those_of(material.name);
  Material& added = mesh.materials.emplace_back(material);
  added.name = plain_text(material.name, kMaxLevelNameBytes);
  added.grip = own.grip.value_or(object.grip.value_or(1));
  if (own.road) file.road_materials.insert(added.name);
  added.collides = !own.scenery && !object.scenery;
  return entry->second;
}

MeshFile read_mesh_file(const std::filesystem::path& path, Draft& draft) {
  MeshFile file = extension_of(path) == ".obj" ? read_obj(path, draft) : read_gltf(path, draft);
  if (file.mesh.triangles.empty())
    refuse("{}: it has no faces; points, lines and curves are not ground", path.string());
  return file;
}

void add_mesh_file(MeshFile file, const ImportSettings& settings, const std::string& name,
                   Draft& draft) {
  const Transform transform = settings.placement *
                              scaling({settings.scale, settings.scale, settings.scale}) *
                              (settings.up == UpAxis::kZ ? kFromZUp : Transform{});
  // One that is turned on purpose, or is a small piece of a bigger level, is no fault.
  if (draft.report.triangles == 0 && settings.placement.y == Transform{}.y)
    check_export(file.mesh, settings, name, draft);
  take_markers(file, transform, draft);
  draft.has_mesh_file = true;
  draft.road_materials.merge(file.road_materials);
  draft.add_ground(std::move(file.mesh), transform, name);
}

Colour colour_from(double r, double g, double b) {
  const auto channel = [](double share) {
    return static_cast<std::uint8_t>(share > 0 ? std::round(255 * std::min(share, 1.0)) : 0);
  };
  return {channel(r), channel(g), channel(b)};
}

}  // namespace pileup::import
