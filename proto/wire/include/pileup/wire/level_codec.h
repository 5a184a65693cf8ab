// A level as it is sent, cached and kept in replays.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "pileup/physics/level.h"

namespace pileup::wire {

inline constexpr std::size_t kMaxPackedLevelBytes = std::size_t{256} << 20;
/// Once decompressed.
inline constexpr std::size_t kMaxUnpackedLevelBytes = std::size_t{512} << 20;

/// SHA-256 of the packed bytes.
using LevelHash = std::array<std::uint8_t, 32>;

/// Loses no bit. Throws InputError if the level is over either limit.
std::string pack_level(const Level& level);

/// Gives a level that has passed validate(), or throws InputError.
Level unpack_level(std::string_view packed, std::size_t max_bytes = kMaxUnpackedLevelBytes);

LevelHash hash_level(std::string_view packed);
/// 64 hexadecimal digits, and so safe as a file's name.
std::string to_hex(const LevelHash& hash);

}  // namespace pileup::wire
