#pragma once

#include <array>

#include "collision/convex.h"
#include "rigid/pools.h"

namespace pileup::rigid {

/// Of one kilogram, distribution evenly through some shapes.
struct MassDistribution {
  Vec3 centre;
  Quat axes;     ///< The principal axes.
  Vec3 inertia;  ///< About them, in m².
};

/// Adds up the volumes of a prop's shapes. Where two overlap, both count.
class MassSum {
 public:
  void add(const Convex& convex);
  /// `weight` stands for its volume.
  void add_point(Vec3 point, double weight);
  MassDistribution distribution() const;

 private:
  using Triple = std::array<double, 3>;
  /// Adds `weight` times the products of the coordinates of `point`.
  void add_products(const Triple& point, double weight);
  void add_round(const Convex& convex);
  void add_tetrahedron(const std::array<Vec3, 4>& corners);

  double volume_ = 0;
  Triple moment_{};
  std::array<Triple, 3> products_{};
};

}  // namespace pileup::rigid
