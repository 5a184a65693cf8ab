// Bit streams, lowest bit first. The writer and the reader have the same calls, so that one
// function describes a layout for both.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "pileup/physics/error.h"

namespace pileup::wire {

static_assert(std::endian::native == std::endian::little, "the codecs copy words as they lie");

/// To the nearest, halves away from zero, within `limit` either way. NaN gives 0.
inline std::int32_t rounded(double value, double limit) {
  if (!(std::abs(value) <= limit)) value = value > 0 ? limit : value < 0 ? -limit : 0;
  return static_cast<std::int32_t>(value + std::copysign(0.5, value));
}

inline constexpr int kHighestOrder = 15;
inline constexpr std::uint32_t kSmallNumbers = 128;

/// By order and value: BitWriter::number()'s bits, shifted left by 8, and how many they are.
inline constexpr auto kSmallCodes = [] {
  std::array<std::array<std::uint32_t, kSmallNumbers>, kHighestOrder + 1> codes{};
  for (std::uint32_t order = 0; order <= kHighestOrder; ++order) {
    for (std::uint32_t value = 0; value < kSmallNumbers; ++value) {
      const std::uint32_t biased = value + (1U << order);
      const std::uint32_t width = 31 - std::countl_zero(biased), zeros = width - order;
      codes[order][value] = ((biased ^ 1U << width) << 1 | 1) << zeros << 8 | (zeros + width + 1);
    }
  }
  return codes;
}();

/// The caller sees that there is room, and 8 bytes to spare. To take back what was written, assign
/// an earlier copy.
class BitWriter {
 public:
  static constexpr bool kReads = false;

  explicit BitWriter(char* start) : start_(start), next_(start) {}

  /// `value` fits in `count` bits, of which there are 56 at most.
  [[gnu::always_inline]] void bits(std::uint64_t value, int count) {
    held_ |= value << used_;
    used_ += static_cast<unsigned>(count);
    std::memcpy(next_, &held_, sizeof held_);
    next_ += used_ >> 3;
    held_ >>= used_ & ~7U;
    used_ &= 7;
  }
  [[gnu::always_inline]] void flag(bool value) { bits(value, 1); }

  /// An Exp-Golomb code: short for values near 2 to the power of `order`, at most kHighestOrder.
  [[gnu::always_inline]] void number(std::uint32_t value, int order) {
    if (value < kSmallNumbers) [[likely]] {
      const std::uint32_t code = kSmallCodes[order][value];
      return bits(code >> 8, static_cast<int>(code & 0xFF));
    }
    const std::uint64_t biased = std::uint64_t{value} + (std::uint64_t{1} << order);
    const int width = 63 - std::countl_zero(biased);
    const int zeros = width - order;
    const std::uint64_t code = (biased ^ (std::uint64_t{1} << width)) << 1 | 1;
    if (zeros + width < 56) [[likely]] {
      bits(code << zeros, zeros + width + 1);
    } else {
      bits(0, zeros);
      bits(code, width + 1);
    }
  }

  /// The difference from `expected`, in the order 0, -1, 1, -2, 2...
  [[gnu::always_inline]] void offset(std::int32_t value, std::int32_t expected, int order) {
    const std::int32_t difference = value - expected;
    number(
        static_cast<std::uint32_t>(difference) << 1 ^ static_cast<std::uint32_t>(difference >> 31),
        order);
  }

  /// The nearest whole number of steps, of which there are `steps` to the unit.
  void scaled(float value, int steps, int order) {
    offset(rounded(double{value} * steps, 1 << 24), 0, order);
  }

  std::size_t bytes() const { return static_cast<std::size_t>(next_ - start_) + (used_ != 0); }
  /// Clears what a write that was taken back left in the last byte.
  std::size_t finish() {
    bits(0, 0);
    return bytes();
  }

 private:
  char* start_;
  char* next_;
  std::uint64_t held_ = 0;
  unsigned used_ = 0;
};

/// Throws InputError past the end, and for a value that its variable cannot hold.
class BitReader {
 public:
  static constexpr bool kReads = true;

  explicit BitReader(std::string_view bytes) : end_(bytes.size() * 8) {
    if (bytes.size() > kMostBytes) throw InputError("a packed message is too long");
    std::copy(bytes.begin(), bytes.end(), padded_.begin());
    std::fill_n(padded_.begin() + static_cast<std::ptrdiff_t>(bytes.size()), 8, 0);
  }

  template <class T>
  void bits(T& value, int count) {
    value = static_cast<T>(take(count));
  }
  void flag(bool& value) { value = take(1) != 0; }

  template <class T>
  void number(T& value, int order) {
    const std::uint64_t word = peek();
    const int zeros = std::countr_zero(word | std::uint64_t{1} << 40);
    const int width = zeros + order;
    if (width > 32) out_of_range();
    const std::uint64_t top = std::uint64_t{1} << width;
    std::uint64_t rest = word >> (zeros + 1) & (top - 1);
    if (zeros + width < 56) [[likely]] {
      skip(zeros + width + 1);
    } else {
      skip(zeros + 1);
      rest = take(width);
    }
    store(value, (rest | top) - (std::uint64_t{1} << order));
  }

  template <class T>
  void offset(T& value, std::int32_t expected, int order) {
    std::uint32_t code = 0;
    number(code, order);
    store(value, expected + (std::int64_t{code >> 1} ^ -std::int64_t{code & 1}));
  }

  void scaled(float& value, int steps, int order) {
    std::int32_t count = 0;
    offset(count, 0, order);
    value = static_cast<float>(count) / static_cast<float>(steps);
  }

  std::size_t position() const { return position_; }

  [[noreturn, gnu::noinline]] static void out_of_range() {
    throw InputError("a packed message has a number out of range");
  }

 private:
  static constexpr std::size_t kMostBytes = 1200;

  /// At least 57 bits.
  std::uint64_t peek() const {
    std::uint64_t word = 0;
    std::memcpy(&word, padded_.data() + (position_ >> 3), sizeof word);
    return word >> (position_ & 7);
  }
  void skip(int count) {
    position_ += static_cast<std::size_t>(count);
    if (position_ > end_) cut_short();
  }
  [[noreturn, gnu::noinline]] static void cut_short() {
    throw InputError("a packed message is cut short");
  }
  std::uint64_t take(int count) {
    const std::uint64_t value = peek() & ((std::uint64_t{1} << count) - 1);
    skip(count);
    return value;
  }
  template <class T, class Wide>
  static void store(T& value, Wide wide) {
    if (!std::in_range<T>(wide)) out_of_range();
    value = static_cast<T>(wide);
  }

  std::array<char, kMostBytes + 8> padded_;
  std::size_t position_ = 0;
  std::size_t end_;
};

// Packed bits travel as field 1 of a protocol buffer. Framing that by hand keeps the library, and
// its allocations, off the tick.

inline constexpr std::size_t kEnvelopeBytes = 3;
inline constexpr char kEnvelopeTag = 0x0A;

/// Writes the tag and length into the kEnvelopeBytes before `body`.
inline std::string_view close_envelope(char* body, std::size_t size) {
  char* start = body;
  if (size >= 128) *--start = static_cast<char>(size >> 7);
  *--start = static_cast<char>(size >= 128 ? size | 128 : size);
  *--start = kEnvelopeTag;
  return {start, static_cast<std::size_t>(body - start) + size};
}

/// Empty if the message begins with another field. Any later fields are skipped.
inline std::optional<std::string_view> open_envelope(std::string_view message) {
  if (message.empty() || message[0] != kEnvelopeTag) return std::nullopt;
  const auto byte = [&](std::size_t at) -> std::size_t {
    return at < message.size() ? static_cast<unsigned char>(message[at]) : 0;
  };
  const std::size_t start = byte(1) < 128 ? 2 : 3;
  const std::size_t size = start == 2 ? byte(1) : (byte(1) & 127) | byte(2) << 7;
  if (start + size > message.size()) throw InputError("a packed message is cut short");
  return message.substr(start, size);
}

}  // namespace pileup::wire
