#include "mesh/gltf_materials.h"

#include <algorithm>

#include "mesh/mesh_file.h"

namespace pileup::import {
namespace {

/// Alpha counts only where the material says so: tools leave other data in an opaque one's.
std::optional<double> alpha_cutoff(const JsonView& material) {
  const std::string_view mode = material["alphaMode"].text();
  if (mode == "BLEND") return std::nullopt;
  return mode == "MASK" ? material["alphaCutoff"].number_or(0.5) : 0;
}

void read_base_texture(GltfData& data, const JsonView& material, const JsonView& info,
                       GltfMaterial& look) {
  const JsonView texture = data.json()["textures"][info["index"]];
  const JsonView image =
      texture["source"] ? texture["source"] : texture["extensions"]["EXT_texture_webp"]["source"];
  if (!image) {
    texture.fail(
        "it has no PNG, JPEG or WebP image; KTX2 (Basis Universal) and the like are not read");
  }
  const JsonView moved = info["extensions"]["KHR_texture_transform"];
  const std::vector<double> offset = moved["offset"].numbers_or({0, 0});
  const std::vector<double> scale = moved["scale"].numbers_or({1, 1});
  const double half = std::clamp(-moved["rotation"].number_or(0) / 2, -1e3, 1e3);
  look.uv = posed({offset[0], offset[1], 0}, {0, 0, exact::sin(half), exact::cos(half)},
                  {scale[0], scale[1], 1});

  // Blender writes -1 for a texture whose UV map it cannot find.
  std::size_t set = 0;
  data.try_looks("the choice of a UV map",
                 [&] { set = (moved["texCoord"] ? moved : info)["texCoord"].whole_or(0); });
  look.material.texture = data.texture(image, alpha_cutoff(material));
  if (look.material.texture >= 0) look.uv_set = fmt::format("TEXCOORD_{}", set);
}

}  // namespace

GltfMaterial read_gltf_material(GltfData& data, const JsonView& index) {
  GltfMaterial look;
  if (!index) return look;
  data.try_looks("a material", [&] {
    const JsonView source = data.json()["materials"][index];
    look.number = index.whole();
    look.material.name = source["name"].text().substr(0, 256);
    const JsonView old = source["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    const JsonView shading = old ? old : source["pbrMetallicRoughness"];
    data.try_looks("a colour", [&] {
      const auto tint = shading[old ? "diffuseFactor" : "baseColorFactor"].numbers_or({1, 1, 1, 1});
      look.material.colour = from_linear(tint[0], tint[1], tint[2]);
    });
    if (const JsonView info = shading[old ? "diffuseTexture" : "baseColorTexture"])
      data.try_looks("a texture", [&] { read_base_texture(data, source, info, look); });
  });
  return look;
}

Colour from_linear(double r, double g, double b) {
  constexpr std::size_t kSteps = 4095;
  static const std::vector<double> encoded = [] {
    std::vector<double> table;
    for (std::size_t i = 0; i <= kSteps; ++i) {
      const double linear = static_cast<double>(i) / kSteps;
      table.push_back(linear <= 0.0031308 ? 12.92 * linear
                                          : 1.055 * exact::pow(linear, 1 / 2.4) - 0.055);
    }
    return table;
  }();
  const auto encode = [](double linear) {
    return encoded[linear > 0 ? static_cast<std::size_t>(std::round(kSteps * std::min(linear, 1.0)))
                              : 0];
  };
  return colour_from(encode(r), encode(g), encode(b));
}

Transform posed(const std::vector<double>& t, const std::vector<double>& r,
                const std::vector<double>& s) {
  const bool turns = std::any_of(r.begin(), r.end(), [](double part) { return part != 0; });
  Transform result =
      (turns ? rotating(r[0], r[1], r[2], r[3]) : Transform{}) * scaling({s[0], s[1], s[2]});
  result.origin = {t[0], t[1], t[2]};
  return result;
}

}  // namespace pileup::import
