// Signed, expiring permission for one player to join one server.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "pileup/base/match.h"
#include "pileup/transport/keys.h"

namespace pileup::transport {

struct Ticket {
  PublicKey player;
  PublicKey server;
  Role role = Role::kPlayer;
  std::int64_t expires_unix_s = 0;
  bool operator==(const Ticket&) const = default;
};

/// The Ed25519 key that servers are given, to check the tickets that `issuer` mints.
PublicKey issuer_key(const KeyPair& issuer);

/// One line of text that is safe in a URL.
std::string mint_ticket(const Ticket& ticket, const KeyPair& issuer);

/// What a ticket says, unchecked: a client learns from it which server key to expect. Throws
/// InputError if the text is not a ticket.
Ticket read_ticket(std::string_view text);

struct TicketVerdict {
  std::string_view refusal;  ///< Why not, in words for the player; empty if the ticket is good.
  Role role = Role::kPlayer;
};

TicketVerdict check_ticket(std::string_view text, std::span<const PublicKey> issuers,
                           const PublicKey& player, const PublicKey& server,
                           std::int64_t now_unix_s);

}  // namespace pileup::transport
