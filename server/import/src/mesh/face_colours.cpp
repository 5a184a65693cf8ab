#include "mesh/face_colours.h"

#include <algorithm>

namespace pileup::import {
namespace {

Colour mean_colour(const Texture& texture) {
  std::array<double, 4> sums{};
  for (std::size_t i = 0; i < texture.rgba.size(); ++i) sums[i % 4] += texture.rgba[i];
  const auto mean = [&](std::size_t channel) {
    return static_cast<std::uint8_t>(4 * sums[channel] / static_cast<double>(texture.rgba.size()));
  };
  return {mean(0), mean(1), mean(2)};
}

/// A face that takes a speck of a palette has that colour; one that a pattern covers has `mean`.
Colour texture_colour(const Mesh& mesh, const Triangle& triangle, const Texture& texture,
                      Colour mean) {
  if (mesh.uvs.empty()) return mean;
  std::array<std::size_t, 2> texel{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto [a, b, c] = triangle.vertices;
    const auto [low, high] = std::minmax({mesh.uvs[a][axis], mesh.uvs[b][axis], mesh.uvs[c][axis]});
    if (high - low > 0.1F) return mean;
    const double middle = (static_cast<double>(low) + high) / 2;
    const std::size_t side = axis == 0 ? texture.width : texture.height;
    texel[axis] =
        static_cast<std::size_t>((middle - std::floor(middle)) * static_cast<double>(side)) % side;
  }
  const std::uint8_t* rgba = &texture.rgba[4 * (texel[1] * texture.width + texel[0])];
  return {rgba[0], rgba[1], rgba[2]};
}

}  // namespace

Colour tinted(Colour colour, Colour tint, double light) {
  const auto channel = [&](double a, double b) {
    return static_cast<std::uint8_t>(std::clamp(a * b / 255 * light, 0.0, 255.0));
  };
  return {channel(colour.r, tint.r), channel(colour.g, tint.g), channel(colour.b, tint.b)};
}

FaceColours::FaceColours(const Level& level) : level_(level) {
  for (const Texture& texture : level.textures) means_.push_back(mean_colour(texture));
}

Colour FaceColours::of(const Triangle& triangle) const {
  const Mesh& mesh = level_.mesh;
  const Material& material = mesh.materials[triangle.material];
  Colour colour = material.colour;
  if (const std::int32_t texture = material.texture; texture >= 0)
    colour =
        tinted(colour, texture_colour(mesh, triangle, level_.textures[texture], means_[texture]));
  return mesh.colours.empty() ? colour : tinted(colour, mesh.colours[triangle.vertices[0]]);
}

}  // namespace pileup::import
