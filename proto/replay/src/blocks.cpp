#include "blocks.h"

#include <sodium.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "pileup/physics/world.h"
#include "varint.h"

namespace pileup::replay {

namespace {

void put_head(BlockHead head, std::size_t size, std::string& out) {
  put_fixed(static_cast<std::uint8_t>(head.kind), 1, out);
  put_fixed(size, 4, out);
  put_fixed(head.first, 4, out);
  put_fixed(head.last, 4, out);
}

}  // namespace

void put_preamble(std::string& out) {
  out += kSignature;
  put_fixed(kFormatVersion, 4, out);
}

void put_block(BlockHead head, std::string_view body, std::string& out) {
  put_head(head, body.size(), out);
  out += body;
}

void put_checked_block(BlockHead head, std::string_view body, std::string& out) {
  std::string head_bytes;
  put_head(head, body.size(), head_bytes);
  put_head({BlockKind::kChecksum, 0, head_checksum(head_bytes), body_checksum(body)}, 0, out);
  put_block(head, body, out);
}

std::uint32_t head_checksum(std::string_view head_bytes) {
  std::string covered;
  put_preamble(covered);
  return body_checksum(covered.append(head_bytes));
}

std::uint32_t body_checksum(std::string_view body) {
  constexpr std::array<unsigned char, crypto_shorthash_KEYBYTES> kKey{};
  std::array<char, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(reinterpret_cast<unsigned char*>(hash.data()),
                   reinterpret_cast<const unsigned char*>(body.empty() ? "" : body.data()),
                   body.size(), kKey.data());
  std::string_view bytes(hash.data(), hash.size());
  return static_cast<std::uint32_t>(take_fixed(bytes, 4));
}

BlockHead take_block_head(std::string_view& rest) {
  const auto word = [&] { return static_cast<std::uint32_t>(take_fixed(rest, 4)); };
  return {static_cast<BlockKind>(take_fixed(rest, 1)), word(), word(), word()};
}

std::string compress_block(std::string_view plain) {
  if (ZSTD_compressBound(plain.size()) > kMaxBlockBytes)
    throw InputError("one instant of the world is over the limit of 64 MiB");
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string decompress_block(std::string_view packed) {
  // Its codes for an error and for an unknown size are huge too.
  const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxBlockBytes) throw InputError("a block is damaged or too large");
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) != size)
    throw InputError("a block is damaged");
  return plain;
}

std::string encode_header(const Header& header) {
  std::string bytes;
  put_varint(header.physics_version, bytes);
  put_varint(header.rules_version, bytes);
  put_varint(static_cast<std::uint64_t>(header.tick_rate), bytes);
  put_varint(header.first_tick, bytes);
  put_varint(header.has_inputs ? 1 : 0, bytes);
  put_sized(header.prelude.bytes(), bytes);
  return bytes;
}

Header decode_header(std::string_view bytes) {
  Header header{.physics_version = static_cast<std::uint32_t>(take_varint(bytes, ~0U)),
                .rules_version = static_cast<std::uint32_t>(take_varint(bytes, ~0U)),
                .tick_rate = static_cast<int>(take_varint(bytes, kMaxTickRate)),
                .first_tick = take_varint(bytes, std::uint64_t{1} << 44),
                .has_inputs = take_varint(bytes, 1) == 1,
                .prelude = Journals(std::string(take_sized(bytes)))};
  if (header.tick_rate < kMinTickRate) throw InputError("the tick rate is too low");
  return header;
}

}  // namespace pileup::replay
