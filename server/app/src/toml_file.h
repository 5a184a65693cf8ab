#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <span>
#include <string>

namespace pileup::app {

/// Checks the file's `format` and leaves it out. Throws InputError with the file and line. The
/// message quotes nothing from a line that has one of the `secret_keys`.
toml::table read_toml_file(const std::filesystem::path& file,
                           std::span<const std::string> secret_keys = {});

/// As "server.toml:3".
std::string place_of(const std::filesystem::path& file, const toml::node& node);

/// "unknown key 'prot'; did you mean 'port'?"
std::string unknown_key_text(std::string_view key, std::span<const std::string> known);

}  // namespace pileup::app
