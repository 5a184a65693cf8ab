#include "refuse.h"

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "text_file.h"

namespace pileup::import {

void refuse_with(fmt::string_view format, fmt::format_args args) {
  constexpr std::size_t kLongestMessage = 2000;
  throw InputError(plain_text(fmt::vformat(format, args), kLongestMessage));
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kShown = 80;
  return fmt::format("\"{}{}\"", plain_text(text, kShown), text.size() > kShown ? "..." : "");
}

std::string roughly(double value) {
  return fmt::format("{:g}", parse_number(fmt::format("{:.1e}", value)).value_or(value));
}

std::string did_you_mean(std::string_view word, std::span<const std::string> names) {
  const std::string nearest = nearest_name(word, names);
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", in_quotes(nearest));
}

}  // namespace pileup::import
