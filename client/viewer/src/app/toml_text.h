// Values as TOML writes them.
#pragma once

#include <string>
#include <string_view>

#include "pileup/base/text.h"

namespace pileup::viewer {

inline std::string toml_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : plain_text(text)) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

template <class Items, class Format>
std::string toml_list(const Items& items, Format format) {
  std::string out;
  for (const auto& item : items) out += (out.empty() ? "" : ", ") + format(item);
  return '[' + out + ']';
}

}  // namespace pileup::viewer
