#include "stun.h"

#include <openssl/hmac.h>

#include <algorithm>
#include <boost/crc.hpp>

namespace pileup::web {
namespace {

// From RFC 8489.
constexpr std::size_t kStunHeaderBytes = 20, kSha1Bytes = 20;
constexpr std::array<std::uint8_t, 4> kMagicCookie{0x21, 0x12, 0xA4, 0x42};
constexpr std::uint16_t kXorMappedAddress = 0x0020, kMessageIntegrity = 0x0008,
                        kFingerprint = 0x8028;
constexpr std::uint32_t kFingerprintMask = 0x5354554E;

void put_number(std::uint8_t* at, std::size_t value, std::size_t width) {
  while (width-- > 0) *at++ = static_cast<std::uint8_t>(value >> (8 * width));
}

/// Counts the attribute in the header, and gives the place for its value.
std::uint8_t* add_attribute(transport::Datagram& message, std::uint16_t type, std::size_t size) {
  std::uint8_t* start = message.data.data() + message.size;
  put_number(start, type, 2);
  put_number(start + 2, size, 2);
  message.size = static_cast<std::uint16_t>(message.size + 4 + size);
  put_number(&message.data[2], message.size - kStunHeaderBytes, 2);
  return start + 4;
}

void add_mapped_address(transport::Datagram& message, const transport::Address& peer) {
  const auto ip = std::span(peer.ip).last(peer.is_v4() ? 4 : 16);
  std::uint8_t* value = add_attribute(message, kXorMappedAddress, 4 + ip.size());
  put_number(value, peer.is_v4() ? 1 : 2, 2);
  put_number(value + 2, peer.port ^ 0x2112U, 2);
  for (std::size_t i = 0; i < ip.size(); ++i) value[4 + i] = ip[i] ^ message.data[4 + i];
}

}  // namespace

bool is_stun(std::span<const std::uint8_t> packet) {
  return packet.size() >= kStunHeaderBytes && packet[0] == 0 &&
         std::ranges::equal(packet.subspan(4, 4), kMagicCookie);
}

std::optional<transport::Datagram> answer_binding_request(const transport::Datagram& request,
                                                          std::string_view password) {
  if (!is_stun(request.bytes()) || request.data[1] != 1) return {};
  transport::Datagram answer = request;
  answer.data[0] = 1;  // Success.
  answer.size = kStunHeaderBytes;
  add_mapped_address(answer, request.peer);

  std::size_t covered = answer.size;
  std::uint8_t* value = add_attribute(answer, kMessageIntegrity, kSha1Bytes);
  HMAC(EVP_sha1(), password.data(), static_cast<int>(password.size()), answer.data.data(), covered,
       value, nullptr);

  covered = answer.size;
  value = add_attribute(answer, kFingerprint, 4);
  boost::crc_32_type checksum;
  checksum.process_bytes(answer.data.data(), covered);
  put_number(value, checksum.checksum() ^ kFingerprintMask, 4);
  if (answer.size > request.size) return {};
  return answer;
}

}  // namespace pileup::web
