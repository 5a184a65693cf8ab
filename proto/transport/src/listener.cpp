#include "pileup/transport/listener.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "listener_shard.h"

namespace pileup::transport {
namespace {

constexpr std::size_t kAnswerBatch = 64;
/// The shards' own sockets are read for this long after the last datagram was steered to them.
constexpr Time kSteeringAftermath = std::chrono::seconds(1);

}  // namespace

class Listener::Impl {
 public:
  Impl(std::unique_ptr<Socket> own_socket, const Clock& own_clock, const KeyPair& keys,
       const ListenerLimits& first_limits, std::uint32_t shard_count)
      : socket(std::move(own_socket)),
        clock(own_clock),
        limits(first_limits),
        answers(*socket, stats.traffic, kAnswerBatch),
        handshaker(keys, limits, stats, answers),
        locked_(*socket) {
    std::vector<std::unique_ptr<Socket>> sockets;
    if (shard_count > 1) sockets = socket->open_shards(shard_count);
    sockets.resize(shard_count);
    for (std::uint32_t i = 0; i < shard_count; ++i) {
      shards.push_back(std::make_unique<ListenerShard>(
          ShardContext{locked_, limits, stats, handshaker}, i, shard_count, std::move(sockets[i])));
    }
  }

  /// By a connection's index, or by its wire id.
  ListenerShard& shard_of(std::uint32_t number) const {
    return *shards[number % static_cast<std::uint32_t>(shards.size())];
  }
  Connection* find(ConnectionId id) const { return shard_of(id.index).table.find(id); }
  Connection* find_open(ConnectionId id) const { return shard_of(id.index).find_open(id); }

  void read() {
    now_ = clock.now();
    for (const auto& shard : shards) shard->set_time(now_);
    ListenerShard::Inbox& inbox = inboxes_.front();
    // A flood that never lets the socket empty must not hold up the tick.
    const std::size_t most = 2048 + std::size_t{4} * stats.connections;
    for (std::size_t total = 0; total < most; total += inbox.size()) {
      const std::size_t count = socket->receive(inbox);
      // Each sender's state has left the cache since its last datagram, so fetch them all at once.
      std::array<Connection*, std::tuple_size_v<ListenerShard::Inbox>> senders;
      for (std::size_t i = 0; i < count; ++i) {
        senders[i] = sender_of(inbox[i]);
        if (senders[i] != nullptr) senders[i]->prefetch();
      }
      for (std::size_t i = 0; i < count; ++i) receive(inbox[i], senders[i]);
      if (count < inbox.size()) break;
    }
    answers.flush();
  }

  std::span<const ListenerEvent> poll(Workers* workers, const UnreliableSink& sink) {
    read();
    if (spread) steered_until_ = now_ + kSteeringAftermath;
    const auto run = [&](std::size_t begin, std::size_t end, int thread) {
      for (auto number = static_cast<std::uint32_t>(begin); number < end; ++number) {
        ListenerShard& shard = *shards[number];
        if (now_ < steered_until_) shard.read_own_socket(inboxes_[thread]);
        sink(number, shard.service());
      }
    };
    if (workers != nullptr && spread) {
      while (std::ssize(inboxes_) < workers->threads()) inboxes_.emplace_back();
      workers->for_each(shards.size(), 1, run);
    } else {
      run(0, shards.size(), 0);
    }
    events.clear();
    for (const auto& shard : shards) shard->settle(events);
    handshaker.forget_old(now_);
    return events;
  }

  void send_and_tally() {
    for (const auto& shard : shards) shard->send_and_tally();
  }

  std::unique_ptr<Socket> socket;
  const Clock& clock;
  ListenerLimits limits;
  ListenerStats stats;
  SendQueue answers;
  Handshaker handshaker;
  std::vector<std::unique_ptr<ListenerShard>> shards;
  std::vector<ListenerEvent> events, unreliable;
  bool spread = false;

 private:
  Connection* sender_of(const Datagram& datagram) const {
    const WireId id = read_wire_id(datagram);
    return shard_of(id).table.find(id);
  }

  /// `sender` is a guess made before the datagrams ahead of this one were read.
  void receive(const Datagram& datagram, Connection* sender) {
    ++stats.traffic.datagrams_received;
    stats.traffic.bytes_received += datagram.size;
    const PacketType type = datagram.peer.port == 0 ? PacketType::kNone : type_of(datagram);
    if (is_sealed(type)) {
      return shard_of(read_wire_id(datagram))
          .receive(datagram, sender != nullptr ? sender : sender_of(datagram));
    }
    switch (type) {
      case PacketType::kConnectRequest: return handshaker.answer_connect_request(datagram, now_);
      case PacketType::kStatusQuestion: return handshaker.answer_status(datagram, now_);
      case PacketType::kFinish:
        if (const auto client = handshaker.finish(datagram, now_))
          shard_of(client->id).admit(*client, datagram);
        return;
      default: ++stats.dropped[static_cast<std::size_t>(Drop::kMalformed)];
    }
  }

  LockedSocket locked_;
  Time now_{};
  Time steered_until_{};
  std::deque<ListenerShard::Inbox> inboxes_{1};  ///< By thread.
};

Listener::Listener(std::unique_ptr<Socket> socket, const Clock& clock, const KeyPair& keys,
                   const ListenerLimits& limits, std::uint32_t shards)
    : impl_(std::make_unique<Impl>(std::move(socket), clock, keys, limits,
                                   std::clamp(shards, 1U, kMaxShards))) {}
Listener::~Listener() = default;

void Listener::read() {
  impl_->read();
  impl_->send_and_tally();
}

std::span<const ListenerEvent> Listener::poll() {
  std::vector<ListenerEvent>& events = impl_->events;
  std::vector<ListenerEvent>& unreliable = impl_->unreliable;
  unreliable.clear();
  impl_->poll(nullptr, [&](std::uint32_t, std::span<const ListenerEvent> messages) {
    unreliable.insert(unreliable.end(), messages.begin(), messages.end());
  });
  // Each goes after its connection's start, and before its end.
  const auto goes_on = [](const ListenerEvent& event) {
    return event.type != ListenerEventType::kDisconnected;
  };
  const auto first_end = std::ranges::is_partitioned(events, goes_on)
                             ? std::ranges::partition_point(events, goes_on)
                             : std::stable_partition(events.begin(), events.end(), goes_on);
  events.insert(first_end, unreliable.begin(), unreliable.end());
  return events;
}

std::span<const ListenerEvent> Listener::poll(Workers& workers, const UnreliableSink& sink) {
  return impl_->poll(&workers, sink);
}

std::uint32_t Listener::shards() const { return static_cast<std::uint32_t>(impl_->shards.size()); }

void Listener::spread(bool wanted) {
  if (std::exchange(impl_->spread, wanted) != wanted) impl_->socket->steer_to_shards(wanted);
}

bool Listener::spreads() const { return impl_->spread; }

void Listener::flush(std::uint32_t shard) {
  impl_->shards[shard]->set_time(impl_->clock.now());
  impl_->shards[shard]->flush();
}

void Listener::flush() {
  for (std::uint32_t shard = 0; shard < shards(); ++shard) flush(shard);
  impl_->send_and_tally();
}

void Listener::send(ConnectionId to, std::string_view message, Delivery delivery) {
  check_message_size(message, delivery);
  ListenerShard& shard = impl_->shard_of(to.index);
  if (Connection* connection = shard.find_open(to)) shard.send(*connection, message, delivery);
}

void Listener::set_window(ConnectionId connection, std::size_t bytes) {
  if (Connection* open = impl_->find_open(connection))
    open->set_window(std::clamp(bytes, kUsualWindowBytes, kMaxWindowBytes));
}

void Listener::disconnect(ConnectionId connection, Reason reason, std::string_view text) {
  if (Connection* open = impl_->find_open(connection))
    impl_->shard_of(connection.index).disconnect(*open, reason, text);
}

void Listener::shut_down(Reason reason, std::string_view text) {
  flush();
  impl_->handshaker.refuse_all(reason);
  for (const auto& shard : impl_->shards) shard->close_all(reason, text);
  impl_->send_and_tally();
}

bool Listener::contains(ConnectionId connection) const {
  return impl_->find_open(connection) != nullptr;
}

PublicKey Listener::key(ConnectionId connection) const {
  const Connection* found = impl_->find(connection);
  return found != nullptr ? found->key : PublicKey{};
}

Address Listener::address(ConnectionId connection) const {
  const Connection* found = impl_->find(connection);
  return found != nullptr ? found->address : Address{};
}

LinkStats Listener::stats(ConnectionId connection) const {
  const Connection* open = impl_->find_open(connection);
  if (open == nullptr) return {};
  return {open->cipher.traffic(), open->round_trip_ms(), open->cipher.loss()};
}

std::uint64_t Listener::bytes_sent(ConnectionId connection) const {
  const Connection* open = impl_->find_open(connection);
  return open != nullptr ? open->cipher.traffic().bytes_sent : 0;
}

void Listener::prefetch(ConnectionId connection) const {
  if (const Connection* holder = impl_->shard_of(connection.index).table.holder(connection.index))
    holder->prefetch();
}

std::size_t Listener::backlog(ConnectionId connection) const {
  const Connection* open = impl_->find_open(connection);
  return open != nullptr ? open->backlog() : 0;
}

void Listener::set_status(const ServerStatus& status) { impl_->handshaker.set_status(status); }
void Listener::set_limits(const ListenerLimits& limits) { impl_->limits = limits; }
const ListenerStats& Listener::stats() const { return impl_->stats; }
const Socket& Listener::socket() const { return *impl_->socket; }

}  // namespace pileup::transport
