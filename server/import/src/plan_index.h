#pragma once

#include <map>
#include <vector>

#include "geometry.h"

namespace pileup::import {

/// Finds the items that are near a place, seen from above.
class PlanIndex {
 public:
  explicit PlanIndex(double reach) : reach_(reach) {}

  void add(Vector place, std::size_t item) {
    cells_[{cell(place.x), cell(place.z)}].push_back(item);
  }

  /// Visits every item within reach, and some that are farther, in a repeatable order.
  template <class Visit>
  void near(Vector place, Visit visit) const {
    const std::int64_t x = cell(place.x), z = cell(place.z);
    for (std::int64_t column = x - 1; column <= x + 1; ++column) {
      const PlanCell last{column, z + 1};
      for (auto at = cells_.lower_bound({column, z - 1}); at != cells_.end() && at->first <= last;
           ++at) {
        for (const std::size_t item : at->second) visit(item);
      }
    }
  }

 private:
  using PlanCell = std::pair<std::int64_t, std::int64_t>;
  std::int64_t cell(double coordinate) const {
    return static_cast<std::int64_t>(std::floor(coordinate / reach_));
  }

  double reach_;
  std::map<PlanCell, std::vector<std::size_t>> cells_;
};

}  // namespace pileup::import
