#pragma once

#include <string_view>

namespace pileup {

/// The release, as "major.minor.patch".
std::string_view version();

}  // namespace pileup
