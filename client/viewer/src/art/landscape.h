#pragma once

#include <optional>

#include "pileup/physics/mesh.h"

namespace pileup::viewer {

/// Country for a level to stand in. Nothing collides with it.
struct Landscape {
  Mesh hills;  ///< Everywhere below the level's own triangles.
  Mesh trees;  ///< Clear of them.
};

/// Empty if the mesh has no triangles, or too many large ones to fit hills under quickly.
std::optional<Landscape> landscape_around(const Mesh& mesh);

/// A square at the height of `centre` that reaches `reach` metres from it, and then the horizon.
Mesh sea_around(Position centre, double reach);

}  // namespace pileup::viewer
