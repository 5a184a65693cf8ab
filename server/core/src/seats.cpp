#include "seats.h"

#include <algorithm>

namespace pileup::core {

Seat* Seats::find(const transport::PublicKey& key) {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : &found->second;
}

const Seat* Seats::find(PlayerId player) const {
  const auto found = by_player_.find(player);
  return found == by_player_.end() ? nullptr : found->second;
}

Seat& Seats::take(const transport::PublicKey& key, transport::ConnectionId connection,
                  const transport::Address& address) {
  Seat& seat = by_key_[key];
  std::erase(held_, &seat);
  seat.key = key;
  seat.connection = connection;
  seat.address = address;
  return seat;
}

void Seats::enter(Seat& seat, PlayerId player) {
  seat.player = player;
  by_player_[player] = &seat;
}

void Seats::hold(Seat& seat, transport::Time until) {
  seat.connection = {};
  seat.expires = until;
  held_.push_back(&seat);
}

void Seats::release(const Seat& seat) {
  std::erase(held_, &seat);
  by_player_.erase(seat.player);
  by_key_.erase(by_key_.find(seat.key));
}

const Seat* Seats::expired(transport::Time now) const {
  const auto found = std::ranges::find_if(held_, [&](auto* seat) { return seat->expires <= now; });
  return found == held_.end() ? nullptr : *found;
}

const Seat* Seats::surplus(const transport::Address& address, std::size_t most) const {
  const transport::AddressRange subscriber = transport::AddressRange::subscriber(address);
  const auto theirs = [&](const Seat* seat) { return subscriber.contains(seat->address); };
  if (static_cast<std::size_t>(std::ranges::count_if(held_, theirs)) <= most) return nullptr;
  return *std::ranges::find_if(held_, theirs);
}

}  // namespace pileup::core
