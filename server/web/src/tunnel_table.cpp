#include "tunnel_table.h"

#include <utility>

namespace pileup::web {
namespace {

constexpr Rate kStrangerRate = Rate::per_second(50, 100);
/// Above the game's own limit, so that the game sees a flood and ends it.
constexpr Rate kPlayerRate = Rate::per_second(1000, 1000);

}  // namespace

std::optional<transport::Address> TunnelTable::open(transport::Address peer,
                                                    transport::Carrier carrier) {
  const auto subscriber = transport::AddressRange::subscriber(peer);
  const std::lock_guard lock(mutex_);
  const Tunnel* oldest = nullptr;
  std::size_t strangers = 0;
  int from_there = 0;
  for (const auto& [id, tunnel] : tunnels_) {
    if (!tunnel.stranger) continue;
    if (strangers++ == 0) oldest = &tunnel;
    from_there += subscriber.contains(tunnel.peer) ? 1 : 0;
  }
  if (from_there >= kMaxStrangersPerAddress && !peer.is_loopback()) return {};
  if (strangers >= kMaxStrangers) tunnels_.erase(expired_.emplace_back(oldest->peer).tunnel);
  if (tunnels_.size() >= kMaxTunnels) return {};
  peer.carrier = carrier;
  peer.tunnel = ++last_id_;
  tunnels_[peer.tunnel] = {peer, clock_.now() + kLifetime};
  return peer;
}

std::optional<transport::Address> TunnelTable::count_received(std::uint32_t tunnel) {
  const std::lock_guard lock(mutex_);
  const auto found = tunnels_.find(tunnel);
  if (found == tunnels_.end()) return {};
  Tunnel& from = found->second;
  if (!from.received.take(from.stranger ? kStrangerRate : kPlayerRate, clock_.now().count()))
    return {};
  return from.peer;
}

void TunnelTable::note_sent(const transport::Datagram& datagram) {
  if (!transport::is_sealed(datagram)) return;
  const std::lock_guard lock(mutex_);
  const auto found = tunnels_.find(datagram.peer.tunnel);
  if (found == tunnels_.end()) return;
  found->second.stranger = false;
  found->second.deadline = clock_.now() + kLifetime;
}

std::vector<transport::Address> TunnelTable::take_expired() {
  const std::lock_guard lock(mutex_);
  const transport::Time now = clock_.now();
  std::erase_if(tunnels_, [&](const auto& entry) {
    if (now >= entry.second.deadline) expired_.push_back(entry.second.peer);
    return now >= entry.second.deadline;
  });
  return std::exchange(expired_, {});
}

}  // namespace pileup::web
