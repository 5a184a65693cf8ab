// Big-endian fields in byte buffers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace pileup::transport {

using Bytes = std::span<const std::uint8_t>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The caller sees that the buffer has room.
class ByteWriter {
 public:
  explicit ByteWriter(std::span<std::uint8_t> buffer) : buffer_(buffer) {}

  ByteWriter& number(std::uint64_t value, std::size_t width) {
    while (width-- > 0) buffer_[size_++] = static_cast<std::uint8_t>(value >> (8 * width));
    return *this;
  }
  ByteWriter& bytes(Bytes data) {
    std::ranges::copy(data, buffer_.data() + size_);
    size_ += data.size();
    return *this;
  }
  ByteWriter& pad_to(std::size_t size) {
    while (size_ < size) buffer_[size_++] = 0;
    return *this;
  }
  std::size_t size() const { return size_; }
  Bytes written() const { return buffer_.first(size_); }

 private:
  std::span<std::uint8_t> buffer_;
  std::size_t size_ = 0;
};

/// Reading past the end gives zeros or nothing, and clears ok().
class ByteReader {
 public:
  explicit ByteReader(Bytes data) : rest_(data) {}

  Bytes bytes(std::size_t count) {
    if (count > rest_.size()) ok_ = false;
    if (!ok_) return {};
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  template <class T = std::uint32_t>
  T number(std::size_t width) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes(width)) value = value << 8 | byte;
    return static_cast<T>(value);
  }
  template <std::size_t N>
  std::array<std::uint8_t, N> array() {
    std::array<std::uint8_t, N> result{};
    std::ranges::copy(bytes(N), result.begin());
    return result;
  }
  Bytes rest() const { return rest_; }
  bool ok() const { return ok_; }

 private:
  Bytes rest_;
  bool ok_ = true;
};

}  // namespace pileup::transport
