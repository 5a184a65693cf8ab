#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pileup {

/// Valid UTF-8 with no control, line-breaking or direction-overriding character.
bool is_plain_text(std::string_view text);

/// `text` with a "?" for all that is not plain text, cut between characters to `max_bytes`.
std::string plain_text(std::string_view text, std::size_t max_bytes = std::string::npos);

/// Of the ASCII letters only.
std::string lower_case(std::string_view text);
/// Without any of `blanks` at either end.
std::string_view trimmed(std::string_view text, std::string_view blanks = " \t");

/// The name that takes the fewest edits to reach from `word`, if that is a third of its letters
/// at most or one begins as the other does. Otherwise empty.
std::string nearest_name(std::string_view word, std::span<const std::string> names);

}  // namespace pileup
