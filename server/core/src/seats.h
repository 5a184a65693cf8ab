#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pileup/base/match.h"
#include "pileup/transport/listener.h"

namespace pileup::core {

/// A key's place on the server. It is taken when the key is let in, and outlives a connection that
/// drops.
struct Seat {
  transport::PublicKey key;
  PlayerId player = 0;                 ///< 0 until the player has entered the game.
  transport::ConnectionId connection;  ///< Null while the player may resume.
  transport::Address address;
  transport::Time expires{};  ///< Without a connection.
};

class Seats {
 public:
  std::size_t size() const { return by_key_.size(); }
  /// Both give null if there is none.
  Seat* find(const transport::PublicKey& key);
  const Seat* find(PlayerId player) const;
  /// Those in the game, by rising id.
  const std::map<PlayerId, Seat*>& players() const { return by_player_; }

  /// Takes a new seat, or the key's own again.
  Seat& take(const transport::PublicKey& key, transport::ConnectionId connection,
             const transport::Address& address);
  void enter(Seat& seat, PlayerId player);
  /// Keeps the seat without a connection.
  void hold(Seat& seat, transport::Time until);
  void release(const Seat& seat);

  /// A held seat whose time is up, or null.
  const Seat* expired(transport::Time now) const;
  /// The oldest held seat of this subscriber, if it has more than `most`; otherwise null.
  const Seat* surplus(const transport::Address& address, std::size_t most) const;

 private:
  std::map<transport::PublicKey, Seat> by_key_;
  std::map<PlayerId, Seat*> by_player_;
  std::vector<const Seat*> held_;  ///< Oldest first.
};

}  // namespace pileup::core
