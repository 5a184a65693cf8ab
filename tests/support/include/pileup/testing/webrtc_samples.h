// The first packets that a browser sends to a WebRTC server.
#pragma once

#include <string>

namespace pileup::testing {

inline std::string big_endian(std::size_t value, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(value >> (8 * width));
  return bytes;
}

/// STUN, padded to the size of a browser's.
inline std::string binding_request() {
  return big_endian(1, 2) + big_endian(76, 2) + big_endian(0x2112A442, 4) + "transaction." +
         big_endian(0x8022, 2) + big_endian(72, 2) + std::string(72, 'x');
}

/// DTLS 1.2, offering ECDHE-ECDSA-AES128-GCM-SHA256 on P-256.
inline std::string client_hello(const std::string& cookie) {
  const std::string extensions =
      big_endian(0x000A000400020017, 8) + big_endian(0x000D000400020403, 8);
  const std::string body = big_endian(0xFEFD, 2) + std::string(32, 'r') +
                           big_endian(cookie.size(), 2) + cookie + big_endian(0x0002C02B0100, 6) +
                           big_endian(extensions.size(), 2) + extensions;
  const std::size_t number = cookie.empty() ? 0 : 1;
  const std::string message = big_endian(1, 1) + big_endian(body.size(), 3) +
                              big_endian(number, 2) + big_endian(body.size(), 6) + body;
  return big_endian(0x16FEFD, 3) + big_endian(number, 8) + big_endian(message.size(), 2) + message;
}

}  // namespace pileup::testing
