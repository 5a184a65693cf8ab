#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "pileup/sdk/options.h"

namespace pileup::bots {

/// The bots' lasting keys and their tickets. By default there are none, and nothing is kept.
class Credentials {
 public:
  Credentials() = default;
  /// `tickets`, unless empty, is a file of one ticket a line, in any order. Throws InputError.
  Credentials(std::filesystem::path key_dir, const std::filesystem::path& tickets);

  /// The public key of the bot of this number, which is made if missing.
  std::string key(std::uint32_t bot) const;
  /// Gives the bot its key, and its ticket if it has one.
  void equip(std::uint32_t bot, ClientOptions& options) const;

 private:
  std::filesystem::path key_file(std::uint32_t bot) const;

  std::filesystem::path key_dir_;
  std::map<std::string, std::string> tickets_;  ///< By player key.
};

}  // namespace pileup::bots
