// The way to one server: its addresses, its key, and the connection.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hub_parts.h"
#include "pileup/sdk/client.h"
#include "pileup/transport/dialler.h"

namespace pileup::sdk {

class Link {
 public:
  /// Loads or makes the player's key. `options` must outlive it. Throws InputError.
  Link(Hub::Parts& hub, const ClientOptions& options);

  /// Drops any connection and dials `address`. Only the server that `ticket` names, if there is
  /// one, is trusted. Throws InputError if either is malformed.
  void dial(const std::string& address, const std::string& ticket);
  /// Dials the same server again, which must show the same key.
  void redial();
  /// Accepts the key that ended the last dial, and dials again.
  void trust_shown_key();

  /// The messages last until the next call.
  std::span<const net::Message> poll();
  void send(const wire::ClientMessage& message);
  void send_unreliable(std::string_view message);
  /// Unless `urgent`, what is queued waits a moment to share the next unreliable message's
  /// datagram.
  void flush(double now, bool urgent);
  void close(net::Reason reason);

  bool connected() const;
  bool closed() const;
  /// Once closed. `admitted` is whether the server had let the player in.
  Ending ending(bool admitted) const;
  /// Once closed by the server: the text that came with its reason.
  std::string parting_words() const;

  /// Its traffic counts every connection so far.
  net::LinkStats stats() const;
  const net::PublicKey& player_key() const { return keys_.public_key; }
  /// The last that a server proved, trusted or not.
  const net::PublicKey& server_key() const { return shown_key_; }

 private:
  void open();
  void drop();
  bool trust(const net::PublicKey& key);
  void remember(const net::PublicKey& key) const;

  Hub::Parts& hub_;
  const ClientOptions& options_;
  net::KeyPair keys_;
  std::optional<net::KnownServers> known_;

  std::string server_;  ///< HOST:PORT.
  std::vector<net::Address> addresses_;
  std::size_t address_index_ = 0;
  std::optional<net::PublicKey> expected_key_;
  bool key_from_ticket_ = false;
  net::PublicKey shown_key_;

  std::optional<net::Dialler> dialler_;
  std::string failure_;  ///< Why there is no dialler.
  net::Traffic earlier_traffic_;
  double next_flush_ = 0;
};

}  // namespace pileup::sdk
