// How glTF's faces look. A level can do without any of it, so each fault here is a warning.
#pragma once

#include "mesh/gltf_data.h"

namespace pileup::import {

/// A material, with how its texture is laid on.
struct GltfMaterial {
  Material material;
  std::size_t number = SIZE_MAX;  ///< In the file, if it is there.
  std::string uv_set;             ///< Empty without a texture.
  Transform uv;
};

/// `index` holds the number of a material, or nothing.
GltfMaterial read_gltf_material(GltfData& data, const JsonView& index);

/// glTF's colours are linear and ours are sRGB.
Colour from_linear(double r, double g, double b);

/// The transform of a translation, a quaternion and a scale.
Transform posed(const std::vector<double>& t, const std::vector<double>& r,
                const std::vector<double>& s);

}  // namespace pileup::import
