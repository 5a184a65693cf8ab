#include "mesh/textures.h"

#include <stb/stb_image.h>
#include <webp/decode.h>

#include <memory>

#include "pileup/physics/error.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxImageBytes = std::size_t{128} << 20;
constexpr int kMaxImageSide = 8192;
/// Every client downloads every texture, so they are sent no larger than this.
constexpr int kSentTextureSide = 1024;

/// Averages each square of `factor` by `factor` pixels.
Texture shrunk(const std::uint8_t* rgba, std::size_t width, std::size_t height,
               std::size_t factor) {
  Texture texture{static_cast<std::uint32_t>((width + factor - 1) / factor),
                  static_cast<std::uint32_t>((height + factor - 1) / factor)};
  for (std::size_t top = 0; top < height; top += factor) {
    for (std::size_t left = 0; left < width; left += factor) {
      const std::size_t bottom = std::min(top + factor, height);
      const std::size_t right = std::min(left + factor, width);
      std::array<std::size_t, 4> sums{};
      for (std::size_t y = top; y < bottom; ++y) {
        for (std::size_t at = 4 * left; at < 4 * right; ++at)
          sums[at % 4] += rgba[4 * y * width + at];
      }
      for (const std::size_t sum : sums)
        texture.rgba.push_back(static_cast<std::uint8_t>(sum / ((bottom - top) * (right - left))));
    }
  }
  return texture;
}

/// Only pixels are kept, so nothing else in the file can reach a client.
Texture decode_texture(const std::string& bytes, std::size_t room, std::optional<double> cutoff) {
  if (bytes.size() > kMaxImageBytes) refuse("it is over {} MiB", kMaxImageBytes >> 20);
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  int width = 0, height = 0, channels = 0;
  const bool webp = WebPGetInfo(data, bytes.size(), &width, &height) != 0;
  if (!webp && stbi_info_from_memory(data, size, &width, &height, &channels) == 0)
    refuse("it is not a PNG, JPEG, WebP, BMP or TGA image");
  if (std::max({width, height, -height}) > kMaxImageSide)
    refuse("it is over {} pixels wide or tall", kMaxImageSide);

  const std::unique_ptr<std::uint8_t, void (*)(void*)> pixels(
      webp ? WebPDecodeRGBA(data, bytes.size(), &width, &height)
           : stbi_load_from_memory(data, size, &width, &height, &channels, 4),
      webp ? WebPFree : stbi_image_free);
  if (!pixels || width < 1 || height < 1) refuse("the image is damaged");
  for (std::size_t at = 3; cutoff && at < std::size_t{4} * width * height; at += 4)
    pixels.get()[at] = pixels.get()[at] >= 255 * *cutoff ? 255 : 0;

  // Each takes at most an eighth of what is left, so that the last ones find room too.
  int factor = 1;
  const auto side = [&] { return (std::max(width, height) + factor - 1) / factor; };
  while (side() > 1 && (side() > kSentTextureSide || std::size_t{32} * side() * side() > room))
    factor *= 2;
  if (room < 4) refuse("the level's textures are over {} MiB", kMaxTextureBytes >> 20);
  return shrunk(pixels.get(), width, height, factor);
}

}  // namespace

std::int32_t add_texture(const std::string& key, const std::function<std::string()>& read,
                         const std::filesystem::path& mesh, Draft& draft,
                         std::optional<double> cutoff) {
  const auto [entry, is_new] = draft.textures.try_emplace(
      fmt::format("{}\n{}\n{}", mesh.string(), key, cutoff.value_or(-1)), -1);
  if (!is_new) return entry->second;
  std::vector<Texture>& textures = draft.level.textures;
  try {
    if (draft.textures.size() > kMaxTextures) refuse("over the limit of {}", kMaxTextures);
    std::size_t room = kMaxTextureBytes;
    for (const Texture& texture : textures) room -= texture.rgba.size();
    textures.push_back(decode_texture(read(), room, cutoff));
    entry->second = static_cast<std::int32_t>(textures.size() - 1);
  } catch (const InputError& error) {
    draft.warn("{}: the texture {} is left out: {}", mesh.string(), in_quotes(key), error.what());
  }
  return entry->second;
}

std::int32_t add_texture_file(const std::string& name, const std::filesystem::path& mesh,
                              Draft& draft, std::optional<double> cutoff) {
  const auto read = [&] {
    return draft.sources.read(
        draft.sources.companion(mesh, name, {".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga"}),
        kMaxImageBytes);
  };
  return add_texture(name, read, mesh, draft, cutoff);
}

}  // namespace pileup::import
