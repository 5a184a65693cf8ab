#include "pileup/transport/listener.h"

#include <utility>

#include "connection_table.h"
#include "gate.h"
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

class Listener::Parts final : public EnetHost::Owner {
 public:
  using State = Connection::State;

  Parts(std::unique_ptr<Socket> own_socket, const Clock& clock, const KeyPair& keys,
        const ListenerLimits& first_limits)
      : socket(std::move(own_socket)),
        limits(first_limits),
        outbox(*socket, stats.traffic, kListenerBatch),
        gate(keys, limits, stats, outbox),
        clock_(clock) {}

  Connection* find_open(ConnectionId id) const {
    Connection* connection = table.find(id);
    return connection != nullptr && connection->state == State::kOpen ? connection : nullptr;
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
    outbox.flush();
  }

  std::span<const ListenerEvent> poll() {
    events_.clear();
    messages_.clear();
    read();
    if (now_ >= next_sweep_) sweep();
    for (const ConnectionId id : moved_)
      if (find_open(id) != nullptr) events_.push_back({ListenerEvent::Kind::kMoved, {}, {}, id});
    moved_.clear();
    for (const auto& host : table.hosts()) host->service(now_);
    std::swap(unreliable_, unreliable_reported_);
    unreliable_.clear();
    unreliable_reported_.for_each([&](ConnectionId from, std::string_view message) {
      if (Connection* connection = find_open(from))
        report(*connection, message, Delivery::kUnreliable);
    });
    end_doomed();
    outbox.flush();
    return events_;
  }

  void send(Connection& connection, std::string_view message, Delivery delivery) {
    if (connection.doomed) return;
    if (delivery == Delivery::kUnreliable) {
      return connection.sealer.seal(PacketType::kUnreliable, bytes_of(message),
                                    outbox.next(connection.address));
    }
    connection.host->send(connection.link, message);
    if (connection.link.backlog > limits.max_backlog_bytes) doom(connection, Reason::kBacklog);
  }

  void flush() {
    now_ = clock_.now();
    for (const auto& host : table.hosts()) host->flush(now_);
    outbox.flush();
  }

  void disconnect(Connection& connection, Reason reason, std::string_view text) {
    connection.farewell = {ControlType::kClose, reason, std::string(text)};
    if (connection.doomed || connection.link.backlog == 0) return close(connection);
    retire(connection, State::kDraining, kDrainTime);
  }

  void shut_down(Reason reason, std::string_view text) {
    flush();
    gate.refuse_all(reason);
    for (const auto& connection : table.slots()) {
      if (!connection || connection->state == State::kClosed) continue;
      if (connection->state != State::kDraining)
        connection->farewell = {ControlType::kClose, reason, std::string(text)};
      close(*connection);
    }
    outbox.flush();
  }

  std::unique_ptr<Socket> socket;
  ListenerLimits limits;
  ListenerStats stats;
  Outbox outbox;
  Gate gate;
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
      case PacketType::kKnock: return gate.answer_knock(datagram, now_);
      case PacketType::kStatusQuestion: return gate.answer_status(datagram, now_);
      case PacketType::kFinish:
        if (const auto entrant = gate.finish(datagram, now_)) admit(*entrant, datagram.peer);
        return;
      default: return drop(Drop::kMalformed);
    }
  }

  void admit(const Gate::Entrant& entrant, const Address& from) {
    Connection& connection = table.add(std::make_unique<Connection>(entrant, from));
    connection.source = gate.source_of(from);
    const std::optional<Reason> refusal = gate.refusal(connection.source);
    gate.count_in(connection.source);
    connection.heard = now_;
    connection.deadline = now_ + limits.timeout;
    if (refusal) {  // The last place went to another during its handshake.
      ++stats.refused[static_cast<std::size_t>(*refusal)];
      connection.farewell.reason = *refusal;
      return close(connection);
    }
    connection.link.rules = {Side::kServer, limits.max_message_bytes, kClientMaxAhead};
    connection.link.timeout = limits.timeout;
    connection.host =
        &table.host_with_room(*this, (256 << 10) + std::size_t{2} * limits.max_message_bytes);
    connection.host->expect();
    stats.hosts = static_cast<std::uint32_t>(table.hosts().size());
  }

  void receive_sealed(const Datagram& datagram, Connection* connection) {
    if (connection == nullptr) return drop(Drop::kUnknownConnection);
    if (connection->state == State::kClosed && now_ < connection->next_control)
      return drop(Drop::kUnknownConnection);
    const Sealer::Opened opened = connection->sealer.open(datagram, plain_);
    if (opened.verdict == Sealer::Verdict::kForged) return drop(Drop::kForged);
    if (opened.verdict == Sealer::Verdict::kReplayed) return drop(Drop::kReplayed);
    if (connection->state == State::kClosed) return say_farewell(*connection, 1);
    if (connection->doomed) return;

    const auto verdict = connection->meter.count_datagram(datagram.size, limits, now_);
    if (verdict == ClientMeter::Verdict::kEnd) doom(*connection, Reason::kFlooding);
    if (verdict != ClientMeter::Verdict::kPass) return drop(Drop::kClientRate);

    connection->heard = now_;
    if (type_of(datagram) == PacketType::kControl)
      return receive_control(*connection, opened.payload, datagram.peer);
    if (datagram.peer != connection->address) challenge(*connection, datagram);
    if (type_of(datagram) == PacketType::kUnreliable)
      return unreliable_.add(connection->id, opened.payload);
    if (!connection->host->deliver(connection->link, opened.payload))
      doom(*connection, Reason::kProtocol, "a message was malformed or too large");
  }

  void receive_control(Connection& connection, Bytes frame, const Address& from) {
    const std::optional<Control> control = read_control(frame);
    if (!control) return drop(Drop::kMalformed);
    if (control->type == ControlType::kClose) {
      connection.has_left = true;
      doom(connection, control->reason, control->text);
    } else if (control->type == ControlType::kResponse && from == connection.new_address &&
               control->token == connection.challenge) {
      move(connection);
    }
  }

  /// Until it answers, nothing else goes to a new address: a client could name a victim's.
  void challenge(Connection& connection, const Datagram& cause) {
    if (now_ < connection.next_control || cause.size < kChallengeBytes) return;
    if (cause.peer != connection.new_address) connection.challenge = random_number();
    connection.new_address = cause.peer;
    send_control(connection, {.type = ControlType::kChallenge, .token = connection.challenge},
                 cause.peer);
  }

  void move(Connection& connection) {
    const Gate::Source source = gate.source_of(connection.new_address);
    connection.address = std::exchange(connection.new_address, {});
    if (connection.state == State::kDraining) return;
    gate.count_out(connection.source);
    if (!gate.has_room(source)) doom(connection, Reason::kAddressFull);
    gate.count_in(connection.source = source);
    moved_.push_back(connection.id);
  }

  void send_control(Connection& connection, const Control& control, const Address& to) {
    connection.sealer.seal(PacketType::kControl, bytes_of(write_control(control)), outbox.next(to));
    connection.next_control = now_ + kControlInterval;
  }

  void say_farewell(Connection& connection, int times) {
    for (int i = 0; i < times && !connection.has_left; ++i)
      send_control(connection, connection.farewell, connection.address);
  }

  /// Ends wait for poll(), so that the caller hears of them in order and ENet is not re-entered.
  void doom(Connection& connection, Reason reason, std::string_view text = {}) {
    if (std::exchange(connection.doomed, true)) return;
    if (connection.state != State::kDraining)
      connection.farewell = {ControlType::kClose, reason, std::string(text)};
    doomed_.push_back(connection.id);
  }

  void end_doomed() {
    for (const ConnectionId id : doomed_) {
      Connection* connection = table.find(id);
      if (connection == nullptr || connection->state == State::kClosed) continue;
      if (connection->state == State::kOpen) {
        events_.push_back({ListenerEvent::Kind::kDisconnected, Delivery::kReliable,
                           connection->farewell.reason, id, connection->farewell.text});
      }
      close(*connection);
    }
    doomed_.clear();
  }

  void retire(Connection& connection, State state, Time duration) {
    if (connection.state < State::kDraining) {
      gate.count_out(connection.source);
      ++stats.ended[static_cast<std::size_t>(connection.farewell.reason)];
    }
    connection.state = state;
    connection.deadline = now_ + duration;
  }

  void close(Connection& connection) {
    retire(connection, State::kClosed, kLingerTime);
    if (EnetHost* host = std::exchange(connection.host, nullptr)) host->release(connection.link);
    say_farewell(connection, kCloseRepeats);
  }

  void sweep() {
    next_sweep_ = now_ + kSweepInterval;
    for (const auto& connection : table.slots())
      if (connection) check_timers(*connection);
    gate.forget_old(now_);
    table.remove_empty_hosts();
    stats.hosts = static_cast<std::uint32_t>(table.hosts().size());
  }

  void check_timers(Connection& connection) {
    const bool due = now_ >= connection.deadline;
    switch (connection.state) {
      case State::kOpening:
        if (due) doom(connection, Reason::kTimedOut);
        return;
      case State::kOpen:
        if (now_ - connection.heard >= connection.link.timeout) doom(connection, Reason::kTimedOut);
        return;
      case State::kDraining:
        if (due || connection.link.backlog == 0) close(connection);
        return;
      case State::kClosed:
        if (!due) return;
        gate.free_id(connection.wire_id);
        return table.remove(connection);
    }
  }

  void report(Connection& from, std::string_view message, Delivery delivery) {
    if (from.state != State::kOpen || (from.doomed && !from.has_left)) return;
    if (!from.meter.count_message(limits, now_)) return doom(from, Reason::kFlooding);
    events_.push_back({ListenerEvent::Kind::kMessage, delivery, {}, from.id, message});
  }

  void transmit(std::uint32_t link, Bytes datagram) override {
    Connection& connection = table.at(link);
    connection.sealer.seal(PacketType::kEnet, datagram, outbox.next(connection.address));
  }

  void on_connected(std::uint32_t link) override {
    Connection& connection = table.at(link);
    connection.state = State::kOpen;
    events_.push_back({ListenerEvent::Kind::kConnected, {}, {}, connection.id});
  }

  void on_message(std::uint32_t link, EnetMessage message) override {
    report(table.at(link), data_of(messages_.emplace_back(std::move(message))),
           Delivery::kReliable);
  }

  void on_lost(std::uint32_t link) override { doom(table.at(link), Reason::kTimedOut); }

  const Clock& clock_;
  Time now_{};
  Time next_sweep_{};
  std::array<Datagram, kListenerBatch> inbox_;
  Sealer::Buffer plain_{};
  std::vector<ListenerEvent> events_;
  std::vector<EnetMessage> messages_;  ///< The events point into this and the next.
  MessageBatch<ConnectionId> unreliable_reported_;
  MessageBatch<ConnectionId> unreliable_;
  std::vector<ConnectionId> doomed_;
  std::vector<ConnectionId> moved_;
};

Listener::Listener(std::unique_ptr<Socket> socket, const Clock& clock, const KeyPair& keys,
                   const ListenerLimits& limits)
    : parts_(std::make_unique<Parts>(std::move(socket), clock, keys, limits)) {}
Listener::~Listener() = default;

void Listener::read() { parts_->read(); }
std::span<const ListenerEvent> Listener::poll() { return parts_->poll(); }
void Listener::flush() { parts_->flush(); }

void Listener::send(ConnectionId to, std::string_view message, Delivery delivery) {
  check_message_size(message, delivery);
  if (Connection* connection = parts_->find_open(to)) parts_->send(*connection, message, delivery);
}

void Listener::disconnect(ConnectionId connection, Reason reason, std::string_view text) {
  if (Connection* open = parts_->find_open(connection)) parts_->disconnect(*open, reason, text);
}

void Listener::shut_down(Reason reason, std::string_view text) { parts_->shut_down(reason, text); }

bool Listener::contains(ConnectionId connection) const {
  return parts_->find_open(connection) != nullptr;
}

PublicKey Listener::key(ConnectionId connection) const {
  const Connection* found = parts_->table.find(connection);
  return found != nullptr ? found->key : PublicKey{};
}

Address Listener::address(ConnectionId connection) const {
  const Connection* found = parts_->table.find(connection);
  return found != nullptr ? found->address : Address{};
}

LinkStats Listener::stats(ConnectionId connection) const {
  const Connection* open = parts_->find_open(connection);
  if (open == nullptr) return {};
  return {open->sealer.traffic(), EnetHost::round_trip_ms(open->link), open->sealer.loss()};
}

std::uint64_t Listener::bytes_sent(ConnectionId connection) const {
  const Connection* open = parts_->find_open(connection);
  return open != nullptr ? open->sealer.traffic().bytes_sent : 0;
}

void Listener::prefetch(ConnectionId connection) const {
  const auto& slots = parts_->table.slots();
  if (connection.index < slots.size() && slots[connection.index])
    slots[connection.index]->prefetch();
}

std::size_t Listener::backlog(ConnectionId connection) const {
  const Connection* open = parts_->find_open(connection);
  return open != nullptr ? open->link.backlog : 0;
}

void Listener::set_status(const ServerStatus& status) { parts_->gate.set_status(status); }
void Listener::set_limits(const ListenerLimits& limits) { parts_->limits = limits; }
const ListenerStats& Listener::stats() const { return parts_->stats; }
const Socket& Listener::socket() const { return *parts_->socket; }

}  // namespace pileup::transport
