#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pileup::viewer {

enum class Quality : std::uint8_t { kAuto, kLow, kMedium, kHigh };
inline constexpr std::array<std::string_view, 4> kQualityNames{"auto", "low", "medium", "high"};

struct RenderOptions {
  int samples = 0;  ///< For anti-aliasing; 0 is none.
  int cascades = 1;
  int shadow_size = 1024;
  bool smooth_textures = false;
  float car_detail = 1;
  bool operator==(const RenderOptions&) const = default;
};

/// `software` says that the processor does the drawing.
constexpr RenderOptions render_options(Quality quality, bool software) {
  if (quality == Quality::kAuto) quality = software ? Quality::kLow : Quality::kHigh;
  if (quality == Quality::kLow) return {0, 1, 1024, false, 0.55F};
  if (quality == Quality::kMedium) return {0, 2, 1536, !software, 0.8F};
  return {4, 2, 2048, !software, 1.3F};
}

}  // namespace pileup::viewer
