#pragma once

#include <span>

#include "pileup/physics/mesh.h"

namespace pileup::import {

/// `materials` has the index in `all` of each of the piece's.
void append_mesh(Mesh& all, const Mesh& piece, std::span<const std::uint32_t> materials);

/// Moves vertices that are within a millimetre onto one place, so that seams close, and drops faces
/// with no area, faces that repeat another in either winding, and vertices that none uses.
void clean_up(Mesh& mesh);

}  // namespace pileup::import
