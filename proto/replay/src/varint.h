#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pileup/physics/error.h"

namespace pileup::replay {

inline void put_varint(std::uint64_t value, std::string& out) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

inline void put_sized(std::string_view bytes, std::string& out) {
  put_varint(bytes.size(), out);
  out += bytes;
}

/// Little-endian.
inline void put_fixed(std::uint64_t value, std::size_t width, std::string& out) {
  for (std::size_t i = 0; i < width; ++i) out += static_cast<char>(value >> (8 * i));
}

// Each takes from the front of `rest`, and throws InputError if it cannot.

inline std::string_view take_bytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) throw InputError("a block ends too soon");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

inline std::uint64_t take_varint(std::string_view& rest, std::uint64_t most = ~std::uint64_t{0}) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(take_bytes(rest, 1)[0]);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80 && value <= most) return value;
    if (byte < 0x80) break;
  }
  throw InputError("a number is over its limit");
}

inline std::string_view take_sized(std::string_view& rest) {
  const std::uint64_t size = take_varint(rest);
  return take_bytes(rest, size);
}

inline std::uint64_t take_fixed(std::string_view& rest, std::size_t width) {
  const std::string_view bytes = take_bytes(rest, width);
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < width; ++i)
    value |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
  return value;
}

}  // namespace pileup::replay
