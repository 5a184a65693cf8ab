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

class ServerConnection {
 public:
  /// Loads or makes the player's key. `options` must outlive it. Throws InputError.
  ServerConnection(Hub::Parts& hub, const ClientOptions& options);

  /// Drops any connection and dials `address`. Only the server that `ticket` names, if there is
  /// one, is trusted. Throws InputError if either is malformed.
  void dial(const std::string& address, const std::string& ticket);
  /// Dials the same server again, which must show the same key.
  void redial();
  /// Accepts the key that ended the last dial, and dials again.
  void trust_shown_key();

  /// The messages last until the next call.
  std::span<const transport::Message> poll();
  void send(const wire::ClientMessage& message);
  void send_unreliable(std::string_view message);
  /// Unless `urgent`, what is queued waits a moment to share the next unreliable message's
  /// datagram.
  void flush(double now, bool urgent);
  void close(transport::Reason reason);

  bool connected() const;
  bool closed() const;
  /// Once closed. `admitted` is whether the server had let the player in.
  Ending ending(bool admitted) const;
  /// Once closed by the server: the text that came with its reason.
  std::string parting_words() const;

  /// Its traffic counts every connection so far.
  transport::LinkStats stats() const;
  const transport::PublicKey& player_key() const { return keys_.public_key; }
  /// The last that a server proved, trusted or not.
  const transport::PublicKey& server_key() const { return shown_key_; }

 private:
  void open();
  void drop();
  bool trust(const transport::PublicKey& key);
  void remember(const transport::PublicKey& key) const;

  Hub::Parts& hub_;
  const ClientOptions& options_;
  transport::KeyPair keys_;
  std::optional<transport::KnownServers> known_;

  std::string server_;  ///< HOST:PORT.
  std::vector<transport::Address> addresses_;
  std::size_t address_index_ = 0;
  std::optional<transport::PublicKey> expected_key_;
  bool key_from_ticket_ = false;
  transport::PublicKey shown_key_;

  std::optional<transport::Dialler> dialler_;
  std::string failure_;  ///< Why there is no dialler.
  transport::Traffic earlier_traffic_;
  double next_flush_ = 0;
};

}  // namespace pileup::sdk
