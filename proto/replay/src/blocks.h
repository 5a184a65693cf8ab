// A file is a signature and a version, then blocks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pileup/replay/frame.h"

namespace pileup::replay {

inline constexpr std::string_view kSignature = "PLUPRPLY";
inline constexpr std::uint32_t kFormatVersion = 1;
inline constexpr std::size_t kPreambleBytes = 12;
inline constexpr std::size_t kBlockHeadBytes = 13;
/// Of any block but the level, compressed or not.
inline constexpr std::size_t kMaxBlockBytes = 64 << 20;

/// Readers skip higher numbers.
enum class BlockKind : std::uint8_t {
  kNone = 0,
  kHeader = 1,
  kLevel = 2,
  kKeyFrames = 3,  ///< The first frame needs no earlier one.
  kFrames = 4,
  kEnd = 5,
  /// Has no body. Its `first` is the checksum of the next block's head, and `last` that of its
  /// body.
  kChecksum = 6,
};

struct BlockHead {
  BlockKind kind = BlockKind::kNone;
  std::uint32_t size = 0;
  std::uint32_t first = 0;  ///< The ticks of its first and last frames, from Header::first_tick.
  std::uint32_t last = 0;
};

void put_preamble(std::string& out);
/// Ignores `head.size`.
void put_block(BlockHead head, std::string_view body, std::string& out);
/// The same, after a block of checksums.
void put_checked_block(BlockHead head, std::string_view body, std::string& out);
/// A head's covers the preamble too, which tells a damaged preamble from that of another format.
std::uint32_t head_checksum(std::string_view head_bytes);
std::uint32_t body_checksum(std::string_view body);
BlockHead take_block_head(std::string_view& rest);

/// With a checksum.
std::string compress_block(std::string_view plain);
std::string decompress_block(std::string_view packed);

std::string encode_header(const Header& header);
Header decode_header(std::string_view bytes);

}  // namespace pileup::replay
