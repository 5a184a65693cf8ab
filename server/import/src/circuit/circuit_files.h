#pragma once

#include "circuit/circuit.h"
#include "circuit/cones.h"

namespace pileup::import {

/// It has a road, cones or both.
struct CircuitPlan {
  std::optional<CentreLine> road;
  std::optional<ConeMap> cones;
};

/// Reads a circuit in any format. Throws InputError.
CircuitPlan read_circuit(const std::vector<std::filesystem::path>& paths,
                         const ImportSettings& settings, const CircuitStyle& style, Draft& draft);

}  // namespace pileup::import
