#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "client_meter.h"
#include "enet_host.h"
#include "handshaker.h"
#include "packet_cipher.h"
#include "pileup/physics/detail/prefetch.h"
#include "stream_link.h"

namespace pileup::transport {

enum class ConnectionState : std::uint8_t {
  kOpening,   ///< Its reliable link is opening; the caller has not heard of it.
  kOpen,      ///< The only state in which its id is good.
  kDraining,  ///< Its last reliable messages are on their way.
  kClosed,    ///< Kept a while, to repeat why.
};

/// A client that has finished its handshake.
struct Connection {
  Connection(const Handshaker::NewClient& client, const Datagram& finish)
      : address(finish.peer),
        local_ip(finish.local_ip),
        cipher(PeerRole::kServer, client.id, client.keys),
        wire_id(client.id),
        key(client.key) {}

  void prefetch() const { prefetch_between(this, &host); }
  std::size_t backlog() const { return stream ? stream->backlog() : link.backlog; }
  void set_window(std::size_t bytes) {
    stream ? stream->set_window(bytes) : EnetHost::set_window(link, bytes);
  }
  float round_trip_ms() const {
    return stream ? stream->round_trip_ms() : EnetHost::round_trip_ms(link);
  }

  ConnectionId id;
  ConnectionState state = ConnectionState::kOpening;
  bool close_pending = false;  ///< It ends in the next poll.
  bool has_left = false;
  Address address;
  LocalIp local_ip;  ///< Where its datagrams come to.
  Time last_received{};
  ClientMeter meter;
  PacketCipher cipher;

  // An unreliable message touches nothing below.
  EnetHost* host = nullptr;  ///< Null once closed.
  EnetLink link;
  std::unique_ptr<StreamLink> stream;  ///< A browser has this in place of `host`.
  Time deadline{};                     ///< When any state but kOpen ends.
  WireId wire_id;
  PublicKey key;
  Handshaker::Source source;
  ControlFrame close_frame{.type = ControlType::kClose};
  Address new_address;  ///< Not yet proven.
  std::uint64_t challenge = 0;
  Time next_control{};
};

/// Finds one shard's connections by id and by wire id, and spreads them over ENet hosts.
class ConnectionTable {
 public:
  ConnectionTable(std::uint32_t shard, std::uint32_t shards) : shard_(shard), shards_(shards) {}

  Connection& add(std::unique_ptr<Connection> connection);
  void remove(Connection& connection);

  /// By the number of its link.
  Connection& at(std::uint32_t slot) const { return *slots_[slot]; }
  /// Whichever has this index now, or null.
  Connection* holder(std::uint32_t index) const {
    return index / shards_ < slots_.size() ? slots_[index / shards_].get() : nullptr;
  }
  /// In any state.
  Connection* find(ConnectionId id) const;
  Connection* find(WireId id) const;
  /// Some are null.
  const std::vector<std::unique_ptr<Connection>>& slots() const { return slots_; }

  EnetHost& host_with_room(EnetHost::Owner& owner, std::size_t max_waiting_bytes);
  void remove_empty_hosts();
  const std::vector<std::unique_ptr<EnetHost>>& hosts() const { return hosts_; }

 private:
  struct WireEntry {
    WireId id;
    std::uint32_t slot;
  };
  std::vector<WireEntry>::const_iterator place_of(WireId id) const;

  std::uint32_t shard_, shards_;
  std::vector<std::unique_ptr<Connection>> slots_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<WireEntry> by_wire_id_;  ///< Sorted: a hash table's nodes would miss the cache.
  std::uint32_t last_generation_ = 0;
  std::vector<std::unique_ptr<EnetHost>> hosts_;  ///< Last, since they point to the connections.
};

}  // namespace pileup::transport
