#include "noise.h"

#include <sodium.h>

#include <initializer_list>
#include <tuple>
#include <utility>

namespace pileup::transport {
namespace {

/// Exactly as long as a hash, so it is the first hash as it stands.
constexpr std::string_view kNoiseName = "Noise_XX_25519_ChaChaPoly_SHA256";

SecretKey hmac(const SecretKey& key, std::initializer_list<Bytes> parts) {
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, key.data(), key.size());
  for (const Bytes part : parts) crypto_auth_hmacsha256_update(&state, part.data(), part.size());
  SecretKey result;
  crypto_auth_hmacsha256_final(&state, result.data());
  return result;
}

std::pair<SecretKey, SecretKey> hkdf(const SecretKey& chaining_key, Bytes material) {
  const SecretKey temporary = hmac(chaining_key, {material});
  const SecretKey first = hmac(temporary, {bytes_of("\x01")});
  return {first, hmac(temporary, {first, bytes_of("\x02")})};
}

}  // namespace

NoiseHandshake::NoiseHandshake(const KeyPair& static_keys, const KeyPair& ephemeral, Bytes prologue)
    : static_keys_(static_keys), ephemeral_(ephemeral) {
  std::ranges::copy(bytes_of(kNoiseName), hash_.begin());
  chaining_key_ = hash_;
  mix_hash(prologue);
}

std::string NoiseHandshake::write_first(Bytes payload) {
  std::string message;
  write_ephemeral(message);
  mix_hash(payload);
  return message.append(text_of(payload));
}

NoiseHandshake::Output NoiseHandshake::read_first(Bytes message) {
  ByteReader reader(message);
  if (!read_ephemeral(reader)) return {};
  mix_hash(reader.rest());
  return std::string(text_of(reader.rest()));
}

NoiseHandshake::Output NoiseHandshake::write_second(Bytes payload) {
  std::string message;
  write_ephemeral(message);
  if (!mix_exchange(ephemeral_, remote_ephemeral_)) return {};
  encrypt_and_hash(static_keys_.public_key.bytes, message);
  if (!mix_exchange(static_keys_, remote_ephemeral_)) return {};
  encrypt_and_hash(payload, message);
  return message;
}

NoiseHandshake::Output NoiseHandshake::read_second(Bytes message) {
  ByteReader reader(message);
  if (!read_ephemeral(reader) || !mix_exchange(ephemeral_, remote_ephemeral_) ||
      !read_static(reader) || !mix_exchange(ephemeral_, remote_static_))
    return {};
  return decrypt_and_hash(reader.rest());
}

NoiseHandshake::Output NoiseHandshake::write_third(Bytes payload) {
  std::string message;
  encrypt_and_hash(static_keys_.public_key.bytes, message);
  if (!mix_exchange(static_keys_, remote_ephemeral_)) return {};
  encrypt_and_hash(payload, message);
  return message;
}

NoiseHandshake::Output NoiseHandshake::read_third(Bytes message) {
  ByteReader reader(message);
  if (!read_static(reader) || !mix_exchange(ephemeral_, remote_static_)) return {};
  return decrypt_and_hash(reader.rest());
}

SessionKeys NoiseHandshake::split() const {
  const auto [first, second] = hkdf(chaining_key_, {});
  return {.to_server = first, .to_client = second};
}

void NoiseHandshake::mix_hash(Bytes data) {
  crypto_hash_sha256_state state;
  crypto_hash_sha256_init(&state);
  crypto_hash_sha256_update(&state, hash_.data(), hash_.size());
  crypto_hash_sha256_update(&state, data.data(), data.size());
  crypto_hash_sha256_final(&state, hash_.data());
}

bool NoiseHandshake::mix_exchange(const KeyPair& ours, const PublicKey& theirs) {
  SecretKey shared;
  // Fails for a point of low order, which would make the secret known to all.
  if (crypto_scalarmult(shared.data(), ours.secret.data(), theirs.bytes.data()) != 0) return false;
  std::tie(chaining_key_, key_) = hkdf(chaining_key_, shared);
  sodium_memzero(shared.data(), shared.size());
  counter_ = 0;
  return true;
}

void NoiseHandshake::write_ephemeral(std::string& message) {
  message.append(text_of(ephemeral_.public_key.bytes));
  mix_hash(ephemeral_.public_key.bytes);
}

bool NoiseHandshake::read_ephemeral(ByteReader& message) {
  remote_ephemeral_.bytes = message.array<32>();
  mix_hash(remote_ephemeral_.bytes);
  return message.ok();
}

bool NoiseHandshake::read_static(ByteReader& message) {
  const Output key = decrypt_and_hash(message.bytes(32 + kTagBytes));
  if (!key) return false;
  remote_static_.bytes = ByteReader(bytes_of(*key)).array<32>();
  return true;
}

void NoiseHandshake::encrypt_and_hash(Bytes plain, std::string& message) {
  const std::size_t start = message.size();
  message.resize(start + plain.size() + kTagBytes);
  encrypt(key_, counter_++, hash_, plain, reinterpret_cast<std::uint8_t*>(message.data() + start));
  mix_hash(bytes_of(message).subspan(start));
}

NoiseHandshake::Output NoiseHandshake::decrypt_and_hash(Bytes sealed) {
  if (sealed.size() < kTagBytes) return {};
  std::string plain(sealed.size() - kTagBytes, '\0');
  if (!decrypt(key_, counter_++, hash_, sealed, reinterpret_cast<std::uint8_t*>(plain.data())))
    return {};
  mix_hash(sealed);
  return plain;
}

}  // namespace pileup::transport
