#include "level_file/document.h"

#include <toml++/toml.h>

#include <algorithm>

#include "pileup/import/toml_text.h"
#include "refuse.h"
#include "text_file.h"

namespace pileup::import {
namespace {

constexpr int kMaxTomlDepth = 32;

/// The index of the last character of the string that opens at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string mark(text.substr(at).starts_with(std::string(3, quote)) ? 3 : 1, quote);
  for (at += mark.size(); at < text.size() && !text.substr(at).starts_with(mark); ++at)
    at += quote == '"' && text[at] == '\\';
  at += mark.size() - 1;
  while (mark.size() == 3 && at + 1 < text.size() && text[at + 1] == quote) ++at;
  return at;
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_toml_depth(std::string_view text, const std::string& file) {
  int dots = 0, brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = end_of_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    dots = c == '=' || c == ',' || c == '\n' ? 0 : dots + (c == '.');
    brackets = std::max(0, brackets + (c == '[' || c == '{') - (c == ']' || c == '}'));
    if (dots > kMaxTomlDepth || brackets > kMaxTomlDepth) {
      refuse("{}:{}: nested more than {} deep", file,
             1 + std::count(text.begin(), text.begin() + at, '\n'), kMaxTomlDepth);
    }
  }
}

TomlNode convert(const toml::node& value) {
  TomlNode node{.type = TomlType::kDate, .line = static_cast<int>(value.source().begin.line)};
  if (const toml::table* table = value.as_table()) {
    node.type = TomlType::kTable;
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, item] : *table) entries.emplace_back(&key, &item);
    std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, item] : entries) {
      node.items.push_back(convert(*item));
      node.items.back().key = key->str();
    }
  } else if (const toml::array* list = value.as_array()) {
    node.type = TomlType::kList;
    for (const toml::node& item : *list) node.items.push_back(convert(item));
  } else if (const auto* text = value.as_string()) {
    node.type = TomlType::kText;
    node.text = text->get();
  } else if (const auto* flag = value.as_boolean()) {
    node.type = TomlType::kFlag;
    node.number = flag->get() ? 1 : 0;
  } else if (value.is_number()) {
    node.type = TomlType::kNumber;
    node.number = value.is_integer() ? static_cast<double>(value.as_integer()->get())
                                     : value.as_floating_point()->get();
  }
  return node;
}

}  // namespace

std::string toml_text(std::string bytes, const std::string& file) {
  std::string text = decode_text(std::move(bytes), file);
  check_toml_depth(text, file);
  return text;
}

TomlNode parse_document(std::string bytes, const std::string& file) {
  const std::string text = toml_text(std::move(bytes), file);
  try {
    return convert(toml::parse(text));
  } catch (const toml::parse_error& error) {
    refuse("{}:{}: {}", file, error.source().begin.line, error.description());
  }
}

}  // namespace pileup::import
