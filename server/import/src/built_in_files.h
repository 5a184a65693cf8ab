#pragma once

#include <span>
#include <string_view>

namespace pileup::import {

struct BuiltInFile {
  std::string_view name;  ///< Its path under levels/.
  std::string_view content;
};

/// In alphabetical order. The build generates the definition.
std::span<const BuiltInFile> built_in_files();

}  // namespace pileup::import
