#include "pileup/transport/keys.h"

#include <fmt/format.h>
#include <sodium.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>
#include <vector>

#include "crypto.h"
#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::transport {
namespace {

constexpr std::string_view kKeyFileLabel = "pileup-secret-key";
constexpr std::size_t kMaxKeyFileBytes = 4096;
constexpr std::string_view kKnownServersHeading = "# pileup-known-servers 1\n";
constexpr std::size_t kMaxKnownServersBytes = 16 << 20;

std::string to_hex(Bytes bytes) {
  std::string text(2 * bytes.size() + 1, '\0');
  sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
  text.pop_back();
  return text;
}

bool key_from_hex(std::string_view text, std::array<std::uint8_t, 32>& out) {
  return text.size() == 2 * out.size() &&
         sodium_hex2bin(out.data(), out.size(), text.data(), text.size(), nullptr, nullptr,
                        nullptr) == 0;
}

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::vector<std::string> known_server_lines(const std::filesystem::path& file) {
  std::vector<std::string> lines;
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return lines;
  std::istringstream stream(read_file(file, kMaxKnownServersBytes));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const std::vector<std::string> ours = words_of(kKnownServersHeading);
  const std::vector<std::string> first = words_of(lines.empty() ? "" : lines[0]);
  if (first.size() > 2 && first[1] == ours[1] && first[2] != ours[2]) {
    throw InputError(fmt::format("{}:1: is in a format that this version of Pileup does not know",
                                 file.string()));
  }
  return lines;
}

}  // namespace

PublicKey PublicKey::parse(std::string_view text) {
  PublicKey key;
  if (!key_from_hex(text, key.bytes)) throw InputError("a key must be 64 hexadecimal digits");
  return key;
}

std::string PublicKey::text() const { return to_hex(bytes); }

KeyPair KeyPair::generate() {
  SecretKey secret;
  fill_random(secret);
  return from_secret(secret);
}

KeyPair KeyPair::from_secret(const std::array<std::uint8_t, 32>& secret) {
  start_sodium();
  KeyPair keys{.secret = secret};
  crypto_scalarmult_base(keys.public_key.bytes.data(), secret.data());
  return keys;
}

std::string key_file_text(const KeyPair& keys) {
  return fmt::format("{} 1 {}\n", kKeyFileLabel, to_hex(keys.secret));
}

KeyPair parse_key_file(std::string_view text, std::string_view source) {
  const std::vector<std::string> words = words_of(text);
  const bool labelled = words.size() >= 2 && words[0] == kKeyFileLabel;
  if (labelled && words[1] != "1")
    throw InputError(fmt::format("{}: a key file from a later version of Pileup", source));
  SecretKey secret;
  if (words.size() != (labelled ? 3 : 1) || !key_from_hex(words.back(), secret)) {
    throw InputError(fmt::format("{}: not a key file: expected \"{} 1\" and 64 hexadecimal digits",
                                 source, kKeyFileLabel));
  }
  return KeyPair::from_secret(secret);
}

KeyPair load_key_file(const std::filesystem::path& path) {
  using std::filesystem::perms;
  const KeyPair keys = parse_key_file(read_file(path, kMaxKeyFileBytes), path.string());
  if ((std::filesystem::status(path).permissions() & perms::others_read) != perms::none)
    log::warn("other users can read the secret key in {}; run chmod 600 on it", path.string());
  return keys;
}

KeyPair load_or_create_key_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) {
    const std::string draft = fmt::format("{}.{}", path.string(), random_token(4));
    write_file(draft, key_file_text(KeyPair::generate()), FileAccess::kOwnerOnly);
    // A link fails if another program got there first. Not every file system has links.
    if (link(draft.c_str(), path.c_str()) != 0 && errno != EEXIST)
      std::filesystem::rename(draft, path);
    std::filesystem::remove(draft, ignored);
    sync_folder_of(path);
  }
  return load_key_file(path);
}

bool secrets_equal(std::string_view a, std::string_view b) {
  return crypto_verify_32(sha256(a).data(), sha256(b).data()) == 0;
}

std::string random_token(std::size_t count) {
  std::vector<std::uint8_t> bytes(count);
  fill_random(bytes);
  return to_hex(bytes);
}

std::array<std::uint8_t, 32> sha256(std::string_view data) {
  std::array<std::uint8_t, 32> hash{};
  crypto_hash_sha256(hash.data(), bytes_of(data).data(), data.size());
  return hash;
}

std::optional<PublicKey> KnownServers::find(std::string_view server) const {
  int number = 0;
  for (const std::string& line : known_server_lines(file_)) {
    ++number;
    const std::vector<std::string> words = words_of(line);
    if (words.empty() || words[0] != server) continue;
    if (PublicKey key; words.size() >= 2 && key_from_hex(words[1], key.bytes)) return key;
    throw InputError(fmt::format("{}:{}: the key of {} is damaged; delete the line to forget it",
                                 file_.string(), number, server));
  }
  return {};
}

void KnownServers::remember(std::string_view server, const PublicKey& key) const {
  if (server.empty() || !is_plain_text(server) || server.find(' ') != std::string_view::npos)
    throw InputError(fmt::format("\"{}\" is not a server's address", plain_text(server, 100)));
  std::string text;
  for (const std::string& line : known_server_lines(file_)) {
    const std::vector<std::string> words = words_of(line);
    if (words.empty() || words[0] != server) text += line + '\n';
  }
  if (text.empty()) text = kKnownServersHeading;
  write_file(file_, fmt::format("{}{} {}\n", text, server, key.text()), FileAccess::kOwnerOnly);
}

std::string KnownServers::change_warning(std::string_view server, const PublicKey& shown) const {
  return fmt::format(
      "the key of {} has changed, to {}. Either the server was set up anew, or someone is posing "
      "as it. If its owner confirms the new key, delete its line from {}",
      server, shown.text(), file_.string());
}

}  // namespace pileup::transport
