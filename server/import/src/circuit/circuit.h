#pragma once

#include "draft.h"

namespace pileup::import {

struct CircuitStyle {
  bool walls = true;
  std::optional<bool> closed;   ///< Empty: judged from its ends.
  std::optional<double> verge;  ///< In metres. Empty: in proportion to the road.
  Material road = material_for(Surface::kRoad);
};

/// Adds the road of a CSV file to the draft, and its course if it is the first.
void add_circuit(const std::filesystem::path& path, ImportSettings settings,
                 const CircuitStyle& style, Draft& draft);

}  // namespace pileup::import
