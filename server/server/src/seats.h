#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pileup/base/match.h"
#include "pileup/transport/listener.h"

namespace pileup::server {

/// A key's place on the server. It is taken when the key is let in, and outlives a connection that
/// drops.
struct Seat {
  net::PublicKey key;
  PlayerId player = 0;           ///< 0 until the player has entered the game.
  net::ConnectionId connection;  ///< Null while the player may resume.
  net::Address address;
  net::Time expires{};  ///< Without a connection.
};

class Seats {
 public:
  std::size_t size() const { return by_key_.size(); }
  /// Both give null if there is none.
  Seat* find(const net::PublicKey& key);
  const Seat* find(PlayerId player) const;
  /// Those in the game, by rising id.
  const std::map<PlayerId, Seat*>& players() const { return by_player_; }

  /// Takes a new seat, or the key's own again.
  Seat& take(const net::PublicKey& key, net::ConnectionId connection, const net::Address& address);
  void enter(Seat& seat, PlayerId player);
  /// Keeps the seat without a connection.
  void hold(Seat& seat, net::Time until);
  void release(const Seat& seat);

  /// A held seat whose time is up, or null.
  const Seat* expired(net::Time now) const;
  /// The oldest held seat of this subscriber, if it has more than `most`; otherwise null.
  const Seat* surplus(const net::Address& address, std::size_t most) const;

 private:
  std::map<net::PublicKey, Seat> by_key_;
  std::map<PlayerId, Seat*> by_player_;
  std::vector<const Seat*> held_;  ///< Oldest first.
};

}  // namespace pileup::server
