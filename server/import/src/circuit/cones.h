// Formula Student cone maps: blue cones on the left, yellow on the right, orange at the start.
#pragma once

#include <optional>
#include <vector>

#include "circuit/centre_line.h"

namespace pileup::import {

inline constexpr std::size_t kMaxCones = 5000;

enum class ConeType { kBlue, kYellow, kOrange, kBigOrange, kUnknown };

struct TrafficCone {
  Vector position;  ///< At height 0.
  ConeType type = ConeType::kUnknown;
  int line = 0;
};

struct ConeMap {
  std::vector<TrafficCone> cones;  ///< In an order that does not depend on the file's.
  Vector start;
};

/// Empty if no column of the table names the cones' colours. Throws InputError.
std::optional<ConeMap> read_cone_map(const CsvTable& table, double scale);

/// Empty if the blue and yellow cones do not mark one road.
std::optional<CentreLine> road_between_cones(const ConeMap& map, const CircuitSource& source);

/// Adds the cones as props that can be knocked over.
void add_cones(const ConeMap& map, const Transform& placement, const std::string& file,
               Draft& draft);

}  // namespace pileup::import
