#include "connection_table.h"

#include <algorithm>

namespace pileup::transport {
namespace {

/// ENet allows 4,095, but scans every slot on each call, used or not.
constexpr std::size_t kPeersPerHost = 32;

}  // namespace

Connection& ConnectionTable::add(std::unique_ptr<Connection> connection) {
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  if (++last_generation_ == 0) ++last_generation_;
  connection->id = {slot * shards_ + shard_, last_generation_};
  connection->link.number = slot;
  by_wire_id_.insert(place_of(connection->wire_id), {connection->wire_id, slot});
  slots_[slot] = std::move(connection);
  return *slots_[slot];
}

void ConnectionTable::remove(Connection& connection) {
  by_wire_id_.erase(place_of(connection.wire_id));
  free_slots_.push_back(connection.link.number);
  slots_[connection.link.number].reset();
}

Connection* ConnectionTable::find(ConnectionId id) const {
  Connection* connection = holder(id.index);
  return connection != nullptr && connection->id == id ? connection : nullptr;
}

Connection* ConnectionTable::find(WireId id) const {
  const auto entry = place_of(id);
  return entry != by_wire_id_.end() && entry->id == id ? slots_[entry->slot].get() : nullptr;
}

auto ConnectionTable::place_of(WireId id) const -> std::vector<WireEntry>::const_iterator {
  return std::ranges::lower_bound(by_wire_id_, id, {}, &WireEntry::id);
}

EnetHost& ConnectionTable::host_with_room(EnetHost::Owner& owner, std::size_t max_waiting_bytes) {
  for (const auto& host : hosts_)
    if (!host->full()) return *host;
  return *hosts_.emplace_back(std::make_unique<EnetHost>(owner, kPeersPerHost, max_waiting_bytes));
}

void ConnectionTable::remove_empty_hosts() {
  std::erase_if(hosts_, [](const auto& host) { return host->empty(); });
}

}  // namespace pileup::transport
