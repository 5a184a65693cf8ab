#pragma once

#include "draft.h"

namespace pileup::import {

/// What a level file says of a circuit. What is empty follows from the circuit itself.
struct CircuitStyle {
  std::optional<bool> walls, closed;
  std::optional<double> verge, width;  ///< In metres.
  std::vector<std::string> lines;      ///< The names or numbers of those to take from the files.
  Material road = material_for(Surface::kRoad);
};

/// In lower case, with their dots.
const std::vector<std::string>& circuit_extensions();

/// Adds the road of one file, or between the edges in two, and its course if it is the first.
void add_circuit(const std::vector<std::filesystem::path>& paths, ImportSettings settings,
                 const CircuitStyle& style, Draft& draft);

}  // namespace pileup::import
