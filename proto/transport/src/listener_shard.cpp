#include "listener_shard.h"

#include <utility>

namespace pileup::transport {
namespace {

constexpr std::size_t kShardSendBatch = 64;
constexpr std::size_t kMostEarlyDatagrams = 16;
constexpr int kClientMaxAhead = 256;
constexpr Time kSweepInterval = std::chrono::milliseconds(100);
constexpr Time kControlInterval = std::chrono::milliseconds(100);
constexpr Time kDrainTime = std::chrono::seconds(1);
constexpr Time kLingerTime = std::chrono::seconds(3);
constexpr std::size_t kChallengeBytes = 3 + 9 + kTagBytes;

}  // namespace

ListenerShard::ListenerShard(const ShardContext& context, std::uint32_t number,
                             std::uint32_t shards, std::unique_ptr<Socket> own_socket)
    : table(number, shards),
      context_(context),
      own_socket_(std::move(own_socket)),
      own_queue_(own_socket_ ? *own_socket_ : context.socket, traffic_, kShardSendBatch),
      shared_queue_(context.socket, traffic_, kShardSendBatch) {}

Connection* ListenerShard::find_open(ConnectionId id) const {
  Connection* connection = table.find(id);
  return connection != nullptr && connection->state == ConnectionState::kOpen ? connection
                                                                              : nullptr;
}

void ListenerShard::read_own_socket(Inbox& inbox) {
  if (!own_socket_) return;
  for (const Datagram& datagram : early_) receive(datagram, table.find(read_wire_id(datagram)));
  early_.clear();
  // A flood that never lets the socket empty must not hold up the tick.
  const std::size_t most = 512 + 8 * table.slots().size();
  for (std::size_t total = 0; total < most; total += inbox.size()) {
    const std::size_t count = own_socket_->receive(inbox);
    // Each sender's state has left the cache since its last datagram, so fetch them all at once.
    std::array<Connection*, std::tuple_size_v<Inbox>> senders;
    for (std::size_t i = 0; i < count; ++i) {
      senders[i] = table.find(read_wire_id(inbox[i]));
      if (senders[i] != nullptr) senders[i]->prefetch();
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Datagram& datagram = inbox[i];
      // Every socket of the port gets a broadcast, and only the first answers it.
      if (!is_sealed(type_of(datagram)) || datagram.peer.port == 0) continue;
      ++traffic_.datagrams_received;
      traffic_.bytes_received += datagram.size;
      if (senders[i] == nullptr && early_.size() < kMostEarlyDatagrams &&
          context_.handshaker.is_joining(read_wire_id(datagram))) {
        early_.push_back(datagram);
      } else {
        receive(datagram, senders[i]);
      }
    }
    if (count < inbox.size()) break;
  }
}

std::span<const ListenerEvent> ListenerShard::service() {
  events_.clear();
  unreliable_events_.clear();
  messages_.clear();
  for (const ConnectionId id : moved_)
    if (find_open(id) != nullptr) events_.push_back({ListenerEventType::kMoved, {}, {}, id});
  for (const auto& host : table.hosts()) host->service(now_);
  for (Connection* connection : streaming_) service_stream(*connection);
  std::swap(unreliable_, unreliable_reported_);
  unreliable_.clear();
  unreliable_reported_.for_each([&](ConnectionId from, std::string_view message) {
    if (Connection* connection = find_open(from); connection && count_message(*connection))
      unreliable_events_.push_back(
          {ListenerEventType::kMessage, Delivery::kUnreliable, {}, from, message});
  });
  own_queue_.flush();
  return unreliable_events_;
}

void ListenerShard::settle(std::vector<ListenerEvent>& events) {
  for (const ConnectionId id : moved_)
    if (Connection* connection = table.find(id)) count_move(*connection);
  moved_.clear();
  if (now_ >= next_sweep_) sweep();
  close_pending_connections();
  events.insert(events.end(), events_.begin(), events_.end());
  send_and_tally();
}

void ListenerShard::send_and_tally() {
  own_queue_.flush();
  shared_queue_.flush();
  ListenerStats& stats = context_.stats;
  stats.traffic.datagrams_sent += traffic_.datagrams_sent;
  stats.traffic.datagrams_received += traffic_.datagrams_received;
  stats.traffic.bytes_sent += traffic_.bytes_sent;
  stats.traffic.bytes_received += traffic_.bytes_received;
  traffic_ = {};
  for (std::size_t i = 0; i < kDropCount; ++i) stats.dropped[i] += std::exchange(dropped_[i], 0);
  const auto hosts = static_cast<std::uint32_t>(table.hosts().size());
  stats.hosts += hosts - std::exchange(tallied_hosts_, hosts);
}

SendQueue& ListenerShard::queue_for(const Address& peer) {
  return peer.carrier == Carrier::kUdp ? own_queue_ : shared_queue_;
}

void ListenerShard::seal(Connection& connection, PacketType type, Bytes payload) {
  connection.cipher.seal(
      type, payload, queue_for(connection.address).next(connection.address, connection.local_ip));
}

void ListenerShard::send(Connection& connection, std::string_view message, Delivery delivery) {
  if (connection.close_pending) return;
  if (delivery == Delivery::kUnreliable)
    return seal(connection, PacketType::kUnreliable, bytes_of(message));
  connection.stream ? connection.stream->send(message)
                    : connection.host->send(connection.link, message);
  if (connection.backlog() > context_.limits.max_backlog_bytes)
    schedule_close(connection, Reason::kBacklog);
}

void ListenerShard::flush() {
  for (const auto& host : table.hosts()) host->flush(now_);
  for (Connection* connection : streaming_) connection->stream->flush(now_);
  own_queue_.flush();
  shared_queue_.flush();
}

void ListenerShard::disconnect(Connection& connection, Reason reason, std::string_view text) {
  connection.close_frame = {ControlType::kClose, reason, std::string(text)};
  if (connection.close_pending || connection.backlog() == 0) return close(connection);
  retire(connection, ConnectionState::kDraining, kDrainTime);
}

void ListenerShard::close_all(Reason reason, std::string_view text) {
  for (const auto& connection : table.slots()) {
    if (!connection || connection->state == ConnectionState::kClosed) continue;
    if (connection->state != ConnectionState::kDraining)
      connection->close_frame = {ControlType::kClose, reason, std::string(text)};
    close(*connection);
  }
}

void ListenerShard::admit(const Handshaker::NewClient& client, const Datagram& finish) {
  Handshaker& handshaker = context_.handshaker;
  const ListenerLimits& limits = context_.limits;
  Connection& connection = table.add(std::make_unique<Connection>(client, finish));
  connection.source = handshaker.source_of(finish.peer);
  const std::optional<Reason> refusal = handshaker.refusal(connection.source);
  handshaker.count_in(connection.source);
  connection.last_received = now_;
  connection.deadline = now_ + limits.timeout;
  if (refusal) {  // The last place went to another during its handshake.
    ++context_.stats.refused[static_cast<std::size_t>(*refusal)];
    connection.close_frame.reason = *refusal;
    return close(connection);
  }
  connection.link.rules = {PeerRole::kServer, limits.max_message_bytes, kClientMaxAhead};
  connection.link.timeout = limits.timeout;
  if (finish.peer.carrier != Carrier::kUdp) return open_stream(connection);
  connection.host =
      &table.host_with_room(*this, (256 << 10) + std::size_t{2} * limits.max_message_bytes);
  connection.host->expect();
}

void ListenerShard::open_stream(Connection& connection) {
  connection.stream = std::make_unique<StreamLink>(
      connection.address.carrier, context_.limits.max_message_bytes, context_.limits.timeout,
      [this, &connection](Bytes datagram) { seal(connection, PacketType::kStream, datagram); });
  streaming_.push_back(&connection);
}

void ListenerShard::service_stream(Connection& connection) {
  if (connection.state == ConnectionState::kOpening && connection.stream->has_opened())
    on_connected(connection.link.number);
  for (const std::string_view message : connection.stream->service(now_)) {
    if (count_message(connection))
      events_.push_back(
          {ListenerEventType::kMessage, Delivery::kReliable, {}, connection.id, message});
  }
  if (connection.stream->is_lost()) on_lost(connection.link.number);
}

void ListenerShard::receive(const Datagram& datagram, Connection* connection) {
  if (connection == nullptr || connection->address.carrier != datagram.peer.carrier)
    return drop(Drop::kUnknownConnection);
  if (connection->state == ConnectionState::kClosed && now_ < connection->next_control)
    return drop(Drop::kUnknownConnection);
  const PacketCipher::Opened opened = connection->cipher.open(datagram, plain_);
  if (opened.status == OpenStatus::kForged) return drop(Drop::kForged);
  if (opened.status == OpenStatus::kReplayed) return drop(Drop::kReplayed);
  if (connection->state == ConnectionState::kClosed) return send_close(*connection, 1);
  if (connection->close_pending) return;

  const auto verdict = connection->meter.count_datagram(datagram.size, context_.limits, now_);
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

void ListenerShard::receive_control(Connection& connection, Bytes frame, const Datagram& datagram) {
  const std::optional<ControlFrame> control = read_control(frame);
  if (!control) return drop(Drop::kMalformed);
  if (control->type == ControlType::kClose) {
    connection.has_left = true;
    schedule_close(connection, control->reason, control->text);
  } else if (control->type == ControlType::kResponse && datagram.peer == connection.new_address &&
             control->token == connection.challenge) {
    connection.local_ip = datagram.local_ip;
    connection.address = std::exchange(connection.new_address, {});
    moved_.push_back(connection.id);
  }
}

/// Until it answers, nothing else goes to a new address: a client could name a victim's.
void ListenerShard::challenge(Connection& connection, const Datagram& cause) {
  if (now_ < connection.next_control || cause.size < kChallengeBytes) return;
  if (cause.peer != connection.new_address) connection.challenge = random_number();
  connection.new_address = cause.peer;
  const ControlFrame control{.type = ControlType::kChallenge, .token = connection.challenge};
  connection.cipher.seal(PacketType::kControl, bytes_of(write_control(control)),
                         queue_for(cause.peer).reply_to(cause));
  connection.next_control = now_ + kControlInterval;
}

void ListenerShard::count_move(Connection& connection) {
  if (connection.state >= ConnectionState::kDraining) return;
  Handshaker& handshaker = context_.handshaker;
  const Handshaker::Source source = handshaker.source_of(connection.address);
  handshaker.count_out(connection.source);
  if (!handshaker.has_room(source)) schedule_close(connection, Reason::kAddressFull);
  handshaker.count_in(connection.source = source);
}

void ListenerShard::send_close(Connection& connection, int times) {
  for (int i = 0; i < times && !connection.has_left; ++i) {
    seal(connection, PacketType::kControl, bytes_of(write_control(connection.close_frame)));
    connection.next_control = now_ + kControlInterval;
  }
}

/// Ends wait for settle(), so that the caller hears of them in order and ENet is not re-entered.
void ListenerShard::schedule_close(Connection& connection, Reason reason, std::string_view text) {
  if (std::exchange(connection.close_pending, true)) return;
  if (connection.state != ConnectionState::kDraining)
    connection.close_frame = {ControlType::kClose, reason, std::string(text)};
  pending_closes_.push_back(connection.id);
}

void ListenerShard::close_pending_connections() {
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

void ListenerShard::retire(Connection& connection, ConnectionState state, Time duration) {
  if (connection.state < ConnectionState::kDraining) {
    context_.handshaker.count_out(connection.source);
    ++context_.stats.ended[static_cast<std::size_t>(connection.close_frame.reason)];
  }
  connection.state = state;
  connection.deadline = now_ + duration;
}

void ListenerShard::close(Connection& connection) {
  retire(connection, ConnectionState::kClosed, kLingerTime);
  if (EnetHost* host = std::exchange(connection.host, nullptr)) host->release(connection.link);
  if (connection.stream) std::erase(streaming_, &connection);
  send_close(connection, kCloseRepeats);
}

void ListenerShard::sweep() {
  next_sweep_ = now_ + kSweepInterval;
  for (const auto& connection : table.slots())
    if (connection) check_timers(*connection);
  table.remove_empty_hosts();
}

void ListenerShard::check_timers(Connection& connection) {
  const auto due = [&] { return now_ >= connection.deadline; };
  switch (connection.state) {
    case ConnectionState::kOpening:
      if (due()) schedule_close(connection, Reason::kTimedOut);
      return;
    case ConnectionState::kOpen:
      if (now_ - connection.last_received >= connection.link.timeout)
        schedule_close(connection, Reason::kTimedOut);
      return;
    case ConnectionState::kDraining:
      if (due() || connection.backlog() == 0) close(connection);
      return;
    case ConnectionState::kClosed:
      if (!due()) return;
      context_.handshaker.free_id(connection.wire_id);
      return table.remove(connection);
  }
}

bool ListenerShard::count_message(Connection& from) {
  if (from.state != ConnectionState::kOpen || (from.close_pending && !from.has_left)) return false;
  if (from.meter.count_message(context_.limits, now_)) return true;
  schedule_close(from, Reason::kFlooding);
  return false;
}

void ListenerShard::transmit(std::uint32_t link, Bytes datagram) {
  seal(table.at(link), PacketType::kEnet, datagram);
}

void ListenerShard::on_connected(std::uint32_t link) {
  Connection& connection = table.at(link);
  connection.state = ConnectionState::kOpen;
  events_.push_back({ListenerEventType::kConnected, {}, {}, connection.id});
}

void ListenerShard::on_message(std::uint32_t link, EnetMessage message) {
  Connection& from = table.at(link);
  if (!count_message(from)) return;
  events_.push_back({ListenerEventType::kMessage,
                     Delivery::kReliable,
                     {},
                     from.id,
                     data_of(messages_.emplace_back(std::move(message)))});
}

void ListenerShard::on_lost(std::uint32_t link) {
  schedule_close(table.at(link), Reason::kTimedOut);
}

}  // namespace pileup::transport
