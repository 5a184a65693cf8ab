// What clients say, from the greeting to each tick's input.
#include "clients.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::core {
namespace {

constexpr transport::Time kGreetingTime = std::chrono::seconds(10);
/// Finding a car its place takes time, so a crowd enters over several ticks.
constexpr int kEntriesPerTick = 8;
constexpr Rate kMessageRate = Rate::per_second(120, 240);
constexpr int kMostLevelRequests = 3;
constexpr std::size_t kPrefetchAhead = 8;

std::int64_t unix_seconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::seconds>(now).count();
}

}  // namespace

void Clients::receive(transport::Time until_tick) {
  using Kind = transport::ListenerEventType;
  until_tick_ = until_tick;
  const std::span<const transport::ListenerEvent> events = context_.listener.poll(
      context_.game.workers(),
      [this](std::uint32_t shard, auto messages) { take_inputs(input_shards_[shard], messages); });
  for (const transport::ListenerEvent& event : events) {
    if (event.type == Kind::kConnected) connected(event.connection);
    ClientConnection* client = find(event.connection);
    if (!client) continue;
    if (event.type == Kind::kMoved) moved(*client);
    if (event.type == Kind::kDisconnected) ended(*client, event.reason);
    if (event.type == Kind::kMessage) take_message(*client, event.data);
  }
  for (InputShard& shard : input_shards_) {
    for (const auto& [connection, fault] : std::exchange(shard.faults, {})) {
      if (ClientConnection* client = find(connection))
        close(*client, transport::Reason::kProtocol, fault);
    }
  }
}

void Clients::connected(transport::ConnectionId connection) {
  if (connection.index >= clients_.size()) clients_.resize(connection.index + std::size_t{1});
  auto& client = clients_[connection.index];
  client = std::make_unique<ClientConnection>(connection, context_.options.tick_rate);
  client->key = context_.listener.key(connection);
  client->deadline = context_.clock.now() + kGreetingTime;
  ++open_;
}

void Clients::take_inputs(InputShard& shard, std::span<const transport::ListenerEvent> messages) {
  const std::uint64_t tick = context_.game.tick();
  for (const transport::ListenerEvent& message : messages) {
    const std::size_t index = message.connection.index;
    if (index >= clients_.size() || !clients_[index]) continue;
    __builtin_prefetch(&clients_[index]->connection);
    clients_[index]->inputs.prefetch(tick + 3);
  }
  for (const transport::ListenerEvent& message : messages) {
    ClientConnection* client = find(message.connection);
    if (!client || client->player == 0) continue;
    try {
      take_inputs(shard, *client, message.data);
    } catch (const InputError& error) {
      shard.faults.emplace_back(message.connection, error.what());
    }
  }
}

void Clients::take_inputs(InputShard& shard, ClientConnection& client,
                          std::string_view bytes) const {
  wire::InputMessage& inputs = shard.inputs;
  const std::uint64_t next_tick = context_.game.tick() + 1;
  if (!wire::decode_inputs(bytes, next_tick, inputs)) return;
  if (const auto news = inputs.ack ? client.interest.acknowledge(*inputs.ack) : std::nullopt) {
    client.congestion.acknowledged(*news, next_tick);
    client.unanswered_since = 0;
    shard.snapshots_lost += static_cast<std::uint64_t>(news->lost);
  }
  if (inputs.count == 0) return;
  client.inputs.receive(inputs, next_tick);

  // A client that resets its clock goes back to earlier ticks; a message that was overtaken does
  // too, but by less.
  const int tick_rate = context_.options.tick_rate;
  const auto back = client.input_ack
                        ? static_cast<std::int64_t>(client.input_ack->tick - inputs.newest_tick)
                        : -1;
  if (back >= 0 && back < tick_rate / 4) return;
  const auto ahead = static_cast<double>(static_cast<std::int64_t>(inputs.newest_tick - next_tick));
  const double lead_ms =
      1000 * (ahead / tick_rate + std::max(0.0, transport::to_seconds(until_tick_)));
  client.input_ack = {inputs.newest_tick,
                      static_cast<std::int32_t>(std::clamp(lead_ms, -1e6, 1e6))};
}

void Clients::take_message(ClientConnection& client, std::string_view bytes) {
  if (!client.messages.take(kMessageRate, context_.clock.now().count())) {
    return close(client, transport::Reason::kFlooding, "over 120 messages a second");
  }
  wire::ClientMessage message;
  try {
    message = wire::decode_client_message(bytes);
  } catch (const InputError& error) {
    return close(client, transport::Reason::kProtocol, error.what());
  }
  if (std::holds_alternative<wire::Hello>(message) != (client.state == JoinState::kGreeting)) {
    return close(client, transport::Reason::kProtocol, "the greeting must come first, and once");
  }
  std::visit([&](const auto& content) { this->handle(client, content); }, message);
}

std::optional<Refusal> Clients::admit(ClientConnection& client, const wire::Hello& hello) {
  if (hello.oldest_version > wire::kProtocolVersion ||
      hello.version < wire::kOldestProtocolVersion) {
    return Refusal{transport::Reason::kVersion,
                   fmt::format("the server speaks protocol {} to {}, and this client {} to {}",
                               wire::kOldestProtocolVersion, wire::kProtocolVersion,
                               hello.oldest_version, hello.version)};
  }
  // A player who resumes has been let in already, and the ticket may since have expired.
  const Seat* seat = seats_.find(client.key);
  const bool resumes = seat && seat->player != 0;
  const AccessDecision verdict = access_.check(hello, client.key, context_.key, unix_seconds());
  client.join = {hello.name, client.key.text(), hello.colour,
                 hello.car,  verdict.role,      hello.spectator};
  const Visitor who{resumes ? seat->player : 0, hello.name, client.join.identity,
                    context_.listener.address(client.connection).text(), verdict.role};
  if (auto reason = ban_reason(client.key, who))
    return Refusal{transport::Reason::kBanned, *reason};
  if (resumes) return std::nullopt;
  if (verdict.refusal) return verdict.refusal;
  if (draining_) return Refusal{transport::Reason::kDraining, ""};
  if (!seat && seats_.size() >= context_.options.settings.max_players) {
    return Refusal{transport::Reason::kServerFull, ""};
  }
  return std::nullopt;
}

void Clients::handle(ClientConnection& client, const wire::Hello& hello) {
  const transport::Address address = context_.listener.address(client.connection);
  if (const std::optional<Refusal> refusal = admit(client, hello)) {
    log::info("refused {}: {}", address.host(), transport::name(refusal->reason));
    return close(client, refusal->reason, refusal->text);
  }
  const Seat* held = seats_.find(client.key);
  ClientConnection* earlier = held ? find(held->connection) : nullptr;
  seats_.take(client.key, client.connection, address);
  if (earlier) close(*earlier, transport::Reason::kReplaced, "");

  const ServerOptions& options = context_.options;
  client.capabilities = hello.capabilities & wire::kAllCapabilities;
  if (hello.physics_version != kPhysicsVersion) client.capabilities &= ~wire::kCapabilityPrediction;
  client.wanted_snapshot_rate = hello.snapshot_rate;
  const int interval = client.snapshot_interval(options);
  send(client,
       wire::Welcome{std::min(hello.version, wire::kProtocolVersion), client.capabilities,
                     kPhysicsVersion, options.settings.name,
                     static_cast<std::uint32_t>(options.tick_rate),
                     static_cast<std::uint32_t>((options.tick_rate + interval - 1) / interval),
                     static_cast<float>(options.settings.grace_s)});
  send(client, wire::ServerLoad{.late_ticks = context_.ticks.late_ticks()});
  offer_world(client, world_offer());
}

std::string Clients::world_offer() const {
  const PreparedLevel& level = *context_.level;
  std::string offer;
  wire::append(wire::WorldStart{context_.world, context_.game.tick(), level.venue.level->name,
                                level.hash, level.packed->size()},
               offer);
  return offer;
}

void Clients::offer_world(ClientConnection& client, std::string_view offer) const {
  client.state = JoinState::kLoading;
  client.deadline = context_.clock.now() + kLoadingTime;
  client.download = {};
  client.next_turn = 0;
  context_.listener.send(client.connection, offer, transport::Delivery::kReliable);
}

void Clients::start_world() {
  const std::string offer = world_offer();
  const std::size_t shards = context_.listener.shards();
  context_.game.workers().for_each(shards, 1, [&](std::size_t shard, std::size_t, int) {
    for (std::size_t i = shard; i < clients_.size(); i += shards) {
      if (clients_[i]) start_world(*clients_[i], offer);
    }
  });
}

void Clients::start_world(ClientConnection& client, std::string_view offer) const {
  if (client.state == JoinState::kGreeting || client.state == JoinState::kClosed) return;
  if (client.player != 0) {
    // What the last round still had to say goes ahead of the next.
    for (std::string bytes; client.subscriber.take_queued(8192, bytes); bytes.clear())
      context_.listener.send(client.connection, bytes, transport::Delivery::kReliable);
    context_.reliable.restart(client.subscriber);
    client.interest.restart();
  }
  offer_world(client, offer);
}

void Clients::handle(ClientConnection& client, const wire::LevelRequest& request) {
  if (client.state != JoinState::kLoading || request.hash != context_.level->hash) return;
  if (request.offset > context_.level->packed->size()) {
    return close(client, transport::Reason::kProtocol,
                 "a download cannot start past the level's end");
  }
  if (++client.download.requests > kMostLevelRequests) {
    return close(client, transport::Reason::kFlooding, "the level was asked for too often");
  }
  client.download.offset = request.offset;
}

void Clients::handle(ClientConnection& client, const wire::Ready& ready) {
  if (client.state != JoinState::kLoading || ready.world != context_.world) return;
  client.download.offset.reset();
  context_.listener.set_window(client.connection, transport::kUsualWindowBytes);
  client.unanswered_since = 0;
  client.state = client.player != 0 ? JoinState::kPlaying : JoinState::kQueued;
  if (client.state == JoinState::kQueued) queue_.push_back(client.connection);
}

void Clients::handle(ClientConnection& client, const wire::Choose& choice) {
  if (client.player == 0) {
    game::JoinCommand& join = client.join;
    join.name = choice.name.value_or(join.name);
    join.car = choice.car.value_or(join.car);
    join.spectator = choice.spectator.value_or(join.spectator);
    if (choice.colour) join.colour = choice.colour;
    return;
  }
  context_.game.apply(
      game::ChooseCommand{client.player, choice.name, choice.colour, choice.car, choice.spectator});
}

void Clients::enter(ClientConnection& client) {
  Seat& seat = *seats_.find(client.key);
  const bool resumed = seat.player != 0;
  if (!resumed) {
    const Visitor who{0, client.join.name, client.join.identity, seat.address.text(),
                      client.join.role};
    if (const auto reason = ban_reason(seat.key, who)) {
      return close(client, transport::Reason::kBanned, *reason);
    }
    game::Reply reply;
    try {
      reply = context_.game.apply(client.join);
    } catch (...) {
      close(client, transport::Reason::kKicked, "the game failed as you joined");
      throw;
    }
    if (reply.player == 0) return close(client, transport::Reason::kKicked, reply.refusal);
    seats_.enter(seat, reply.player);
  }
  const Visitor who = describe(seat);
  client.state = JoinState::kPlaying;
  client.player = who.player;
  client.applied = replication::InputBuffer::kBraking;
  context_.game.set_input(who.player, wire::unpack(client.applied));
  client.subscriber = context_.reliable.subscribe(who.player, client.has(wire::kCapabilityRoster));
  send(client, wire::Joined{who.player, who.role, resumed});
  log::info("{} {} from {} with key {}", who.name, resumed ? "resumed" : "joined", who.address,
            who.key);
  if (!resumed && context_.options.hooks.joined) context_.options.hooks.joined(who);
}

void Clients::before_step() {
  for (int entered = 0; entered < kEntriesPerTick && !queue_.empty(); queue_.pop_front()) {
    ClientConnection* client = find(queue_.front());
    if (!client || client->state != JoinState::kQueued) continue;
    enter(*client);
    ++entered;
  }
  const std::uint64_t tick = context_.game.tick() + 1;
  for (std::size_t i = 0; i < clients_.size(); ++i) {
    if (i + kPrefetchAhead < clients_.size() && clients_[i + kPrefetchAhead]) {
      const ClientConnection& later = *clients_[i + kPrefetchAhead];
      __builtin_prefetch(&later.connection);
      later.inputs.prefetch(tick);
    }
    ClientConnection* client = clients_[i].get();
    if (!client || client->player == 0 || client->state == JoinState::kClosed) continue;
    const wire::PackedInput input = client->inputs.take(tick);
    if (input == client->applied) continue;
    client->applied = input;
    context_.game.set_input(client->player, wire::unpack(input));
  }
}

void Clients::send(const ClientConnection& client, const wire::ServerEvent& event) {
  bytes_.clear();
  wire::append(event, bytes_);
  context_.listener.send(client.connection, bytes_, transport::Delivery::kReliable);
}

}  // namespace pileup::core
