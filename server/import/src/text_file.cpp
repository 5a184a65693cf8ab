#include "text_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pileup/base/text.h"
#include "refuse.h"

namespace pileup::importing {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

void append_utf8(std::string& text, char32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr char32_t kLead[] = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[extra] | code >> (6 * extra));
  for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian, std::string_view file) {
  if (bytes.size() % 2 != 0) refuse("{}: UTF-16 text that is cut short", file);
  const auto unit_at = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
           static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if (code >> 10 == 0x36 && at + 2 < bytes.size() && unit_at(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

bool looks_like_utf8(std::string_view bytes) {
  int owed = 0;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte >> 6 == 2) != (owed > 0)) return false;
    owed = byte >= 0xF0 ? 3 : byte >= 0xE0 ? 2 : byte >= 0xC0 ? 1 : std::max(owed - 1, 0);
  }
  return owed == 0;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) append_utf8(text, static_cast<unsigned char>(c));
  return text;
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
  const bool two = bytes.size() >= 2;
  if (bytes.starts_with("\xFE\xFF") || (two && bytes[0] == 0 && bytes[1] != 0)) {
    bytes = from_utf16(bytes, true, file);
  } else if (bytes.starts_with("\xFF\xFE") || (two && bytes[0] != 0 && bytes[1] == 0)) {
    bytes = from_utf16(bytes, false, file);
  } else if (!looks_like_utf8(bytes)) {
    bytes = from_latin1(bytes);
  }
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

}  // namespace pileup::importing
