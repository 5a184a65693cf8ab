#pragma once

#include <span>
#include <vector>

#include "pileup/physics/mesh.h"

namespace pileup::import {

/// Cuts the faces of one mesh, concave ones too, into triangles.
class Triangulator {
 public:
  /// Adds n - 2 triangles for n corners, whatever their shape. Throws InputError with the cause
  /// alone for too few or too many corners.
  void add_face(Mesh& mesh, std::span<const std::uint32_t> corners, std::uint32_t material);

 private:
  struct RingVertex {
    double x = 0, y = 0;  ///< In the face's plane, where it runs anticlockwise.
    std::uint32_t vertex = 0;
  };

  static double turn(const RingVertex& a, const RingVertex& b, const RingVertex& c);
  void flatten(const Mesh& mesh, std::span<const std::uint32_t> corners);
  bool is_convex() const;
  bool is_ear(std::size_t tip);

  std::vector<RingVertex> ring_;
  std::size_t work_ = 0;
};

}  // namespace pileup::import
