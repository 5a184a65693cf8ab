// The land around a circuit with no walls, so that a car which leaves the road can come back.
#include <algorithm>

#include "circuit/road.h"

namespace pileup::import {
namespace {

/// Heights on a square grid, which follow the road and stay under it.
class Terrain {
 public:
  Terrain(const Road& road, double clearance) {
    Bounds box = kNoBounds;
    for (const Station& station : road.stations) grow(box, to_position(station.centre));
    const double margin = 30 * road.width;
    const Vector size = size_of(box) + Vector{2 * margin, 0, 2 * margin};
    corner_ = to_vector(box.min) - Vector{margin, 0, margin};
    cell_ = std::max(1.5 * road.width, std::max(size.x, size.z) / (size.y > 0 ? 160 : 8));
    columns_ = static_cast<std::size_t>(size.x / cell_) + 2;
    heights_.resize(columns_ * (static_cast<std::size_t>(size.z / cell_) + 2));
    follow(road, clearance);
    for (const Station& station : road.stations) {
      for (std::size_t side = 0; side < 2; ++side) {
        for (const double offset : {0.0, station.sides[side].edge, station.sides[side].verge})
          keep_under(station.at(side, offset) - Vector{0, clearance, 0});
      }
    }
  }

  void add_to(Mesh& mesh) const {
    const auto row = static_cast<std::uint32_t>(columns_);
    for (std::uint32_t i = 0; i < heights_.size(); ++i) {
      mesh.vertices.push_back(to_position(point(i)));
      if (i % row == 0 || i < row) continue;
      mesh.triangles.push_back({{i - row - 1, i - 1, i - row}});
      mesh.triangles.push_back({{i - row, i - 1, i}});
    }
  }

 private:
  Vector point(std::size_t i) const {
    const std::size_t row = i / columns_;
    return {corner_.x + cell_ * static_cast<double>(i % columns_), heights_[i],
            corner_.z + cell_ * static_cast<double>(row)};
  }

  std::size_t cell_of(Vector place) const {
    const auto index = [&](double offset, std::size_t count) {
      return static_cast<std::size_t>(
          std::clamp(offset / cell_, 0.0, static_cast<double>(count - 2)));
    };
    return index(place.z - corner_.z, heights_.size() / columns_) * columns_ +
           index(place.x - corner_.x, columns_);
  }

  /// The mean of the road's heights, weighted by nearness.
  void follow(const Road& road, double clearance) {
    const std::size_t stride = std::max<std::size_t>(8, road.stations.size() / 250);
    for (std::size_t i = 0; i < heights_.size(); ++i) {
      const Vector here = point(i);
      double sum = 0, weights = 0;
      for (std::size_t s = 0; s < road.stations.size(); s += stride) {
        const Vector offset = road.stations[s].centre - here;
        const double squared = offset.x * offset.x + offset.z * offset.z + road.width * road.width;
        const double weight = 1 / (squared * squared);
        sum += weight * road.stations[s].centre.y;
        weights += weight;
      }
      heights_[i] = sum / weights - clearance;
    }
  }

  void keep_under(Vector place) {
    const std::size_t first = cell_of(place);
    for (const std::size_t i : {first, first + 1, first + columns_, first + columns_ + 1})
      heights_[i] = std::min(heights_[i], place.y);
  }

  Vector corner_;
  double cell_ = 1;
  std::size_t columns_ = 0;
  std::vector<double> heights_;
};

}  // namespace

Mesh land_mesh(const Road& road) {
  Mesh mesh{.materials = {material_for(Surface::kGrass)}};
  Terrain(road, road.width / 200).add_to(mesh);
  return mesh;
}

}  // namespace pileup::import
