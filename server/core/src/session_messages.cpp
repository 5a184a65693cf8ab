// What clients say, from the greeting to each tick's input.
#include "pileup/base/log.h"
#include "pileup/physics/error.h"
#include "sessions.h"

namespace pileup::core {
namespace {

constexpr transport::Time kGreetingTime = std::chrono::seconds(10);
/// Finding a car its place takes time, so a crowd enters over several ticks.
constexpr int kEntriesPerTick = 8;
constexpr int kMostLevelRequests = 3;
constexpr std::size_t kPrefetchAhead = 8;

std::int64_t unix_seconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::seconds>(now).count();
}

}  // namespace

void Sessions::receive(transport::Time until_tick) {
  using Kind = transport::ListenerEventType;
  const std::span<const transport::ListenerEvent> events = context_.listener.poll();
  const std::uint64_t tick = context_.game.tick();
  for (const transport::ListenerEvent& event : events) {
    const std::size_t index = event.connection.index;
    if (index >= sessions_.size() || !sessions_[index]) continue;
    __builtin_prefetch(&sessions_[index]->connection);
    sessions_[index]->inputs.prefetch(tick + 3);
  }
  for (const transport::ListenerEvent& event : events) {
    if (event.type == Kind::kConnected) connected(event.connection);
    Session* session = find(event.connection);
    if (!session) continue;
    if (event.type == Kind::kMoved) moved(*session);
    if (event.type == Kind::kDisconnected) ended(*session, event.reason);
    if (event.type != Kind::kMessage) continue;
    if (event.delivery == transport::Delivery::kUnreliable) {
      take_inputs(*session, event.data, until_tick);
    } else {
      take_message(*session, event.data);
    }
  }
}

void Sessions::connected(transport::ConnectionId connection) {
  if (connection.index >= sessions_.size()) sessions_.resize(connection.index + std::size_t{1});
  auto& session = sessions_[connection.index];
  session = std::make_unique<Session>(connection, context_.options.tick_rate);
  session->key = context_.listener.key(connection);
  session->deadline = context_.clock.now() + kGreetingTime;
  ++open_;
}

void Sessions::take_inputs(Session& session, std::string_view bytes, transport::Time until_tick) {
  if (session.player == 0) return;
  const std::uint64_t next_tick = context_.game.tick() + 1;
  try {
    if (!wire::decode_inputs(bytes, next_tick, inputs_)) return;
  } catch (const InputError& error) {
    return close(session, transport::Reason::kProtocol, error.what());
  }
  if (const auto news = inputs_.ack ? session.view.acknowledge(*inputs_.ack) : std::nullopt) {
    session.pace.acknowledged(*news, next_tick);
    session.unanswered_since = 0;
    snapshots_lost_ += static_cast<std::uint64_t>(news->lost);
  }
  if (inputs_.count == 0) return;
  session.inputs.receive(inputs_, next_tick);

  // A client that resets its clock goes back to earlier ticks; a message that was overtaken does
  // too, but by less.
  const int tick_rate = context_.options.tick_rate;
  const auto back = session.input_ack
                        ? static_cast<std::int64_t>(session.input_ack->tick - inputs_.newest_tick)
                        : -1;
  if (back >= 0 && back < tick_rate / 4) return;
  const auto ahead =
      static_cast<double>(static_cast<std::int64_t>(inputs_.newest_tick - next_tick));
  const double lead_ms =
      1000 * (ahead / tick_rate + std::max(0.0, transport::to_seconds(until_tick)));
  session.input_ack = {inputs_.newest_tick,
                       static_cast<std::int32_t>(std::clamp(lead_ms, -1e6, 1e6))};
}

void Sessions::take_message(Session& session, std::string_view bytes) {
  if (!session.messages.allow(context_.clock.now())) {
    return close(session, transport::Reason::kFlooding, "over 120 messages a second");
  }
  wire::ClientMessage message;
  try {
    message = wire::decode_client_message(bytes);
  } catch (const InputError& error) {
    return close(session, transport::Reason::kProtocol, error.what());
  }
  const auto* hello = std::get_if<wire::Hello>(&message);
  if ((hello != nullptr) != (session.state == State::kGreeting)) {
    return close(session, transport::Reason::kProtocol, "the greeting must come first, and once");
  }
  if (hello) return greet(session, *hello);
  if (auto* request = std::get_if<wire::LevelRequest>(&message)) request_level(session, *request);
  if (auto* answer = std::get_if<wire::Ready>(&message)) ready(session, *answer);
  if (auto* choice = std::get_if<wire::Choose>(&message)) choose(session, *choice);
  if (auto* focus = std::get_if<wire::Focus>(&message)) session.focus = *focus;

  // The game takes player 0 for the host.
  const PlayerId player = session.player;
  if (player == 0) return;
  Game& game = context_.game;
  if (auto* say = std::get_if<wire::Say>(&message)) game.apply(command::Say{player, say->text});
  if (auto* tune = std::get_if<wire::Tune>(&message)) game.apply(command::Tune{player, tune->spec});
  if (auto* custom = std::get_if<GameMessage>(&message)) game.apply(command::Send{player, *custom});
}

std::optional<Refusal> Sessions::admit(Session& session, const wire::Hello& hello) {
  if (hello.oldest_version > wire::kProtocolVersion ||
      hello.version < wire::kOldestProtocolVersion) {
    return Refusal{transport::Reason::kVersion,
                   fmt::format("the server speaks protocol {} to {}, and this client {} to {}",
                               wire::kOldestProtocolVersion, wire::kProtocolVersion,
                               hello.oldest_version, hello.version)};
  }
  // A player who resumes has been let in already, and the ticket may since have expired.
  const Seat* seat = seats_.find(session.key);
  const bool resumes = seat && seat->player != 0;
  const Gate::Verdict verdict = gate_.check(hello, session.key, context_.key, unix_seconds());
  session.join = {hello.name, session.key.text(), hello.colour,
                  hello.car,  verdict.role,       hello.spectator};
  const Visitor who{resumes ? seat->player : 0, hello.name, session.join.identity,
                    context_.listener.address(session.connection).text(), verdict.role};
  if (auto reason = ban_reason(session.key, who))
    return Refusal{transport::Reason::kBanned, *reason};
  if (resumes) return std::nullopt;
  if (verdict.refusal) return verdict.refusal;
  if (draining_) return Refusal{transport::Reason::kDraining, ""};
  if (!seat && seats_.size() >= context_.options.settings.max_players) {
    return Refusal{transport::Reason::kServerFull, ""};
  }
  return std::nullopt;
}

void Sessions::greet(Session& session, const wire::Hello& hello) {
  const transport::Address address = context_.listener.address(session.connection);
  if (const std::optional<Refusal> refusal = admit(session, hello)) {
    log::info("refused {}: {}", address.host(), transport::name(refusal->reason));
    return close(session, refusal->reason, refusal->text);
  }
  const Seat* held = seats_.find(session.key);
  Session* earlier = held ? find(held->connection) : nullptr;
  seats_.take(session.key, session.connection, address);
  if (earlier) close(*earlier, transport::Reason::kReplaced, "");

  const ServerOptions& options = context_.options;
  session.capabilities = hello.capabilities & wire::kAllCapabilities;
  if (hello.physics_version != kPhysicsVersion)
    session.capabilities &= ~wire::kCapabilityPrediction;
  session.wanted_snapshot_rate = hello.snapshot_rate;
  const int interval = session.snapshot_interval(options);
  send(session,
       wire::Welcome{std::min(hello.version, wire::kProtocolVersion), session.capabilities,
                     kPhysicsVersion, options.settings.name,
                     static_cast<std::uint32_t>(options.tick_rate),
                     static_cast<std::uint32_t>((options.tick_rate + interval - 1) / interval),
                     static_cast<float>(options.settings.grace_s)});
  offer_world(session);
}

void Sessions::offer_world(Session& session) {
  const PreparedLevel& level = *context_.level;
  session.state = State::kLoading;
  session.deadline = context_.clock.now() + kLoadingTime;
  session.download = {};
  send(session, wire::WorldStart{context_.world, context_.game.tick(), level.venue.level->name,
                                 level.hash, level.packed->size()});
}

void Sessions::start_world() {
  for (const std::unique_ptr<Session>& session : sessions_) {
    if (!session || session->state == State::kGreeting || session->state == State::kClosed)
      continue;
    if (session->player != 0) {
      // What the last round still had to say goes ahead of the next.
      for (bytes_.clear(); session->reader.take_mail(8192, bytes_); bytes_.clear()) {
        context_.listener.send(session->connection, bytes_, transport::Delivery::kReliable);
      }
      context_.bulletin.restart(session->reader);
      session->view.restart();
    }
    offer_world(*session);
  }
}

void Sessions::request_level(Session& session, const wire::LevelRequest& request) {
  if (session.state != State::kLoading || request.hash != context_.level->hash) return;
  if (request.offset > context_.level->packed->size()) {
    return close(session, transport::Reason::kProtocol,
                 "a download cannot start past the level's end");
  }
  if (++session.download.requests > kMostLevelRequests) {
    return close(session, transport::Reason::kFlooding, "the level was asked for too often");
  }
  session.download.offset = request.offset;
}

void Sessions::ready(Session& session, const wire::Ready& ready) {
  if (session.state != State::kLoading || ready.world != context_.world) return;
  session.download.offset.reset();
  session.unanswered_since = 0;
  session.state = session.player != 0 ? State::kPlaying : State::kQueued;
  if (session.state == State::kQueued) queue_.push_back(session.connection);
}

void Sessions::choose(Session& session, const wire::Choose& choice) {
  if (session.player == 0) {
    command::Join& join = session.join;
    join.name = choice.name.value_or(join.name);
    join.car = choice.car.value_or(join.car);
    join.spectator = choice.spectator.value_or(join.spectator);
    if (choice.colour) join.colour = choice.colour;
    return;
  }
  context_.game.apply(
      command::Choose{session.player, choice.name, choice.colour, choice.car, choice.spectator});
}

void Sessions::enter(Session& session) {
  Seat& seat = *seats_.find(session.key);
  const bool resumed = seat.player != 0;
  if (!resumed) {
    const Visitor who{0, session.join.name, session.join.identity, seat.address.text(),
                      session.join.role};
    if (const auto reason = ban_reason(seat.key, who)) {
      return close(session, transport::Reason::kBanned, *reason);
    }
    const Reply reply = context_.game.apply(session.join);
    if (reply.player == 0) return close(session, transport::Reason::kServerFull, reply.refusal);
    seats_.enter(seat, reply.player);
  }
  const Visitor who = describe(seat);
  session.state = State::kPlaying;
  session.player = who.player;
  session.applied = replication::InputWindow::kBraking;
  context_.game.set_input(who.player, wire::unpack(session.applied));
  session.reader = context_.bulletin.new_reader(who.player, session.has(wire::kCapabilityRoster));
  send(session, wire::Joined{who.player, who.role, resumed});
  log::info("{} {} from {} with key {}", who.name, resumed ? "resumed" : "joined", who.address,
            who.key);
  if (!resumed && context_.options.hooks.joined) context_.options.hooks.joined(who);
}

void Sessions::before_step() {
  for (int entered = 0; entered < kEntriesPerTick && !queue_.empty(); queue_.pop_front()) {
    Session* session = find(queue_.front());
    if (!session || session->state != State::kQueued) continue;
    enter(*session);
    ++entered;
  }
  const std::uint64_t tick = context_.game.tick() + 1;
  for (std::size_t i = 0; i < sessions_.size(); ++i) {
    if (i + kPrefetchAhead < sessions_.size() && sessions_[i + kPrefetchAhead]) {
      const Session& later = *sessions_[i + kPrefetchAhead];
      __builtin_prefetch(&later.connection);
      later.inputs.prefetch(tick);
    }
    Session* session = sessions_[i].get();
    if (!session || session->player == 0 || session->state == State::kClosed) continue;
    const wire::PackedInput input = session->inputs.take(tick);
    if (input == session->applied) continue;
    session->applied = input;
    context_.game.set_input(session->player, wire::unpack(input));
  }
}

void Sessions::send(const Session& session, const wire::ServerEvent& event) {
  bytes_.clear();
  wire::append(event, bytes_);
  context_.listener.send(session.connection, bytes_, transport::Delivery::kReliable);
}

}  // namespace pileup::core
