#include "pileup/transport/ticket.h"

#include <sodium.h>

#include <algorithm>
#include <optional>

#include "crypto.h"
#include "pileup/physics/error.h"

namespace pileup::transport {
namespace {

/// Starts the text, and is signed too, so that a signature serves no other purpose or version.
constexpr std::string_view kTicketPrefix = "pileup1.";
constexpr std::size_t kTicketFieldBytes = 32 + 32 + 1 + 8;
constexpr int kTicketBase64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
using TicketBytes = std::array<std::uint8_t, kTicketFieldBytes + crypto_sign_BYTES>;

struct SigningKey {
  explicit SigningKey(const KeyPair& issuer) {
    start_sodium();
    const auto seed = sha256("Pileup ticket issuer 1" + std::string(text_of(issuer.secret)));
    crypto_sign_seed_keypair(public_key.bytes.data(), secret.data(), seed.data());
  }
  PublicKey public_key;
  std::array<std::uint8_t, crypto_sign_SECRETKEYBYTES> secret{};
};

std::string signed_part(const TicketBytes& bytes) {
  return std::string(kTicketPrefix).append(text_of(Bytes(bytes).first(kTicketFieldBytes)));
}

std::optional<Ticket> decode_ticket(std::string_view text, TicketBytes& bytes) {
  if (!text.starts_with(kTicketPrefix)) return {};
  text.remove_prefix(kTicketPrefix.size());
  std::size_t size = 0;
  if (sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), " \r\n", &size,
                        nullptr, kTicketBase64) != 0 ||
      size != bytes.size())
    return {};
  ByteReader reader(bytes);
  const Ticket ticket{{reader.array<32>()},
                      {reader.array<32>()},
                      reader.number<Role>(1),
                      reader.number<std::int64_t>(8)};
  if (ticket.role > Role::kAdmin) return {};
  return ticket;
}

}  // namespace

PublicKey issuer_key(const KeyPair& issuer) { return SigningKey(issuer).public_key; }

std::string mint_ticket(const Ticket& ticket, const KeyPair& issuer) {
  TicketBytes bytes{};
  ByteWriter(bytes)
      .bytes(ticket.player.bytes)
      .bytes(ticket.server.bytes)
      .number(static_cast<std::uint8_t>(ticket.role), 1)
      .number(static_cast<std::uint64_t>(ticket.expires_unix_s), 8);
  const std::string message = signed_part(bytes);
  crypto_sign_detached(bytes.data() + kTicketFieldBytes, nullptr, bytes_of(message).data(),
                       message.size(), SigningKey(issuer).secret.data());
  std::array<char, 2 * sizeof bytes> text{};
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), kTicketBase64);
  return std::string(kTicketPrefix) + text.data();
}

Ticket read_ticket(std::string_view text) {
  TicketBytes bytes{};
  if (const std::optional<Ticket> ticket = decode_ticket(text, bytes)) return *ticket;
  throw InputError("not a join ticket: expected \"pileup1.\" and 183 more characters");
}

TicketVerdict check_ticket(std::string_view text, std::span<const PublicKey> issuers,
                           const PublicKey& player, const PublicKey& server,
                           std::int64_t now_unix_s) {
  if (text.empty()) return {"this server needs a join ticket"};
  TicketBytes bytes{};
  const std::optional<Ticket> ticket = decode_ticket(text, bytes);
  if (!ticket) return {"the ticket is damaged"};
  const std::string message = signed_part(bytes);
  const auto signed_by = [&](const PublicKey& issuer) {
    return crypto_sign_verify_detached(bytes.data() + kTicketFieldBytes, bytes_of(message).data(),
                                       message.size(), issuer.bytes.data()) == 0;
  };
  if (std::ranges::none_of(issuers, signed_by))
    return {"the ticket is not signed by anyone this server trusts"};
  if (ticket->player != player) return {"the ticket is for another player"};
  if (ticket->server != server) return {"the ticket is for another server"};
  if (now_unix_s >= ticket->expires_unix_s) return {"the ticket has expired"};
  return {{}, ticket->role};
}

}  // namespace pileup::transport
