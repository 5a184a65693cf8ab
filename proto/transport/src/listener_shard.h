#pragma once

#include <mutex>

#include "connection_table.h"
#include "message_batch.h"

namespace pileup::transport {

/// Lets the shards send through a socket that is for one thread at a time.
class LockedSocket final : public Socket {
 public:
  explicit LockedSocket(Socket& inner) : inner_(inner) {}

  void send(std::span<const Datagram> batch) override {
    const std::lock_guard lock(mutex_);
    inner_.send(batch);
  }
  std::size_t receive(std::span<Datagram> batch) override { return inner_.receive(batch); }
  Address local_address() const override { return inner_.local_address(); }

 private:
  Socket& inner_;
  std::mutex mutex_;
};

/// What the shards of a Listener have in common. While they run at once, they change none of it.
struct ShardContext {
  LockedSocket& socket;
  const ListenerLimits& limits;
  ListenerStats& stats;
  Handshaker& handshaker;
};

/// Some of a Listener's connections, from the end of their handshakes.
class ListenerShard final : private EnetHost::Owner {
 public:
  using Inbox = std::array<Datagram, 64>;

  /// `own_socket` may be null.
  ListenerShard(const ShardContext& context, std::uint32_t number, std::uint32_t shards,
                std::unique_ptr<Socket> own_socket);

  // Different shards may run these at once.

  void set_time(Time now) { now_ = now; }
  void read_own_socket(Inbox& inbox);
  /// `connection` is the one that the datagram names, or null.
  void receive(const Datagram& datagram, Connection* connection);
  /// Notes what has happened for settle(), but for the unreliable messages, which it gives.
  std::span<const ListenerEvent> service();
  void send(Connection& connection, std::string_view message, Delivery delivery);
  void flush();
  Connection* find_open(ConnectionId id) const;

  // These change the context.

  void admit(const Handshaker::NewClient& client, const Datagram& finish);
  /// Follows service(). Ends connections, and appends to `events` those of this poll.
  void settle(std::vector<ListenerEvent>& events);
  void disconnect(Connection& connection, Reason reason, std::string_view text);
  void close_all(Reason reason, std::string_view text);
  /// Sends what is sealed, and hands its counts to the context.
  void send_and_tally();

  ConnectionTable table;

 private:
  void drop(Drop why) { ++dropped_[static_cast<std::size_t>(why)]; }
  SendQueue& queue_for(const Address& peer);
  void seal(Connection& connection, PacketType type, Bytes payload);
  void open_stream(Connection& connection);
  void service_stream(Connection& connection);
  void receive_control(Connection& connection, Bytes frame, const Datagram& datagram);
  void challenge(Connection& connection, const Datagram& cause);
  void count_move(Connection& connection);
  void send_close(Connection& connection, int times);
  void schedule_close(Connection& connection, Reason reason, std::string_view text = {});
  void close_pending_connections();
  void retire(Connection& connection, ConnectionState state, Time duration);
  void close(Connection& connection);
  void sweep();
  void check_timers(Connection& connection);
  /// Whether the caller is to have it.
  bool count_message(Connection& from);

  void transmit(std::uint32_t link, Bytes datagram) override;
  void on_connected(std::uint32_t link) override;
  void on_message(std::uint32_t link, EnetMessage message) override;
  void on_lost(std::uint32_t link) override;

  ShardContext context_;
  std::unique_ptr<Socket> own_socket_;
  Traffic traffic_;  ///< Since the last tally, as is the next.
  std::array<std::uint64_t, kDropCount> dropped_{};
  std::uint32_t tallied_hosts_ = 0;
  SendQueue own_queue_, shared_queue_;
  Time now_{};
  Time next_sweep_{};
  PacketCipher::Plaintext plain_{};
  std::vector<Datagram> early_;  ///< They overtook their finish, and wait one read for it.
  std::vector<ListenerEvent> events_, unreliable_events_;
  std::vector<EnetMessage> messages_;  ///< The events point into this and the next.
  MessageBatch<ConnectionId> unreliable_reported_;
  MessageBatch<ConnectionId> unreliable_;
  std::vector<ConnectionId> pending_closes_;
  std::vector<ConnectionId> moved_;
  std::vector<Connection*> streaming_;  ///< Those with a stream, until they close.
};

}  // namespace pileup::transport
