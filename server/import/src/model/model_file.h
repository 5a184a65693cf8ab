// Makes the Model of a car or a prop from a mesh file.
#pragma once

#include <span>

#include "mesh/mesh_file.h"

namespace pileup::import {

/// Of a file, before it is simplified.
inline constexpr std::size_t kMaxModelFileTriangles = 2'000'000;

/// What a level file says of a model, besides its file.
struct ModelSettings {
  std::string name;  ///< As the level file spells the file's.
  std::filesystem::path path;
  std::optional<double> scale;
  bool z_up = false;
  std::optional<double> heading;
};

/// A mesh file, in metres with +Y up.
MeshFile read_model_file(const ModelSettings& settings, Draft& draft);

/// Adds it to the level, simplified if need be, and returns its name there. `parts` is empty, or
/// has one for each triangle.
std::string add_model(const Mesh& mesh, std::span<const std::optional<CarPart>> parts,
                      const ModelSettings& settings, Draft& draft);

/// Gives the spec this body, and the size and wheels that go with it.
void give_car_model(const ModelSettings& settings, bool sized, CarSpec& spec, Draft& draft);

/// One hull for each node, or one for all if there are more nodes than a prop has shapes.
std::vector<Shape> hulls_of(const MeshFile& file);

}  // namespace pileup::import
