#include "crypto.h"

#include <sodium.h>

#include <stdexcept>

namespace pileup::transport {
namespace {

std::array<std::uint8_t, 12> noise_nonce(std::uint64_t counter) {
  std::array<std::uint8_t, 12> nonce{};
  for (std::size_t i = 0; i < 8; ++i) nonce[4 + i] = static_cast<std::uint8_t>(counter >> (8 * i));
  return nonce;
}

}  // namespace

void start_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw std::runtime_error("libsodium could not start");
}

void fill_random(std::span<std::uint8_t> out) {
  start_sodium();
  if (!out.empty()) randombytes_buf(out.data(), out.size());
}

std::uint64_t random_number() {
  std::array<std::uint8_t, 8> bytes{};
  fill_random(bytes);
  return ByteReader(bytes).number<std::uint64_t>(8);
}

void encrypt(const SecretKey& key, std::uint64_t counter, Bytes associated, Bytes plain,
             std::uint8_t* out) {
  crypto_aead_chacha20poly1305_ietf_encrypt(out, nullptr, plain.data(), plain.size(),
                                            associated.data(), associated.size(), nullptr,
                                            noise_nonce(counter).data(), key.data());
}

bool decrypt(const SecretKey& key, std::uint64_t counter, Bytes associated, Bytes sealed,
             std::uint8_t* out) {
  return sealed.size() >= kTagBytes &&
         crypto_aead_chacha20poly1305_ietf_decrypt(
             out, nullptr, nullptr, sealed.data(), sealed.size(), associated.data(),
             associated.size(), noise_nonce(counter).data(), key.data()) == 0;
}

}  // namespace pileup::transport
