// The few primitives that the transport takes from libsodium.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "bytes.h"

namespace pileup::transport {

using SecretKey = std::array<std::uint8_t, 32>;
inline constexpr std::size_t kTagBytes = 16;

/// Picks the fastest code for this processor. Making a key or drawing random bytes does it too.
void start_sodium();
void fill_random(std::span<std::uint8_t> out);
std::uint64_t random_number();

/// ChaCha20-Poly1305 with Noise's nonce. Writes plain.size() + kTagBytes bytes.
void encrypt(const SecretKey& key, std::uint64_t counter, Bytes associated, Bytes plain,
             std::uint8_t* out);
/// Writes sealed.size() - kTagBytes bytes. False if it is too short or not authentic.
bool decrypt(const SecretKey& key, std::uint64_t counter, Bytes associated, Bytes sealed,
             std::uint8_t* out);

}  // namespace pileup::transport
