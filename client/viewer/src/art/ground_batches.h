#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "pileup/physics/mesh.h"

namespace pileup::viewer {

/// What the ground shader paints. Those that Surface has too come first, in its order.
enum class GroundPaint : std::uint8_t {
  kPlain,
  kRoad,
  kGrass,
  kIce,
  kKerb,
  kWall,
  kDirt,
  kConcrete,
  kTextured,
  kWater,
  kDecal,  ///< Lies on other ground.
};
inline constexpr std::size_t kGroundPaints = 11;

struct GroundVertex {
  Vec3 position;  ///< From its batch's centre.
  std::array<float, 2> uv{};
  Colour colour;
  std::uint8_t padding = 0;
};

/// Nearby triangles of one paint: culled together and drawn in one call.
struct GroundBatch {
  Position centre;
  Vec3 reach;  ///< Half the size of its box.
  GroundPaint paint = GroundPaint::kPlain;
  std::int32_t texture = -1;
  std::uint32_t first_index = 0, index_count = 0;
};

struct GroundBatches {
  std::vector<GroundVertex> vertices;
  std::vector<std::uint32_t> indices;
  std::vector<GroundBatch> batches;
};

/// All zero for a mesh with no vertices.
Bounds bounds_of(const Mesh& mesh);

/// Appends `mesh` in pieces that each have an origin of their own, so that floats hold them as
/// precisely far from the world's origin as near it. `paint` overrides its materials' own.
void add_batches(const Mesh& mesh, GroundBatches& out, std::optional<GroundPaint> paint = {});

}  // namespace pileup::viewer
