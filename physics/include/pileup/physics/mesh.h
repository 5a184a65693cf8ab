#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "pileup/physics/math.h"

namespace pileup {

inline constexpr std::size_t kMaxTriangles = 8'000'000;

/// sRGB.
struct Colour {
  std::uint8_t r = 200, g = 200, b = 200;
  bool operator==(const Colour&) const = default;
};

/// What a viewer paints on a material that has no texture.
enum class Surface : std::uint8_t { kPlain, kRoad, kGrass, kIce, kKerb, kWall, kDirt, kConcrete };

struct Material {
  std::string name;
  float grip = 1;        ///< Multiplies the tyres' grip; 0 to 4.
  bool collides = true;  ///< False for scenery.
  Surface surface = Surface::kPlain;
  Colour colour;
  std::int32_t texture = -1;  ///< Index into Level::textures, or -1.
  bool operator==(const Material&) const = default;
};

struct Triangle {
  std::array<std::uint32_t, 3> vertices{};  ///< In either winding: triangles are two-sided.
  std::uint32_t material = 0;
  bool operator==(const Triangle&) const = default;
};

/// Vertices may repeat a position, as at a texture seam; Ground joins those that are equal.
struct Mesh {
  std::vector<Position> vertices;
  /// One for each vertex, or none. On kRoad and kKerb with no texture, u runs from 0 at the left
  /// edge to 1 at the right, and v is metres along the road.
  std::vector<std::array<float, 2>> uvs;
  std::vector<Colour> colours;  ///< One for each vertex, or none. Multiplies the material's.
  std::vector<Triangle> triangles;
  std::vector<Material> materials{Material{}};
  bool operator==(const Mesh&) const = default;
};

}  // namespace pileup
