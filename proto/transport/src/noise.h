#pragma once

#include <optional>
#include <string>

#include "crypto.h"
#include "pileup/transport/keys.h"

namespace pileup::transport {

struct SessionKeys {
  SecretKey to_server{};
  SecretKey to_client{};
};

/// One side of Noise_XX_25519_ChaChaPoly_SHA256:
///
///     first   -> e
///     second  <- e, ee, s, es
///     third   -> s, se
///
/// A write gives the message and a read its payload. Either gives nothing on failure and then
/// spoils the state, so read what may be forged with a copy.
class NoiseHandshake {
 public:
  using Output = std::optional<std::string>;

  NoiseHandshake(const KeyPair& static_keys, const KeyPair& ephemeral, Bytes prologue);

  std::string write_first(Bytes payload);
  Output read_first(Bytes message);
  Output write_second(Bytes payload);
  Output read_second(Bytes message);
  Output write_third(Bytes payload);
  Output read_third(Bytes message);

  /// Proven once the second (for a client) or third (for a server) message is read.
  const PublicKey& remote_key() const { return remote_static_; }
  /// After the third message.
  SessionKeys split() const;

 private:
  void mix_hash(Bytes data);
  bool mix_exchange(const KeyPair& ours, const PublicKey& theirs);
  void write_ephemeral(std::string& message);
  bool read_ephemeral(ByteReader& message);
  bool read_static(ByteReader& message);
  void encrypt_and_hash(Bytes plain, std::string& message);
  Output decrypt_and_hash(Bytes sealed);

  KeyPair static_keys_;
  KeyPair ephemeral_;
  PublicKey remote_static_;
  PublicKey remote_ephemeral_;
  std::array<std::uint8_t, 32> hash_{};
  SecretKey chaining_key_{};
  SecretKey key_{};
  std::uint64_t counter_ = 0;
};

}  // namespace pileup::transport
