#include "session.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "pileup/physics/world.h"

namespace pileup {
namespace {

/// For each step of joining that is the server's to take.
constexpr double kJoinPatienceS = 60;
constexpr double kMaxResumeS = 120;
/// Servers that send a player round in a circle are given up on.
constexpr int kMaxRedirects = 4;
constexpr double kRedirectMemoryS = 10;

const ClientOptions& checked(const ClientOptions& options) {
  const auto require = [](bool good, const std::string& message) {
    if (!good) throw InputError(message);
  };
  const auto require_name = [&](std::string_view key, std::string_view text, std::size_t most) {
    require(text.size() <= most && is_plain_text(text),
            fmt::format("{}: must be plain UTF-8 text of at most {} bytes", key, most));
  };
  require_name("name", options.name, kMaxNameBytes);
  require_name("car", options.car, kMaxLevelNameBytes);
  require(options.password.size() <= wire::kMaxPasswordBytes,
          fmt::format("password: is longer than {} bytes", wire::kMaxPasswordBytes));
  require(options.ticket.size() <= wire::kMaxTicketBytes,
          fmt::format("ticket: is longer than {} bytes", wire::kMaxTicketBytes));
  require(options.snapshot_rate >= 0 && options.snapshot_rate <= kMaxTickRate,
          fmt::format("snapshot_rate: must be from 0 to {}", kMaxTickRate));
  require(options.connect_timeout_s > 0 && options.connect_timeout_s <= 3600,
          "connect_timeout_s: must be above 0 and at most 3600");
  return options;
}

bool is_of_another(const PlayerInfo& player, PlayerId own) { return player.id != own; }
bool is_of_another(const Standing& row, PlayerId own) { return row.player != own; }
bool is_of_another(const auto& /*event*/, PlayerId /*own*/) { return false; }

template <class Item>
void queue_unread(std::vector<Item>& unread, const Item& item) {
  if (unread.size() == sdk::kMaxUnread) unread.erase(unread.begin());
  unread.push_back(item);
}

}  // namespace

Client::Session::Session(Hub* hub, const ClientOptions& options)
    : own_hub_(hub != nullptr ? nullptr : std::make_unique<Hub>()),
      hub_((hub != nullptr ? *hub : *own_hub_).parts()),
      options_(checked(options)),
      connection_(hub_, options_) {
  info_.address = options_.address;
  info_.player_key = connection_.player_key().text();
  connection_.dial(options_.address, options_.ticket);
}

Client::Session::~Session() { connection_.close(transport::Reason::kLeft); }

void Client::Session::update() {
  new_frame_ = true;
  if (state_ == ClientState::kDisconnected) return;
  const double now = hub_.now();
  try {
    for (const transport::Message& message : connection_.poll()) receive(message, now);
    if (connection_.connected()) fetch_level(now);
  } catch (const InputError& error) {
    end({Ending::Cause::kBadServerData, "bad_server_data",
         plain_text(fmt::format("the server sent bad data: {}", error.what()),
                    transport::kMaxReasonBytes)},
        transport::Reason::kProtocol);
    return;
  }
  if (connection_.closed()) {
    closed(now);
    return;
  }
  if (!greeted_ && connection_.connected()) greet(now);
  if (snapshots_) play(now);
  if (joined_) requests_.send(connection_, now);
  connection_.flush(now, state_ != ClientState::kPlaying);
  if (options_.draws) history_.record(stats(), now);
  check_patience(now);
}

void Client::Session::greet(double now) {
  wire::Hello hello{.physics_version = kPhysicsVersion,
                    .name = options_.name,
                    .colour = options_.colour,
                    .car = options_.car,
                    .spectator = options_.spectate,
                    .password = options_.password,
                    .ticket = options_.ticket,
                    .snapshot_rate = static_cast<std::uint32_t>(options_.snapshot_rate)};
  if (options_.predict) hello.capabilities |= wire::kCapabilityPrediction;
  if (options_.roster) hello.capabilities |= wire::kCapabilityRoster;
  if (options_.draws) hello.capabilities |= wire::kCapabilityImpacts;
  if (options_.predict || options_.draws) hello.capabilities |= wire::kCapabilityDamage;
  if (options_.full_traffic) hello.capabilities = wire::kAllCapabilities;
  connection_.send(hello);
  greeted_ = true;
  progress_time_ = now;
  info_.server_key = connection_.server_key().text();
  if (state_ == ClientState::kConnecting) state_ = ClientState::kJoining;
}

template <class Event>
void Client::Session::dispatch(const Event& event, double now) {
  constexpr bool kSessions = requires { take(event, now); };
  constexpr bool kMatches = requires { match_.apply(event); };
  constexpr bool kReplicas = requires { replica_->apply(event); };
  static_assert(kSessions || kMatches || kReplicas, "nothing in the client handles this event");
  if constexpr (kSessions) take(event, now);
  if (options_.full_traffic && !options_.roster && is_of_another(event, info_.player)) return;
  if constexpr (kMatches) match_.apply(event);
  if constexpr (kReplicas) {
    if (replica_) replica_->apply(event);
  }
}

void Client::Session::receive(const transport::Message& message, double now) {
  if (message.delivery == transport::Delivery::kUnreliable) return receive_snapshot(message.data);
  match_.set_time(now);
  for (const wire::ServerEvent& event : wire::decode_server_message(message.data)) {
    if (std::holds_alternative<wire::Welcome>(event) == snapshots_.has_value()) {
      throw InputError("a welcome must come first, and once");
    }
    std::visit([&](const auto& content) { this->dispatch(content, now); }, event);
  }
}

void Client::Session::take(const wire::Welcome& welcome, double now) {
  info_.server_name = welcome.server_name;
  info_.tick_rate = static_cast<int>(welcome.tick_rate);
  info_.snapshot_rate = static_cast<int>(welcome.snapshot_rate);
  info_.predicting = options_.predict && welcome.physics_version == kPhysicsVersion &&
                     (welcome.capabilities & wire::kCapabilityPrediction) != 0;
  grace_s_ = welcome.grace_s;
  // The greeting may have been lost and sent again, so a long wait proves little.
  constexpr double kLongestGuessS = 0.4;
  const double round_trip_s = std::min(now - std::exchange(progress_time_, now), kLongestGuessS);
  inputs_.emplace(info_.tick_rate, info_.snapshot_rate, round_trip_s);
  const bool skims = options_.skims && !options_.predict && !options_.draws &&
                     (welcome.capabilities & wire::kCapabilityPrediction) != 0;
  snapshots_.emplace(info_.tick_rate, (welcome.capabilities & wire::kCapabilityDamage) != 0, skims,
                     stats_);
}

void Client::Session::take(const wire::WorldStart& start, double now) {
  leave_world();
  requests_.start_world();
  unready_world_ = start.world;
  progress_time_ = now;
  fetch_ = std::make_unique<sdk::LevelFetch>(
      hub_.levels, start, options_.data_dir.empty() ? "" : options_.data_dir / "levels");
  fetch_level(now);
}

void Client::Session::take(const wire::LevelPiece& piece, double now) {
  if (!fetch_) throw InputError("a piece came of a level that was not offered");
  fetch_->receive(piece);
  progress_time_ = now;
}

void Client::Session::fetch_level(double now) {
  if (!unready_world_) return;
  if (!fetch_->awaits_server()) progress_time_ = now;
  if (const std::optional<wire::LevelRequest> request = fetch_->poll()) connection_.send(*request);
  built_ = fetch_->loaded();
  if (!built_) {
    state_ = ClientState::kDownloading;
    return;
  }
  in_world_ = true;
  snapshots_->start_world(*unready_world_);
  if (options_.draws || info_.predicting) replica_.emplace(*built_, info_.tick_rate);
  predictor_.emplace(built_->ground, info_.tick_rate);
  connection_.send(wire::Ready{*std::exchange(unready_world_, std::nullopt)});
  if (joined_) {
    state_ = ClientState::kPlaying;
  } else if (state_ != ClientState::kResuming) {
    state_ = ClientState::kJoining;
  }
}

void Client::Session::take(const wire::Joined& joined, double /*now*/) {
  if (!fetch_) throw InputError("it let the player in before it had a world");
  joined_ = true;
  info_.player = joined.player;
  info_.role = joined.role;
  info_.resumed = joined.resumed;
  if (built_) state_ = ClientState::kPlaying;
}

void Client::Session::take(const PlayerInfo& player, double /*now*/) {
  if (player.id == info_.player) info_.role = player.role;
}

void Client::Session::take(const wire::ServerLoad& load, double /*now*/) {
  ++stats_.server_reports;
  stats_.server_tick_p50_ms = load.tick_p50_ms;
  stats_.server_tick_p99_ms = load.tick_p99_ms;
  stats_.server_late_ticks = load.late_ticks;
  stats_.server_tick_ms = load.tick_ms;
}

void Client::Session::take(const ChatLine& line, double /*now*/) { queue_unread(chat_, line); }

void Client::Session::take(const GameMessage& message, double /*now*/) {
  queue_unread(messages_, message);
}

void Client::Session::check_patience(double now) {
  if (!greeted_ || state_ == ClientState::kPlaying || now < progress_time_ + kJoinPatienceS) return;
  end({Ending::Cause::kTimedOut, "timed_out",
       fmt::format("{} stopped answering before the game began", info_.address)},
      transport::Reason::kTimedOut);
}

void Client::Session::closed(double now) {
  Ending ending = connection_.ending(snapshots_.has_value());
  const bool silent =
      ending.cause == Ending::Cause::kTimedOut || ending.cause == Ending::Cause::kUnreachable;
  if (silent && joined_ && options_.resume) {
    resume_until_ = now + std::min(grace_s_, kMaxResumeS);
    ++stats_.resumes;
    ending_ = ending;
  }
  if (silent && now < resume_until_) {
    restart(ClientState::kResuming);
    connection_.redial();
  } else if (ending.cause == Ending::Cause::kRedirected && options_.follow_redirects) {
    redirect(now);
  } else {
    // A failed attempt to resume is still the loss of the connection.
    end(silent && state_ == ClientState::kResuming ? ending_ : ending, transport::Reason::kLeft);
  }
}

void Client::Session::redirect(double now) {
  redirects_ = now < std::exchange(redirect_time_, now) + kRedirectMemoryS ? redirects_ + 1 : 1;
  const std::string address = connection_.parting_words();
  try {
    if (redirects_ > kMaxRedirects) throw InputError("there were too many in a row");
    // A ticket is good for one server only.
    options_.ticket.clear();
    connection_.dial(address, {});
  } catch (const InputError& error) {
    end({Ending::Cause::kBadServerData, "bad_redirect",
         plain_text(fmt::format("cannot follow a redirect: {}", error.what()))},
        transport::Reason::kLeft);
    return;
  }
  info_ = {.address = address, .player_key = info_.player_key};
  resume_until_ = 0;
  built_.reset();
  restart(ClientState::kConnecting);
}

void Client::Session::leave_world() {
  in_world_ = false;
  replica_.reset();
  predictor_.reset();
  impacts_ = {};
}

void Client::Session::restart(ClientState state) {
  state_ = state;
  greeted_ = joined_ = false;
  unready_world_.reset();
  leave_world();
  snapshots_.reset();
  requests_.restart();
  // Only a whole level is worth keeping, and another client may be waiting to take over its
  // download.
  if (!built_) fetch_.reset();
}

void Client::Session::end(Ending ending, transport::Reason reason) {
  connection_.close(reason);
  ending_ = std::move(ending);
  if (ending_.cause == Ending::Cause::kKeyChanged)
    info_.server_key = connection_.server_key().text();
  restart(ClientState::kDisconnected);
}

void Client::Session::leave() {
  if (state_ == ClientState::kDisconnected) return;
  end({Ending::Cause::kLeft, "left", "left the server"}, transport::Reason::kLeft);
}

void Client::Session::trust_new_key() {
  if (state_ != ClientState::kDisconnected || ending_.cause != Ending::Cause::kKeyChanged) return;
  resume_until_ = 0;
  restart(ClientState::kConnecting);
  connection_.trust_shown_key();
}

NetStats Client::Session::stats() const {
  NetStats stats = stats_;
  const transport::Traffic traffic = connection_.stats().traffic;
  stats.bytes_down = traffic.bytes_received;
  stats.bytes_up = traffic.bytes_sent;
  return stats;
}

}  // namespace pileup
