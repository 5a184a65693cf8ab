// Reading the arguments of a call to the API. Each throws InputError, with the limit, for a bad
// one.
#pragma once

#include "json.h"

namespace pileup::admin {

inline constexpr std::size_t kMaxPathBytes = 4096;

/// Empty if it is left out. A whole number counts as its digits.
std::string text_argument(const Json& arguments, const char* name, std::size_t max_bytes);
std::string needed_argument(const Json& arguments, const char* name, std::size_t max_bytes);
std::int64_t whole_argument(const Json& arguments, const char* name, std::int64_t usual,
                            std::int64_t most);
/// False if it is left out.
bool flag_argument(const Json& arguments, const char* name);

}  // namespace pileup::admin
