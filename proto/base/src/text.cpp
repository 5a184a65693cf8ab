#include "pileup/base/text.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace pileup {
namespace {

struct Character {
  std::size_t bytes = 1;
  bool plain = false;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {1, lead >= 0x20 && lead != 0x7F};
  const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (std::size_t i = 1; i < bytes; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0) != 0x80) return {};
    code = code << 6 | (next & 0x3FU);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0xA0, 0x800, 0x10000};  // 0x80 to 0x9F are controls.
  const bool valid =
      code >= kSmallest[bytes] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  const bool steers_layout =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return {bytes, valid && !steers_layout};
}

/// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older, old, row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    older = std::exchange(old, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({old[j] + (a[i] == b[j] ? 0 : 1), row[j] + 1, old[j + 1] + 1});
      if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j])
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
    }
  }
  return row.back();
}

}  // namespace

bool is_plain_text(std::string_view text) {
  while (!text.empty()) {
    const Character next = first_character(text);
    if (!next.plain) return false;
    text.remove_prefix(next.bytes);
  }
  return true;
}

std::string plain_text(std::string_view text, std::size_t max_bytes) {
  std::string result;
  while (!text.empty()) {
    const Character next = first_character(text);
    const std::string_view shown = next.plain ? text.substr(0, next.bytes) : "?";
    if (result.size() + shown.size() > max_bytes) break;
    result += shown;
    text.remove_prefix(next.bytes);
  }
  return result;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string nearest_name(std::string_view word, std::span<const std::string> names) {
  constexpr std::size_t kCompared = 64;  // Bounds the quadratic cost on absurd input.
  const std::string typed = lower_case(word.substr(0, kCompared));
  std::string_view best;
  std::size_t fewest = std::string::npos;
  for (const std::string_view name : names) {
    const std::string known = lower_case(name.substr(0, kCompared));
    const std::size_t edits = edit_distance(typed, known);
    const auto [shorter, longer] = std::minmax({typed.size(), known.size()});
    const bool begins_alike = shorter >= 3 && typed.compare(0, shorter, known, 0, shorter) == 0;
    if (edits < fewest && (edits <= std::max<std::size_t>(1, (longer + 1) / 3) || begins_alike)) {
      fewest = edits;
      best = name;
    }
  }
  return std::string(best);
}

}  // namespace pileup
