// The names that expressions can use at one place in a level file, and the expressions themselves.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "level_file/document.h"

namespace pileup::import {

struct Scope {
  std::string file;
  std::string context;  ///< Ends each message from within a group: where it was placed.
  /// Parameters and counters, each a number, text or list with its name as its key. Later ones
  /// hide earlier ones.
  std::vector<TomlNode> values;
  /// Shared by the whole level, since repeats and groups multiply what a small file can ask for.
  std::int64_t* steps_left = nullptr;

  const TomlNode* find(std::string_view name) const;
  /// Throws InputError once the level has used its steps.
  void spend(std::size_t steps) const;
};

/// The steps that a level has. One is a character of an expression, and a table takes 50.
inline constexpr std::int64_t kMaxLevelSteps = 50'000'000;

/// Both throw InputError with the cause alone, as only the caller knows the line.
double evaluate(std::string_view expression, const Scope& scope);
/// Replaces each {name} and {expression}.
std::string fill_in(std::string_view text, const Scope& scope);

}  // namespace pileup::import
