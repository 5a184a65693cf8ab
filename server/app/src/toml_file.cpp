#include "toml_file.h"

#include <fmt/format.h>

#include <sstream>

#include "pileup/base/files.h"
#include "pileup/base/text.h"
#include "pileup/import/toml_text.h"
#include "pileup/physics/error.h"

namespace pileup::app {
namespace {

constexpr std::size_t kMaxTomlBytes = 8 << 20;
constexpr std::int64_t kFileFormat = 1;

std::string line_of(const std::string& content, std::size_t number) {
  std::istringstream lines(content);
  std::string line;
  while (number-- > 0) std::getline(lines, line);
  return line;
}

}  // namespace

toml::table read_toml_file(const std::filesystem::path& file,
                           std::span<const std::string> secret_keys) {
  const auto refusal = [&](std::size_t line, std::string_view cause) {
    return InputError(fmt::format("{}:{}: {}", file.string(), line, plain_text(cause, 300)));
  };
  const std::string content = import::toml_text(read_file(file, kMaxTomlBytes), file.string());
  toml::table table;
  try {
    table = toml::parse(content);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    for (const std::string& key : secret_keys) {
      if (line_of(content, line).find(key) == std::string::npos) continue;
      throw refusal(line, fmt::format("not valid TOML; write it once, as {} = \"...\"", key));
    }
    throw refusal(line, error.description());
  }
  if (const toml::node* format = table.get("format");
      format && format->value<std::int64_t>() != kFileFormat) {
    throw refusal(format->source().begin.line, "format: this release reads only format 1");
  }
  table.erase("format");
  return table;
}

std::string place_of(const std::filesystem::path& file, const toml::node& node) {
  return fmt::format("{}:{}", file.string(), node.source().begin.line);
}

std::string unknown_key_text(std::string_view key, std::span<const std::string> known) {
  const std::string shown = plain_text(key, 64);
  const std::string nearest = nearest_name(shown, known);
  return fmt::format("unknown key '{}'{}", shown,
                     nearest.empty() ? "" : "; did you mean '" + nearest + "'?");
}

}  // namespace pileup::app
