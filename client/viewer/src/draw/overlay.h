#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "draw/camera_view.h"
#include "pileup/physics/mesh.h"

namespace pileup::viewer {

/// A colour with its alpha multiplied in, so that paint and light can share a draw call.
struct Ink {
  std::uint8_t r = 0, g = 0, b = 0, a = 0;
  bool operator==(const Ink&) const = default;
};

/// Covers what is behind it.
Ink paint_ink(Colour colour, float opacity = 1);
/// Adds to what is behind it.
Ink light_ink(Colour colour, float strength = 1);

struct OverlayVertex {
  Vec3 position;
  std::array<float, 2> fade{};  ///< The ink thins to nothing where this has length 1.
  Ink ink;
};

/// Unlit shapes over the solid world, placed in metres from the camera.
struct Overlay {
  std::vector<OverlayVertex> triangles;
  std::vector<OverlayVertex> lines;
  std::vector<OverlayVertex> xray_lines;  ///< Seen through everything.

  void clear();
  void add_quad(const std::array<OverlayVertex, 4>& corners);
  /// A soft ellipse with these two half axes.
  void add_blot(Vec3 centre, Vec3 u, Vec3 v, Ink ink);
  /// A strip with soft sides that faces the camera.
  void add_beam(Vec3 from, Vec3 to, float width, Ink ink);
  void add_line(Vec3 from, Vec3 to, Ink ink);
  void add_xray_line(Vec3 from, Vec3 to, Ink ink);
};

}  // namespace pileup::viewer
