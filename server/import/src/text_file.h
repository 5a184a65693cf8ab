// Text as editors and spreadsheets save it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pileup::import {

/// Reads UTF-8, UTF-16 or Windows-1252, with any line endings. The result is UTF-8 with "\n" and no
/// byte-order mark. Throws InputError, naming `file`, for what is not text.
std::string decode_text(std::string bytes, std::string_view file);

/// Removes the first line from `text` and returns it without its ending.
std::string_view take_line(std::string_view& text);
/// Likewise the first run of characters that are not blank; empty at the end.
std::string_view take_word(std::string_view& text);

/// The runs of letters in a name, in lower case: "RoadEdge_02" has "road" and "edge".
std::vector<std::string> words_of(std::string_view name);

/// Empty unless the whole of `text` is one finite number, written with a decimal point.
std::optional<double> parse_number(std::string_view text);

}  // namespace pileup::import
