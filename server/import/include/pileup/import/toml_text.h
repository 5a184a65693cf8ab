// How every TOML file that people write by hand is read: levels, and the server's settings.
#pragma once

#include <string>

namespace pileup::import {

/// The bytes of a file in any encoding and with any line ends, as text that is safe to give the
/// parser. Throws InputError, naming `file`.
std::string toml_text(std::string bytes, const std::string& file);

}  // namespace pileup::import
