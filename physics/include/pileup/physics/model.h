// How a car or a prop looks, where a level gives it a shape of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pileup/physics/damage.h"
#include "pileup/physics/mesh.h"

namespace pileup {

inline constexpr std::size_t kMaxModels = 256;
inline constexpr std::size_t kMaxModelTriangles = 20'000;  ///< In one, as is the next.
inline constexpr std::size_t kMaxModelMaterials = 256;
inline constexpr std::size_t kMaxAllModelTriangles = 1'000'000;

/// kPaint takes the colour of the driver, or of the prop.
enum class Finish : std::uint8_t { kPaint, kMatte, kGlass, kMetal, kHeadlamp, kTailLamp };

/// What the triangles of one material are.
struct ModelRole {
  Finish finish = Finish::kMatte;
  std::optional<CarPart> part;  ///< Empty for the body.
  bool operator==(const ModelRole&) const = default;
};

struct Model {
  std::string name;
  /// In metres, in a prop's own frame. A car's has the car's axes, and is stretched to fit its
  /// spec.
  Mesh mesh;
  std::vector<ModelRole> roles;   ///< One for each of the mesh's materials.
  std::vector<Triangle> distant;  ///< Fewer, of the same vertices; empty if the mesh has few.
  bool operator==(const Model&) const = default;
};

}  // namespace pileup
