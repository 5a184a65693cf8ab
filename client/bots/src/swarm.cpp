#include "pileup/bots/swarm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <exception>
#include <utility>

namespace pileup::bots {
namespace {

/// A client sends its inputs this often, so it needs at least as many turns.
constexpr double kInputsPerS = 30;
/// A few bots get more turns, which time their round trips and their bad links more finely.
constexpr double kSpareTurnsPerS = 16000;
constexpr double kMostTurnsPerInput = 8;
/// Fewer turns than this are not worth waking a thread for.
constexpr std::size_t kTurnsPerThread = 128;
constexpr std::size_t kMaxReasons = 16;
/// Well under the time between the server's reports, so that none is missed.
constexpr double kServerStatsPeriodS = 0.1;
/// In between, cars are taken to keep their velocities.
constexpr double kCrowdPeriodS = 0.1;

/// All bots hear the same of the server, but one's bad link must not pass for its silence.
constexpr int kListeningBots = 16;

double process_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void note_reason(ConnectionCounts& connections, const std::string& reason) {
  const bool fits =
      connections.reasons.size() < kMaxReasons || connections.reasons.contains(reason);
  ++connections.reasons[fits ? reason : "other reasons"];
}

}  // namespace

struct Swarm::Bot {
  Client client;
  BotDriver driver;
  bool skims = false;
  ClientState state = ClientState::kConnecting;
  ClientState new_state = state;  ///< Left by its turn, on any thread, as is the next.
  std::exception_ptr failure;
  bool has_played = false;
  bool replacement = false;
  bool lapped = false;
  double next_drive = 0;

  /// As of the last collect().
  NetStats counted;
  double counted_at = 0;
  /// As of the last read_server_stats().
  std::uint64_t bytes_heard = 0, reports_heard = 0;
};

Swarm::Swarm(std::span<Hub> hubs, SwarmOptions options)
    : hubs_(hubs),
      hub_(hubs.front()),
      options_(std::move(options)),
      maps_(hubs.size()),
      workers_(static_cast<int>(hubs.size())),
      last_step_(hub_.now()),
      span_start_(last_step_),
      span_start_cpu_(process_cpu_seconds()),
      last_heard_(last_step_) {}

Swarm::~Swarm() = default;

void Swarm::set_count(std::uint32_t count) {
  count_ = count;
  if (bots_.size() > count) bots_.resize(count);
}

std::unique_ptr<Swarm::Bot> Swarm::make_bot(std::uint32_t number) {
  ClientOptions client = options_.client;
  client.name = fmt::format("{}-{}", client.name, number);
  client.faults.seed = client.faults.seed * 1'000'003 + number;
  options_.credentials.equip(number, client);
  client.skims = number > options_.most_decoding && client.full_traffic && !client.predict;
  const DrivingStyle style = options_.styles[(number - 1) % options_.styles.size()];
  const auto seed = static_cast<std::uint32_t>(client.faults.seed);
  const std::size_t hub = (number - 1) % hubs_.size();
  return std::make_unique<Bot>(Bot{Client(hubs_[hub], client),
                                   BotDriver(maps_[hub], style, seed, options_.skill),
                                   client.skims});
}

double Swarm::turns_per_s() const {
  const int rate = options_.client.snapshot_rate;
  if (rate > 0 && rate < kLeastDrivingRate) return std::max(4, 2 * rate);
  const double turns_per_input = std::floor(kSpareTurnsPerS / kInputsPerS / std::max(1U, count_));
  return kInputsPerS * std::clamp(turns_per_input, 1.0, kMostTurnsPerInput);
}

void Swarm::step() {
  const double now = hub_.now();
  const double elapsed = now - std::exchange(last_step_, now);
  launch(elapsed);
  churn(elapsed);
  if (now >= next_crowd_ && !bots_.empty() && bots_.back()->skims) {
    next_crowd_ = now + kCrowdPeriodS;
    renew_crowd();
  }

  const auto bots = static_cast<double>(bots_.size());
  turns_owed_ += elapsed * turns_per_s() * bots;
  // Only a wait longer than the time between two inputs costs a bot anything.
  const double turns_per_input = std::max(1.0, turns_per_s() / kInputsPerS);
  measured_.skipped_turns += std::max(0.0, turns_owed_ - bots * turns_per_input);
  measured_.turns += std::min(elapsed * turns_per_s(), turns_per_input) * bots;
  turns_owed_ = std::min(turns_owed_, bots);
  const auto turns = static_cast<std::size_t>(turns_owed_);
  if (turns >= std::min(kTurnsPerThread * (hubs_.size() - 1), bots_.size() / 8)) {
    turns_owed_ -= static_cast<double>(turns);
    take_turns(turns, now);
  }
  // After the turns, so that a stall of this process is not taken for the server's.
  if (now >= next_server_stats_) {
    next_server_stats_ = now + kServerStatsPeriodS;
    collect_server_stats();
  }
}

void Swarm::renew_crowd() {
  members_.clear();
  for (const std::unique_ptr<Bot>& bot : bots_) {
    if (bot->state == ClientState::kPlaying && bot->driver.own())
      members_.push_back(*bot->driver.own());
  }
  crowd_.replace(members_);
}

void Swarm::launch(double elapsed) {
  if (bots_.size() == count_) return;
  // Joins that a stall put off are not made up for in a burst.
  constexpr double kLongestBurstS = 0.05;
  joins_owed_ += std::min(elapsed, kLongestBurstS) * options_.joins_per_s;
  for (; joins_owed_ >= 1 && bots_.size() < count_; joins_owed_ -= 1) {
    bots_.push_back(make_bot(static_cast<std::uint32_t>(bots_.size()) + 1));
  }
}

void Swarm::churn(double elapsed) {
  if (bots_.empty()) return;
  churn_owed_ = std::min<double>(churn_owed_ + elapsed * options_.churn_per_s, bots_.size());
  for (; churn_owed_ >= 1; churn_owed_ -= 1) {
    next_to_leave_ = (next_to_leave_ + 1) % bots_.size();
    std::unique_ptr<Bot>& bot = bots_[next_to_leave_];
    if (bot->state != ClientState::kPlaying) continue;
    collect(*bot, last_step_);
    const bool lapped = bot->lapped;
    bot.reset();
    bot = make_bot(static_cast<std::uint32_t>(next_to_leave_) + 1);
    bot->replacement = true;
    bot->lapped = lapped;
    ++connections_.replaced;
  }
}

void Swarm::take_turns(std::size_t count, double now) {
  if (count == 0) return;
  const std::size_t first = next_turn_ < bots_.size() ? next_turn_ : 0;
  const auto place_of = [&](std::size_t turn) { return (first + turn) % bots_.size(); };
  workers_.for_each(hubs_.size(), 1, [&](std::size_t hub, std::size_t, int) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      if (place_of(turn) % hubs_.size() == hub) take_turn(*bots_[place_of(turn)], now);
    }
  });
  for (std::size_t turn = 0; turn < count; ++turn) {
    Bot& bot = *bots_[place_of(turn)];
    if (bot.failure) std::rethrow_exception(bot.failure);
    if (bot.new_state != bot.state) note_change(bot, now);
  }
  next_turn_ = place_of(count);
}

void Swarm::take_turn(Bot& bot, double now) const try {
  if (bot.state == ClientState::kDisconnected) return;
  if (now >= bot.next_drive) {
    bot.next_drive = now + 0.5 / kInputsPerS;
    bot.driver.drive(bot.client, now, bot.skims ? &crowd_ : nullptr);
    // Or an event would wait for every bot to be ready.
    if (bot.client.choice() != nullptr) bot.client.answer(0);
  }
  bot.client.update();
  bot.new_state = bot.client.state();
} catch (...) {
  bot.failure = std::current_exception();
}

void Swarm::note_change(Bot& bot, double now) {
  collect(bot, now);
  const ClientState before = std::exchange(bot.state, bot.client.state());
  if (bot.state == ClientState::kPlaying) {
    if (!bot.has_played && !bot.replacement) ++connections_.joined;
    bot.has_played = true;
    connections_.unreachable = false;
  } else if (bot.state == ClientState::kResuming) {
    ++connections_.dropped;
    note_reason(connections_, "lost the connection");
  } else if (bot.state == ClientState::kDisconnected && before != ClientState::kResuming) {
    const Ending& ending = bot.client.ending();
    ++(bot.has_played ? connections_.dropped : connections_.failed);
    note_reason(connections_, ending.message);
    connections_.unreachable =
        connections_.joined == 0 && ending.cause == Ending::Cause::kUnreachable;
    connections_.server_full |= ending.code == "server_full" || ending.code == "address_full";
  }
}

void Swarm::collect(Bot& bot, double now) {
  const NetStats stats = bot.client.stats();
  const NetStats before = std::exchange(bot.counted, stats);
  const double seconds = now - std::exchange(bot.counted_at, now);
  if (bot.state != ClientState::kPlaying) return;

  measured_.bot_seconds += seconds;
  measured_.bytes_down += stats.bytes_down - before.bytes_down;
  measured_.bytes_up += stats.bytes_up - before.bytes_up;
  measured_.snapshots += stats.snapshots - before.snapshots;
  measured_.snapshot_bytes += stats.snapshot_bytes - before.snapshot_bytes;
  measured_.car_updates += stats.car_updates - before.car_updates;
  if (stats.bytes_down == before.bytes_down) return;  // The rest would be stale.
  measured_.rtt_ms.add(stats.rtt_ms);
  if (const std::optional<float> speed = bot.driver.speed()) {
    measured_.driving_seconds += seconds;
    measured_.metres += *speed * seconds;
  }
  const Standing* standing = bot.client.standing();
  if (!bot.lapped && standing != nullptr && standing->laps > 0) {
    bot.lapped = true;
    ++connections_.lapped;
  }
}

void Swarm::collect_server_stats() {
  int listening = 0;
  bool connected = false;
  for (auto bot = bots_.begin(); bot != bots_.end() && listening < kListeningBots; ++bot) {
    if ((*bot)->state == ClientState::kDisconnected) continue;
    read_server_stats(**bot, last_step_);
    connected |= (*bot)->has_played;
    ++listening;
  }
  if (!connected) last_heard_ = last_step_;
  measured_.longest_silence_s = std::max(measured_.longest_silence_s, last_step_ - last_heard_);
}

void Swarm::read_server_stats(Bot& bot, double now) {
  const NetStats stats = bot.client.stats();
  if (std::exchange(bot.bytes_heard, stats.bytes_down) < stats.bytes_down) last_heard_ = now;
  if (std::exchange(bot.reports_heard, stats.server_reports) >= stats.server_reports) return;

  const std::uint64_t before = server_late_ticks_.value_or(stats.server_late_ticks);
  server_late_ticks_ = std::max(stats.server_late_ticks, before);
  measured_.late_ticks += *server_late_ticks_ - before;
  // Reports have no numbers that all bots share, so one bot's give the times.
  if (stats.server_tick_ms.empty() || &bot.client != any_playing_client()) return;
  last_report_ = now;
  last_tick_ms_ = stats.server_tick_ms;
  for (const float ms : last_tick_ms_) measured_.tick_ms.add(ms);
}

Measurements Swarm::take_measurements() {
  const double now = hub_.now();
  for (const std::unique_ptr<Bot>& bot : bots_) collect(*bot, now);
  collect_server_stats();
  const double cpu = process_cpu_seconds();
  measured_.threads = static_cast<int>(hubs_.size());
  measured_.seconds = now - std::exchange(span_start_, now);
  measured_.cpu_seconds = cpu - std::exchange(span_start_cpu_, cpu);
  return std::exchange(measured_, {});
}

void Swarm::fill_in_ticks(Measurements& measured) const {
  if (!measured.tick_ms.empty() || !measured.heard_server() ||
      hub_.now() - last_report_ > kSilenceS)
    return;
  for (const float ms : last_tick_ms_) measured.tick_ms.add(ms);
}

bool Swarm::settled() const {
  return bots_.size() == count_ && std::all_of(bots_.begin(), bots_.end(), [](const auto& bot) {
           return bot->has_played || bot->replacement || bot->state == ClientState::kDisconnected;
         });
}

bool Swarm::gone() const {
  return std::all_of(bots_.begin(), bots_.end(),
                     [](const auto& bot) { return bot->state == ClientState::kDisconnected; });
}

void Swarm::dismiss_gone() {
  bots_.erase(
      std::find_if(bots_.begin(), bots_.end(),
                   [](const auto& bot) { return bot->state == ClientState::kDisconnected; }),
      bots_.end());
}

const Client* Swarm::any_playing_client() const {
  for (const std::unique_ptr<Bot>& bot : bots_) {
    if (bot->state == ClientState::kPlaying) return &bot->client;
  }
  return nullptr;
}

}  // namespace pileup::bots
