#include "model/model_file.h"

#include <meshoptimizer.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "text_file.h"

namespace pileup::import {
namespace {

/// A model with more triangles than twice this also gets this many, for cars that are far off.
constexpr std::size_t kDistantTriangles = 1500;
/// What one material is simplified to at the least.
constexpr std::size_t kFewestTriangles = 12;

Finish finish_named(std::string_view name) {
  std::string joined;
  for (const std::string& word : words_of(name)) joined += word;
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return joined.find(word) != joined.npos; });
  };
  if (has({"paint"})) return Finish::kPaint;
  if (has({"headl", "frontlight", "lightfront"})) return Finish::kHeadlamp;
  if (has({"taill", "brakel", "rearlight", "lightback"})) return Finish::kTailLamp;
  if (has({"glass", "window", "windscreen", "windshield"})) return Finish::kGlass;
  return has({"chrome", "metal"}) ? Finish::kMetal : Finish::kMatte;
}

/// The triangles of one material and one part, with equal corners joined.
class ModelPiece {
 public:
  void add_corner(const Mesh& mesh, std::uint32_t vertex) {
    ModelCorner& corner = corners_.emplace_back(ModelCorner{mesh.vertices[vertex] - Position{}});
    if (!mesh.uvs.empty()) corner.uv = mesh.uvs[vertex];
    if (!mesh.colours.empty()) corner.colour = mesh.colours[vertex];
  }

  void weld() {
    indices.resize(corners_.size());
    std::vector<ModelCorner> distinct(meshopt_generateVertexRemap(
        indices.data(), nullptr, corners_.size(), corners_.data(), corners_.size(), kStride));
    for (std::size_t i = 0; i < indices.size(); ++i) distinct[indices[i]] = corners_[i];
    corners_ = std::move(distinct);
  }

  /// At most this share of `indices`, but for the smallest pieces.
  std::vector<std::uint32_t> simplified(double share) const {
    const std::size_t wanted =
        3 * std::max(kFewestTriangles,
                     static_cast<std::size_t>(share * static_cast<double>(indices.size()) / 3));
    std::vector<std::uint32_t> kept = indices;
    if (kept.size() <= wanted) return kept;
    const float* positions = &corners_[0].position.x;
    std::size_t count = meshopt_simplify(kept.data(), indices.data(), indices.size(), positions,
                                         corners_.size(), kStride, wanted, 0.02F, 0, nullptr);
    // That keeps seams and borders, of which some models have little else.
    if (count > wanted) {
      count = meshopt_simplifySloppy(kept.data(), indices.data(), indices.size(), positions,
                                     corners_.size(), kStride, wanted, 1, nullptr);
    }
    kept.resize(count);
    return kept;
  }

  /// As the model's next material. `distant` uses only corners that `indices` does.
  void append_to(Model& model, std::span<const std::uint32_t> distant) const {
    Mesh& mesh = model.mesh;
    std::map<std::uint32_t, std::uint32_t> placed;
    const auto add = [&](std::span<const std::uint32_t> from, std::vector<Triangle>& triangles) {
      for (std::size_t i = 0; i < from.size(); ++i) {
        const auto [vertex, is_new] =
            placed.try_emplace(from[i], static_cast<std::uint32_t>(mesh.vertices.size()));
        if (is_new) {
          mesh.vertices.push_back(Position{} + corners_[from[i]].position);
          mesh.uvs.push_back(corners_[from[i]].uv);
          mesh.colours.push_back(corners_[from[i]].colour);
        }
        if (i % 3 == 0)
          triangles.push_back({{}, static_cast<std::uint32_t>(mesh.materials.size())});
        triangles.back().vertices[i % 3] = vertex->second;
      }
    };
    add(indices, mesh.triangles);
    add(distant, model.distant);
  }

  std::vector<std::uint32_t> indices;

 private:
  struct ModelCorner {
    Vec3 position;
    std::array<float, 2> uv{};
    Colour colour{255, 255, 255};
    std::uint8_t padding = 0;  ///< Corners are compared byte by byte.
  };
  static constexpr std::size_t kStride = sizeof(ModelCorner);

  std::vector<ModelCorner> corners_;
};

std::string unused_name(const std::string& wanted, const Level& level) {
  const std::string name = plain_text(wanted, kMaxLevelNameBytes - 8);
  return find_model(level, name) ? fmt::format("{} ({})", name, level.models.size() + 1) : name;
}

}  // namespace

MeshFile read_model_file(const ModelSettings& settings, Draft& draft) {
  MeshFile file = read_mesh_file(settings.path, draft);
  if (file.mesh.triangles.size() > kMaxModelFileTriangles) {
    refuse("{}: {} triangles is over the limit of {} in a model; decimate it",
           settings.path.string(), file.mesh.triangles.size(), kMaxModelFileTriangles);
  }
  for (const MeshFile::NodeFaces& object : file.objects) {
    for (std::size_t i = object.first; object.mirrored && i < object.last; ++i)
      std::swap(file.mesh.triangles[i].vertices[1], file.mesh.triangles[i].vertices[2]);
  }
  const double scale = settings.scale.value_or(1);
  const Transform transform =
      transform_of(
          {{}, rotation_about({0, 1, 0}, static_cast<float>(settings.heading.value_or(0)))}) *
      scaling({scale, scale, scale}) * (settings.z_up ? kFromZUp : Transform{});
  for (Position& vertex : file.mesh.vertices) {
    vertex = transform(vertex);
    if (in_world(vertex)) continue;
    refuse("{}: a vertex is over {:g} km from its origin; give it a scale", settings.path.string(),
           kWorldLimit / 1000);
  }
  return file;
}

std::string add_model(const Mesh& mesh, std::span<const std::optional<CarPart>> parts,
                      const ModelSettings& settings, Draft& draft) {
  std::map<std::pair<std::uint32_t, std::optional<CarPart>>, ModelPiece> pieces;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    ModelPiece& piece =
        pieces[{mesh.triangles[i].material, parts.empty() ? std::nullopt : parts[i]}];
    for (const std::uint32_t vertex : mesh.triangles[i].vertices) piece.add_corner(mesh, vertex);
  }
  const std::string file = settings.path.string();
  if (pieces.size() > kMaxModelMaterials) {
    refuse("{}: over the limit of {} materials in a model, counted once for each part", file,
           kMaxModelMaterials);
  }

  const auto count = static_cast<double>(mesh.triangles.size());
  const auto room = static_cast<double>(kMaxModelTriangles - kFewestTriangles * pieces.size());
  const bool too_fine = mesh.triangles.size() > kMaxModelTriangles;
  Model model{.name = unused_name(settings.name, draft.level), .mesh = {.materials = {}}};
  for (auto& [key, piece] : pieces) {
    piece.weld();
    if (too_fine) piece.indices = piece.simplified(room / count);
    piece.append_to(model, count > 2 * kDistantTriangles
                               ? piece.simplified(kDistantTriangles / std::min(count, room))
                               : std::vector<std::uint32_t>{});
    model.mesh.materials.push_back(mesh.materials[key.first]);
    model.roles.push_back({finish_named(mesh.materials[key.first].name), key.second});
  }
  if (model.mesh.triangles.empty()) refuse("{}: its faces have no area", file);
  if (too_fine) {
    draft.warn("{}: its {} triangles are simplified to {}; decimate it to {} to choose how", file,
               mesh.triangles.size(), model.mesh.triangles.size(), kMaxModelTriangles);
  }

  std::size_t all = model.mesh.triangles.size();
  for (const Model& other : draft.level.models) all += other.mesh.triangles.size();
  if (draft.level.models.size() == kMaxModels || all > kMaxAllModelTriangles) {
    refuse("{}: over the limit of {} models, or {} triangles in them, in a level", file, kMaxModels,
           kMaxAllModelTriangles);
  }
  return draft.level.models.emplace_back(std::move(model)).name;
}

}  // namespace pileup::import
