// Who a player or a server is. Bad text or a bad file throws InputError, which never quotes a
// secret.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace pileup::transport {

struct PublicKey {
  std::array<std::uint8_t, 32> bytes{};

  /// Reads what text() writes: 64 hexadecimal digits.
  static PublicKey parse(std::string_view text);
  std::string text() const;
  auto operator<=>(const PublicKey&) const = default;
};

/// An X25519 key. The secret also seeds the key that signs tickets: see issuer_key().
struct KeyPair {
  std::array<std::uint8_t, 32> secret{};
  PublicKey public_key;

  static KeyPair generate();
  static KeyPair from_secret(const std::array<std::uint8_t, 32>& secret);
};

/// The content of a key file. It is secret.
std::string key_file_text(const KeyPair& keys);
/// Reads a key file's content, or 64 bare hexadecimal digits. Errors name `source`.
KeyPair parse_key_file(std::string_view text, std::string_view source);
/// Logs a warning if other users can read the file.
KeyPair load_key_file(const std::filesystem::path& path);
/// On first use, makes the file private to its owner. A file that is there is never replaced.
KeyPair load_or_create_key_file(const std::filesystem::path& path);

/// Compares in a time that tells nothing of either, as for a password or a token.
bool secrets_equal(std::string_view a, std::string_view b);
/// `count` unguessable bytes, as twice as many hexadecimal digits.
std::string random_token(std::size_t count = 16);
std::array<std::uint8_t, 32> sha256(std::string_view data);

/// The keys that servers showed before, in a text file of "HOST:PORT KEY" lines.
class KnownServers {
 public:
  /// The file need not exist. It is read at each call, so several programs can share it.
  explicit KnownServers(std::filesystem::path file) : file_(std::move(file)) {}

  std::optional<PublicKey> find(std::string_view server) const;
  /// Adds or replaces.
  void remember(std::string_view server, const PublicKey& key) const;
  /// What to tell a player when `server` shows `shown` in place of its remembered key.
  std::string change_warning(std::string_view server, const PublicKey& shown) const;

 private:
  std::filesystem::path file_;
};

}  // namespace pileup::transport
