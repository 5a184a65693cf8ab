#include "pileup/transport/listener.h"

#include <utility>

#include "connection_table.h"
#include "handshaker.h"
#include "message_batch.h"

namespace pileup::transport {
namespace {

constexpr std::size_t kListenerBatch = 64;
constexpr int kClientMaxAhead = 256;
constexpr Time kSweepInterval = std::chrono::milliseconds(100);
constexpr Time kControlInterval = std::chrono::milliseconds(100);
constexpr Time kDrainTime = std::chrono::seconds(1);
constexpr Time kLingerTime = std::chrono::seconds(3);
constexpr std::size_t kChallengeBytes = 3 + 9 + kTagBytes;

}  // namespace

class Listener::Impl final : public EnetHost::Owner {
 public:
  Impl(std::unique_ptr<Socket> own_socket, const Clock& clock, const KeyPair& keys,
       const ListenerLimits& first_limits)
      : socket(std::move(own_socket)),
        limits(first_limits),
        send_queue(*socket, stats.traffic, kListenerBatch),
        handshaker(keys, limits, stats, send_queue),
        clock_(clock) {}

  Connection* find_open(ConnectionId id) const {
    Connection* connection = table.find(id);
    return connection != nullptr && connection->state == ConnectionState::kOpen ? connection
                                                                                : nullptr;
  }

  void read() {
    now_ = clock_.now();
    // A flood that never lets the socket empty must not hold up the tick.
    const std::size_t most = 2048 + std::size_t{4} * stats.connections;
    for (std::size_t total = 0; total < most; total += inbox_.size()) {
      const std::size_t count = socket->receive(inbox_);
      // Each sender's state has left the cache since its last datagram, so fetch them all at once.
      std::array<Connection*, kListenerBatch> senders;
      for (std::size_t i = 0; i < count; ++i) {
        senders[i] = table.find(read_wire_id(inbox_[i]));
        if (senders[i] != nullptr) senders[i]->prefetch();
      }
      for (std::size_t i = 0; i < count; ++i) receive(inbox_[i], senders[i]);
      if (count < inbox_.size()) break;
    }
    send_queue.flush();
  }

  std::span<const ListenerEvent> poll() {
    events_.clear();
    messages_.clear();
    read();
    if (now_ >= next_sweep_) sweep();
    for (const ConnectionId id : moved_)
      if (find_open(id) != nullptr) events_.push_back({ListenerEventType::kMoved, {}, {}, id});
    moved_.clear();
    for (const auto& host : table.hosts()) host->service(now_);
    for (Connection* connection : streaming_) service_stream(*connection);
    std::swap(unreliable_, unreliable_reported_);
    unreliable_.clear();
    unreliable_reported_.for_each([&](ConnectionId from, std::string_view message) {
      if (Connection* connection = find_open(from))
        report(*connection, message, Delivery::kUnreliable);
    });
    close_pending_connections();
    send_queue.flush();
    return events_;
  }

  void send(Connection& connection, std::string_view message, Delivery delivery) {
    if (connection.close_pending) return;
    if (delivery == Delivery::kUnreliable) {
      return connection.cipher.seal(PacketType::kUnreliable, bytes_of(message),
                                    send_queue.next(connection.address, connection.local_ip));
    }
    connection.stream ? connection.stream->send(message)
                      : connection.host->send(connection.link, message);
    if (connection.backlog() > limits.max_backlog_bytes)
      schedule_close(connection, Reason::kBacklog);
  }

  void flush() {
    now_ = clock_.now();
    for (const auto& host : table.hosts()) host->flush(now_);
    for (Connection* connection : streaming_) connection->stream->flush(now_);
    send_queue.flush();
  }

  void disconnect(Connection& connection, Reason reason, std::string_view text) {
    connection.close_frame = {ControlType::kClose, reason, std::string(text)};
    if (connection.close_pending || connection.backlog() == 0) return close(connection);
    retire(connection, ConnectionState::kDraining, kDrainTime);
  }

  void shut_down(Reason reason, std::string_view text) {
    flush();
    handshaker.refuse_all(reason);
    for (const auto& connection : table.slots()) {
      if (!connection || connection->state == ConnectionState::kClosed) continue;
      if (connection->state != ConnectionState::kDraining)
        connection->close_frame = {ControlType::kClose, reason, std::string(text)};
      close(*connection);
    }
    send_queue.flush();
  }

  std::unique_ptr<Socket> socket;
  ListenerLimits limits;
  ListenerStats stats;
  SendQueue send_queue;
  Handshaker handshaker;
  ConnectionTable table;

 private:
  void drop(Drop why) { ++stats.dropped[static_cast<std::size_t>(why)]; }

  /// `sender` is a guess made before the datagrams ahead of this one were read.
  void receive(const Datagram& datagram, Connection* sender) {
    ++stats.traffic.datagrams_received;
    stats.traffic.bytes_received += datagram.size;
    if (datagram.peer.port == 0) return drop(Drop::kMalformed);
    if (is_sealed(type_of(datagram)))
      return receive_sealed(datagram,
                            sender != nullptr ? sender : table.find(read_wire_id(datagram)));
    switch (type_of(datagram)) {
      case PacketType::kConnectRequest: return handshaker.answer_connect_request(datagram, now_);
      case PacketType::kStatusQuestion: return handshaker.answer_status(datagram, now_);
      case PacketType::kFinish:
        if (const auto client = handshaker.finish(datagram, now_)) admit(*client, datagram);
        return;
      default: return drop(Drop::kMalformed);
    }
  }

  void admit(const Handshaker::NewClient& client, const Datagram& finish) {
    Connection& connection = table.add(std::make_unique<Connection>(client, finish));
    connection.source = handshaker.source_of(finish.peer);
    const std::optional<Reason> refusal = handshaker.refusal(connection.source);
    handshaker.count_in(connection.source);
    connection.last_received = now_;
    connection.deadline = now_ + limits.timeout;
    if (refusal) {  // The last place went to another during its handshake.
      ++stats.refused[static_cast<std::size_t>(*refusal)];
      connection.close_frame.reason = *refusal;
      return close(connection);
    }
    connection.link.rules = {PeerRole::kServer, limits.max_message_bytes, kClientMaxAhead};
    connection.link.timeout = limits.timeout;
    if (finish.peer.carrier != Carrier::kUdp) return open_stream(connection);
    connection.host =
        &table.host_with_room(*this, (256 << 10) + std::size_t{2} * limits.max_message_bytes);
    connection.host->expect();
    stats.hosts = static_cast<std::uint32_t>(table.hosts().size());
  }

  void open_stream(Connection& connection) {
    connection.stream = std::make_unique<StreamLink>(
        connection.address.carrier, limits.max_message_bytes, limits.timeout,
        [this, &connection](Bytes datagram) {
          connection.cipher.seal(PacketType::kStream, datagram,
                                 send_queue.next(connection.address, connection.local_ip));
        });
    streaming_.push_back(&connection);
  }

  void service_stream(Connection& connection) {
    if (connection.state == ConnectionState::kOpening && connection.stream->has_opened())
      on_connected(connection.id.index);
    for (const std::string_view message : connection.stream->service(now_))
      report(connection, message, Delivery::kReliable);
    if (connection.stream->is_lost()) on_lost(connection.id.index);
  }

  void receive_sealed(const Datagram& datagram, Connection* connection) {
    if (connection == nullptr || connection->address.carrier != datagram.peer.carrier)
      return drop(Drop::kUnknownConnection);
    if (connection->state == ConnectionState::kClosed && now_ < connection->next_control)
      return drop(Drop::kUnknownConnection);
    const PacketCipher::Opened opened = connection->cipher.open(datagram, plain_);
    if (opened.status == OpenStatus::kForged) return drop(Drop::kForged);
    if (opened.status == OpenStatus::kReplayed) return drop(Drop::kReplayed);
    if (connection->state == ConnectionState::kClosed) return send_close(*connection, 1);
    if (connection->close_pending) return;

    const auto verdict = connection->meter.count_datagram(datagram.size, limits, now_);
    if (verdict == ClientMeter::RateVerdict::kEnd) schedule_close(*connection, Reason::kFlooding);
    if (verdict != ClientMeter::RateVerdict::kPass) return drop(Drop::kClientRate);

    connection->last_received = now_;
    if (datagram.peer == connection->address) connection->local_ip = datagram.local_ip;
    if (type_of(datagram) == PacketType::kControl)
      return receive_control(*connection, opened.payload, datagram);
    if (datagram.peer != connection->address) challenge(*connection, datagram);
    if (type_of(datagram) == PacketType::kUnreliable)
      return unreliable_.add(connection->id, opened.payload);
    if (type_of(datagram) != reliable_type(datagram.peer.carrier)) return drop(Drop::kMalformed);
    if (connection->stream ? !connection->stream->deliver(opened.payload, now_)
                           : !connection->host->deliver(connection->link, opened.payload))
      schedule_close(*connection, Reason::kProtocol, "a message was malformed or too large");
  }

  void receive_control(Connection& connection, Bytes frame, const Datagram& datagram) {
    const std::optional<ControlFrame> control = read_control(frame);
    if (!control) return drop(Drop::kMalformed);
    if (control->type == ControlType::kClose) {
      connection.has_left = true;
      schedule_close(connection, control->reason, control->text);
    } else if (control->type == ControlType::kResponse && datagram.peer == connection.new_address &&
               control->token == connection.challenge) {
      connection.local_ip = datagram.local_ip;
      move(connection);
    }
  }

  /// Until it answers, nothing else goes to a new address: a client could name a victim's.
  void challenge(Connection& connection, const Datagram& cause) {
    if (now_ < connection.next_control || cause.size < kChallengeBytes) return;
    if (cause.peer != connection.new_address) connection.challenge = random_number();
    connection.new_address = cause.peer;
    send_control(connection, {.type = ControlType::kChallenge, .token = connection.challenge},
                 send_queue.reply_to(cause));
  }

  void move(Connection& connection) {
    const Handshaker::Source source = handshaker.source_of(connection.new_address);
    connection.address = std::exchange(connection.new_address, {});
    if (connection.state == ConnectionState::kDraining) return;
    handshaker.count_out(connection.source);
    if (!handshaker.has_room(source)) schedule_close(connection, Reason::kAddressFull);
    handshaker.count_in(connection.source = source);
    moved_.push_back(connection.id);
  }

  void send_control(Connection& connection, const ControlFrame& control, Datagram& out) {
    connection.cipher.seal(PacketType::kControl, bytes_of(write_control(control)), out);
    connection.next_control = now_ + kControlInterval;
  }

  void send_close(Connection& connection, int times) {
    for (int i = 0; i < times && !connection.has_left; ++i)
      send_control(connection, connection.close_frame,
                   send_queue.next(connection.address, connection.local_ip));
  }

  /// Ends wait for poll(), so that the caller hears of them in order and ENet is not re-entered.
  void schedule_close(Connection& connection, Reason reason, std::string_view text = {}) {
    if (std::exchange(connection.close_pending, true)) return;
    if (connection.state != ConnectionState::kDraining)
      connection.close_frame = {ControlType::kClose, reason, std::string(text)};
    pending_closes_.push_back(connection.id);
  }

  void close_pending_connections() {
    for (const ConnectionId id : pending_closes_) {
      Connection* connection = table.find(id);
      if (connection == nullptr || connection->state == ConnectionState::kClosed) continue;
      if (connection->state == ConnectionState::kOpen) {
        events_.push_back({ListenerEventType::kDisconnected, Delivery::kReliable,
                           connection->close_frame.reason, id, connection->close_frame.text});
      }
      close(*connection);
    }
    pending_closes_.clear();
  }

  void retire(Connection& connection, ConnectionState state, Time duration) {
    if (connection.state < ConnectionState::kDraining) {
      handshaker.count_out(connection.source);
      ++stats.ended[static_cast<std::size_t>(connection.close_frame.reason)];
    }
    connection.state = state;
    connection.deadline = now_ + duration;
  }

  void close(Connection& connection) {
    retire(connection, ConnectionState::kClosed, kLingerTime);
    if (EnetHost* host = std::exchange(connection.host, nullptr)) host->release(connection.link);
    if (connection.stream) std::erase(streaming_, &connection);
    send_close(connection, kCloseRepeats);
  }

  void sweep() {
    next_sweep_ = now_ + kSweepInterval;
    for (const auto& connection : table.slots())
      if (connection) check_timers(*connection);
    handshaker.forget_old(now_);
    table.remove_empty_hosts();
    stats.hosts = static_cast<std::uint32_t>(table.hosts().size());
  }

  void check_timers(Connection& connection) {
    const bool due = now_ >= connection.deadline;
    switch (connection.state) {
      case ConnectionState::kOpening:
        if (due) schedule_close(connection, Reason::kTimedOut);
        return;
      case ConnectionState::kOpen:
        if (now_ - connection.last_received >= connection.link.timeout)
          schedule_close(connection, Reason::kTimedOut);
        return;
      case ConnectionState::kDraining:
        if (due || connection.backlog() == 0) close(connection);
        return;
      case ConnectionState::kClosed:
        if (!due) return;
        handshaker.free_id(connection.wire_id);
        return table.remove(connection);
    }
  }

  void report(Connection& from, std::string_view message, Delivery delivery) {
    if (from.state != ConnectionState::kOpen || (from.close_pending && !from.has_left)) return;
    if (!from.meter.count_message(limits, now_)) return schedule_close(from, Reason::kFlooding);
    events_.push_back({ListenerEventType::kMessage, delivery, {}, from.id, message});
  }

  void transmit(std::uint32_t link, Bytes datagram) override {
    Connection& connection = table.at(link);
    connection.cipher.seal(PacketType::kEnet, datagram,
                           send_queue.next(connection.address, connection.local_ip));
  }

  void on_connected(std::uint32_t link) override {
    Connection& connection = table.at(link);
    connection.state = ConnectionState::kOpen;
    events_.push_back({ListenerEventType::kConnected, {}, {}, connection.id});
  }

  void on_message(std::uint32_t link, EnetMessage message) override {
    report(table.at(link), data_of(messages_.emplace_back(std::move(message))),
           Delivery::kReliable);
  }

  void on_lost(std::uint32_t link) override { schedule_close(table.at(link), Reason::kTimedOut); }

  const Clock& clock_;
  Time now_{};
  Time next_sweep_{};
  std::array<Datagram, kListenerBatch> inbox_;
  PacketCipher::Plaintext plain_{};
  std::vector<ListenerEvent> events_;
  std::vector<EnetMessage> messages_;  ///< The events point into this and the next.
  MessageBatch<ConnectionId> unreliable_reported_;
  MessageBatch<ConnectionId> unreliable_;
  std::vector<ConnectionId> pending_closes_;
  std::vector<ConnectionId> moved_;
  std::vector<Connection*> streaming_;  ///< Those with a stream, until they close.
};

Listener::Listener(std::unique_ptr<Socket> socket, const Clock& clock, const KeyPair& keys,
                   const ListenerLimits& limits)
    : impl_(std::make_unique<Impl>(std::move(socket), clock, keys, limits)) {}
Listener::~Listener() = default;

void Listener::read() { impl_->read(); }
std::span<const ListenerEvent> Listener::poll() { return impl_->poll(); }
void Listener::flush() { impl_->flush(); }

void Listener::send(ConnectionId to, std::string_view message, Delivery delivery) {
  check_message_size(message, delivery);
  if (Connection* connection = impl_->find_open(to)) impl_->send(*connection, message, delivery);
}

void Listener::disconnect(ConnectionId connection, Reason reason, std::string_view text) {
  if (Connection* open = impl_->find_open(connection)) impl_->disconnect(*open, reason, text);
}

void Listener::shut_down(Reason reason, std::string_view text) { impl_->shut_down(reason, text); }

bool Listener::contains(ConnectionId connection) const {
  return impl_->find_open(connection) != nullptr;
}

PublicKey Listener::key(ConnectionId connection) const {
  const Connection* found = impl_->table.find(connection);
  return found != nullptr ? found->key : PublicKey{};
}

Address Listener::address(ConnectionId connection) const {
  const Connection* found = impl_->table.find(connection);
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
  const auto& slots = impl_->table.slots();
  if (connection.index < slots.size() && slots[connection.index])
    slots[connection.index]->prefetch();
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
