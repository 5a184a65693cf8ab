#include "text_file.h"

#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pileup/base/text.h"
#include "refuse.h"

namespace pileup::import {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/// The Unicode encoding that ICU finds, or else Windows-1252. Its guesses among the old code pages
/// need prose, and on a table of numbers would differ between a mesh and its materials.
const char* encoding_of(std::string_view bytes) {
  constexpr int kNoEvidence = 10;  // The confidence that ICU gives to what is merely possible.
  const auto* telling = std::ranges::find_if(bytes, [](char c) { return (c & 0x80) != 0; });
  const std::size_t start = telling == bytes.end() ? 0 : (telling - bytes.begin()) / 4 * 4;
  const std::string_view sample = bytes.substr(start, 1 << 16);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  int count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (int i = 0; i < count && ucsdet_getConfidence(matches[i], &status) > kNoEvidence; ++i) {
    const char* name = ucsdet_getName(matches[i], &status);
    if (std::string_view(name).starts_with("UTF-")) return name;
  }
  return "windows-1252";
}

void unify_line_endings(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

}  // namespace

std::string decode_text(std::string bytes, std::string_view file) {
  const icu::UnicodeString text(bytes.data(), static_cast<int>(bytes.size()), encoding_of(bytes));
  bytes.clear();
  text.toUTF8String(bytes);
  while (bytes.ends_with('\x1A')) bytes.pop_back();  // The end-of-file mark of DOS.
  if (bytes.find('\0') != std::string::npos)
    refuse("{}: not a text file; save it as plain text in UTF-8", file);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  unify_line_endings(bytes);
  return bytes;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view take_word(std::string_view& text) {
  const char* const end = text.data() + text.size();
  const char* first = std::find_if_not(text.data(), end, is_blank);
  const char* last = std::find_if(first, end, is_blank);
  text = {last, end};
  return {first, last};
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char before = ' ';
  for (const char c : name) {
    if (is_upper(c) || is_lower(c)) {
      if (!is_upper(before) && !(is_lower(before) && is_lower(c))) words.emplace_back();
      words.back() += lower_case({&c, 1});
    }
    before = c;
  }
  return words;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace pileup::import
