#include "server_loop.h"

#include "idle_players.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::core {
namespace {

/// An empty server wakes this often, for the transport's time-outs.
constexpr transport::Time kIdleWait = std::chrono::milliseconds(500);
/// Up to this many clients are heard as their messages come, which times their inputs more finely.
/// With more, messages wait for the tick, since each look costs something for every client, and all
/// threads share the work.
constexpr std::size_t kPromptlyHeardClients = 64;
/// Connections beyond the players, so that a full server can say so and a player can resume.
constexpr std::uint32_t kSpareConnections = 256;
/// A thread that ends its job early, or starts late, then still finds another to take.
constexpr std::uint32_t kShardsPerThread = 8;

std::uint32_t shards_for(int threads) {
  return threads > 1 ? kShardsPerThread * static_cast<std::uint32_t>(threads) : 1;
}

transport::ListenerLimits listener_limits(const ServerSettings& settings) {
  transport::ListenerLimits limits;
  limits.max_connections = settings.max_players + kSpareConnections;
  limits.max_per_address = settings.max_per_address;
  limits.max_message_bytes = wire::kMaxClientMessageBytes;
  return limits;
}

game::Game start_game(const std::shared_ptr<const PreparedLevel>& level,
                      const ServerOptions& options) {
  if (!level) throw InputError("level: none was given");
  validate(options.settings);
  game::GameOptions game;
  game.rules = options.settings.rules;
  game.world.tick_rate = options.tick_rate;
  game.world.threads = options.threads;
  game.modes = options.modes;
  game.scripts = options.scripts;
  game.stored_values = options.stored_values;
  game.event = options.event;
  game.rotates = true;
  game.journal = !options.replay_dir.empty();
  return {level->venue, std::move(game)};
}

}  // namespace

ServerLoop::ServerLoop(std::shared_ptr<const PreparedLevel> level, ServerOptions given,
                       std::unique_ptr<transport::Socket> socket, const transport::Clock& clock)
    : options(std::move(given)),
      ticks(clock, options.tick_rate),
      keys(options.key.empty() ? transport::KeyPair::generate()
                               : transport::parse_key_file(options.key, "key")),
      game(start_game(level, options)),
      listener(std::move(socket), clock, keys, listener_limits(options.settings),
               shards_for(options.threads)),
      reliable(game),
      context{clock, listener, game, reliable, options, ticks, keys.public_key, level},
      clients(context),
      rotation(game, std::move(level)),
      waiter(options.stop_on_signals),
      snapshots_(context, ticks),
      downloads_(context),
      overload_(game) {
  serial_.watch(game.workers());
  if (!options.replay_dir.empty())
    recorder_.emplace(options.replay_dir, options.replay_quota_bytes);
  update_status();
}

void ServerLoop::run() {
  while (poll()) {
    const transport::Time deadline = idle() ? context.clock.now() + kIdleWait : ticks.due();
    const SerialMeter::Span waiting(serial_);
    if (waiter.wait_until(deadline, &listener.socket()) == transport::Wake::kStop) stop({});
  }
}

bool ServerLoop::idle() const {
  return clients.empty() && !had_players_ && options.settings.rules.cars == 0 &&
         !rotation.changing();
}

bool ServerLoop::poll() {
  if (stopped_) return false;
  const SerialMeter::Span working(serial_);
  tasks.run();
  if (finish_if_stopping()) return false;
  const bool resting = idle();
  if (std::exchange(was_idle_, resting) || resting) ticks.resume();
  const transport::Time now = context.clock.now();
  if (resting || now < ticks.due()) between_ticks();
  // Ticks that fall due meanwhile wait for the next call, so that overload holds up no task.
  while (!resting && ticks.due() <= now && !stopping_) tick();
  return true;
}

void ServerLoop::between_ticks() {
  ticks.begin_work();
  if (clients.connections() <= kPromptlyHeardClients) {
    receive(ticks.due() - context.clock.now());
    if (was_idle_) {
      if (context.clock.now() >= next_second_) each_second();
      listener.flush();
    }
  } else {
    listener.read();
  }
  report_stored(game.take_stored_values());  // An empty server takes no step.
  ticks.end_stage(TickStage::kReceive);
}

void ServerLoop::receive(transport::Time until_tick) {
  clients.receive(until_tick);
  listener.spread(clients.connections() > kPromptlyHeardClients);
}

void ServerLoop::report_stored(std::span<const game::StoredValue> values) const {
  if (!options.hooks.value_stored) return;
  for (const auto& [key, value] : values) options.hooks.value_stored(key, value);
}

void ServerLoop::tick() {
  ticks.begin_tick();
  receive({});
  if (context.clock.now() >= next_second_) each_second();
  ticks.end_stage(TickStage::kReceive);

  step();
  ticks.end_stage(TickStage::kGame);

  downloads_.send(clients.all());
  ticks.end_stage(TickStage::kSend);
  snapshots_.broadcast(clients.all());
  ticks.end_stage(TickStage::kSend);
  ticks.end_tick(overload_.sheddable_s(ticks.game_seconds()));
  overload_.review(ticks.game_seconds(), ticks.tick_seconds() - ticks.game_seconds());
}

void ServerLoop::step() {
  clients.before_step();
  had_players_ = clients.player_count() > 0;
  rotation.before_step();
  context.level = rotation.level();
  game.step();
  if (recorder_) recorder_->after_step(game, context.level->packed);

  const game::TickEvents& events = game.events();
  reliable.update();
  if (events.new_world) {
    ++context.world;
    serial_.watch(game.workers());
    log::info("round {}: {} on {}", game.round().number, game.round().mode, game.level().name);
    clients.start_world();
  }
  if (events.new_world || clients.player_count() != advertised_players_) update_status();
  clients.deliver(events);

  const ServerHooks& hooks = options.hooks;
  for (const game::ScriptLogLine& line : events.script_log)
    log::write(line.level, "{}", fmt::make_format_args(line.text));
  report_stored(events.values_stored);
  for (const BestLap& lap : events.best_laps) {
    if (hooks.best_lap) hooks.best_lap(lap);
  }
  for (const RoundResult& result : events.results) {
    if (hooks.round_ended) hooks.round_ended(result);
  }
  for (const game::ServerRequest& request : events.requests) act_on(request);
  clients.forget_those_who_left();
}

void ServerLoop::act_on(const game::ServerRequest& request) {
  const ServerHooks& hooks = options.hooks;
  switch (request.action) {
    case game::ServerAction::kKick:
      clients.dismiss(request.player, transport::Reason::kKicked, request.text);
      return;
    case game::ServerAction::kRedirect:
      clients.dismiss(request.player, transport::Reason::kRedirected, request.text);
      return;
    case game::ServerAction::kBan:
      if (const std::optional<Visitor> who = clients.visitor(request.player); who && hooks.ban) {
        const PlayerInfo* moderator = game.player(request.by);
        hooks.ban(*who, moderator ? moderator->name : "", request.text, request.seconds);
      } else if (who) {
        clients.ban(*who, request.text, request.seconds);
      }
      clients.dismiss(request.player, transport::Reason::kBanned, request.text);
      return;
    case game::ServerAction::kLevel:
      if (hooks.level_wanted) return hooks.level_wanted(request.text, request.by);
      return clients.tell(request.by, "This server cannot load other levels.");
    case game::ServerAction::kEdit:
      if (hooks.edit_wanted) return hooks.edit_wanted(request.text, request.by);
      return clients.tell(request.by, "This server cannot edit levels.");
    case game::ServerAction::kRecords:
      if (!hooks.records_wanted)
        return clients.tell(request.player, "This server keeps no records.");
      if (const auto who = clients.visitor(request.player))
        hooks.records_wanted(game.level().name, *who);
      return;
    case game::ServerAction::kNextLevel: return draining ? stop({}) : rotation.advance();
  }
}

void ServerLoop::each_second() {
  next_second_ = context.clock.now() + std::chrono::seconds(1);
  subscribers_.clear();
  for (const auto& client : clients.all()) {
    if (client && client->player != 0) subscribers_.push_back(&client->subscriber);
  }
  reliable.tidy(subscribers_);
  clients.expire();
  move_idle_players(context, clients);
  update_status();
  if (clients.empty()) return;
  ServerStats times;
  ticks.report(times);
  wire::ServerLoad load{static_cast<float>(times.tick_p50_ms),
                        static_cast<float>(times.tick_p99_ms), times.late_ticks};
  ticks.take_times(load.tick_ms);
  reliable.post(load, clients.pings());
}

void ServerLoop::update_status() {
  advertised_players_ = clients.player_count();
  listener.set_status({options.settings.name, game.level().name, game.round().mode,
                       static_cast<std::uint32_t>(advertised_players_),
                       options.settings.max_players, clients.locked()});
}

void ServerLoop::stop(std::string reason) {
  {
    const std::lock_guard lock(stop_mutex_);
    if (!stopping_) stop_reason_ = std::move(reason);
    stopping_ = true;
  }
  waiter.interrupt();
}

bool ServerLoop::finish_if_stopping() {
  if (draining && clients.empty()) stop({});
  if (!stopping_) return false;
  tasks.close();
  tasks.run();
  report_stored(game.take_stored_values());
  const std::lock_guard lock(stop_mutex_);
  listener.shut_down(transport::Reason::kShutdown, plain_text(stop_reason_));
  recorder_.reset();
  stopped_ = true;
  return true;
}

void ServerLoop::configure(const ServerSettings& settings) {
  validate(settings);
  if (settings.rules != options.settings.rules) {
    const game::Reply reply = game.apply(game::SetRulesCommand{settings.rules});
    if (!reply.refusal.empty()) throw InputError(reply.refusal);
    if (settings.rules.mode != options.settings.rules.mode) rotation.mode_changed();
  }
  options.settings = settings;
  clients.configure();
  listener.set_limits(listener_limits(settings));
  update_status();
}

ServerStats ServerLoop::stats() const {
  ServerStats stats;
  ticks.report(stats);
  clients.report(stats);
  overload_.report(stats);
  stats.serial_seconds = serial_.seconds();
  stats.cars = static_cast<std::uint32_t>(game.world().cars().all().size());
  const transport::ListenerStats& network = listener.stats();
  stats.bytes_in = network.traffic.bytes_received;
  stats.bytes_out = network.traffic.bytes_sent;
  stats.datagrams_in = network.traffic.datagrams_received;
  stats.datagrams_out = network.traffic.datagrams_sent;
  stats.level_bytes_out = downloads_.bytes_sent();
  stats.snapshots = snapshots_.snapshots();
  stats.snapshot_seconds = snapshots_.encoding_seconds();
  for (std::size_t i = 0; i < transport::kDropCount; ++i) {
    stats.dropped.push_back(
        {std::string(transport::name(static_cast<transport::Drop>(i))), network.dropped[i]});
  }
  return stats;
}

}  // namespace pileup::core
