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

}  // namespace

Client::Session::Session(Hub* hub, const ClientOptions& options)
    : own_hub_(hub != nullptr ? nullptr : std::make_unique<Hub>()),
      hub_((hub != nullptr ? *hub : *own_hub_).parts()),
      options_(checked(options)),
      link_(hub_, options_) {
  info_.address = options_.address;
  info_.player_key = link_.player_key().text();
  link_.dial(options_.address, options_.ticket);
}

Client::Session::~Session() { link_.close(transport::Reason::kLeft); }

void Client::Session::update() {
  if (state_ == ClientState::kDisconnected) return;
  const double now = hub_.now();
  try {
    for (const transport::Message& message : link_.poll()) receive(message, now);
    if (link_.connected()) fetch_level(now);
  } catch (const InputError& error) {
    end({Ending::Cause::kBadServerData, "bad_server_data",
         plain_text(fmt::format("the server sent bad data: {}", error.what()),
                    transport::kMaxReasonBytes)},
        transport::Reason::kProtocol);
    return;
  }
  if (link_.closed()) {
    closed(now);
    return;
  }
  if (!greeted_ && link_.connected()) greet(now);
  if (feed_) {
    Input input = input_;
    input.buttons |= unsent_buttons_;
    if (feed_->advance(now, input, link_) || state_ != ClientState::kPlaying) unsent_buttons_ = 0;
  }
  if (joined_) wishes_.send(link_, now);
  link_.flush(now, state_ != ClientState::kPlaying);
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
  link_.send(hello);
  greeted_ = true;
  progress_time_ = now;
  info_.server_key = link_.server_key().text();
  if (state_ == ClientState::kConnecting) state_ = ClientState::kJoining;
}

void Client::Session::receive(const transport::Message& message, double now) {
  if (message.delivery == transport::Delivery::kUnreliable) {
    if (feed_) feed_->receive(message.data, bulletin_.round());
    return;
  }
  for (const wire::ServerEvent& event : wire::decode_server_message(message.data)) {
    if (std::holds_alternative<wire::Welcome>(event) == feed_.has_value()) {
      throw InputError("a welcome must come first, and once");
    }
    std::visit([&](const auto& content) { this->take(content, now); }, event);
    bulletin_.apply(event, now);
    feed_->apply(event);
  }
}

void Client::Session::take(const wire::Welcome& welcome, double now) {
  if (welcome.version < wire::kOldestProtocolVersion || welcome.version > wire::kProtocolVersion) {
    throw InputError(
        fmt::format("it chose protocol version {}, which was not offered", welcome.version));
  }
  if (welcome.tick_rate < kMinTickRate || welcome.tick_rate > kMaxTickRate ||
      welcome.snapshot_rate < 1 || welcome.snapshot_rate > kMaxTickRate) {
    throw InputError("its tick rate or snapshot rate is out of range");
  }
  info_.server_name = welcome.server_name;
  info_.tick_rate = static_cast<int>(welcome.tick_rate);
  info_.predicting = options_.predict && welcome.physics_version == kPhysicsVersion &&
                     (welcome.capabilities & wire::kCapabilityPrediction) != 0;
  grace_s_ = welcome.grace_s;
  // The greeting may have been lost and sent again, so a long wait proves little.
  constexpr double kLongestGuessS = 0.4;
  const double round_trip_s = std::min(now - std::exchange(progress_time_, now), kLongestGuessS);
  feed_.emplace(hub_, welcome, sdk::Feed::Wants{options_.draws, info_.predicting}, round_trip_s,
                stats_);
}

void Client::Session::take(const wire::WorldStart& start, double now) {
  feed_->leave();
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
  if (const std::optional<wire::LevelRequest> request = fetch_->poll()) link_.send(*request);
  built_ = fetch_->loaded();
  if (!built_) {
    state_ = ClientState::kDownloading;
    return;
  }
  feed_->enter(*unready_world_, built_);
  link_.send(wire::Ready{*std::exchange(unready_world_, std::nullopt)});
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

void Client::Session::check_patience(double now) {
  if (!greeted_ || state_ == ClientState::kPlaying || now < progress_time_ + kJoinPatienceS) return;
  end({Ending::Cause::kTimedOut, "timed_out",
       fmt::format("{} stopped answering before the game began", info_.address)},
      transport::Reason::kTimedOut);
}

void Client::Session::closed(double now) {
  Ending ending = link_.ending(feed_.has_value());
  const bool silent =
      ending.cause == Ending::Cause::kTimedOut || ending.cause == Ending::Cause::kUnreachable;
  if (silent && joined_ && options_.resume) {
    resume_until_ = now + std::min(grace_s_, kMaxResumeS);
    ++stats_.resumes;
    ending_ = ending;
  }
  if (silent && now < resume_until_) {
    restart(ClientState::kResuming);
    link_.redial();
  } else if (ending.cause == Ending::Cause::kRedirected && options_.follow_redirects) {
    redirect(now);
  } else {
    // A failed attempt to resume is still the loss of the connection.
    end(silent && state_ == ClientState::kResuming ? ending_ : ending, transport::Reason::kLeft);
  }
}

void Client::Session::redirect(double now) {
  redirects_ = now < std::exchange(redirect_time_, now) + kRedirectMemoryS ? redirects_ + 1 : 1;
  const std::string address = link_.parting_words();
  try {
    if (redirects_ > kMaxRedirects) throw InputError("there were too many in a row");
    // A ticket is good for one server only.
    options_.ticket.clear();
    link_.dial(address, {});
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

void Client::Session::restart(ClientState state) {
  state_ = state;
  greeted_ = joined_ = false;
  unready_world_.reset();
  feed_.reset();
  wishes_.restart();
  // Only a whole level is worth keeping, and another client may be waiting to take over its
  // download.
  if (!built_) fetch_.reset();
}

void Client::Session::end(Ending ending, transport::Reason reason) {
  link_.close(reason);
  ending_ = std::move(ending);
  if (ending_.cause == Ending::Cause::kKeyChanged) info_.server_key = link_.server_key().text();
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
  link_.trust_shown_key();
}

const Scene& Client::Session::draw() {
  const double now = hub_.now();
  scene_.impacts.clear();
  if (!built_) {
    scene_.level.reset();
    scene_.ground.reset();
    scene_.cars.clear();
    scene_.props.clear();
    scene_.joints.clear();
    scene_.own_car = {};
  }
  if (feed_) feed_->draw(scene_, now);
  scene_.own_player = info_.player;
  bulletin_.fill(scene_, now);
  const Standing* own = bulletin_.standing(info_.player);
  const bool lapping = own != nullptr && own->lap_start_tick > 0 && !own->finished;
  scene_.lap_s = lapping ? std::max(0.0, scene_.tick - own->lap_start_tick) / scene_.tick_rate : 0;
  scene_.next_checkpoint = -1;
  if (own != nullptr && built_ && own->next_checkpoint >= 0 &&
      own->next_checkpoint < std::ssize(built_->level->checkpoints)) {
    scene_.next_checkpoint = own->next_checkpoint;
  }
  for (SceneCar& car : scene_.cars) {
    // The wheels answer at once, also in a frame that falls between two ticks.
    if (car.id == scene_.own_car && info_.predicting) car.controls.steer = input_.controls.steer;
  }
  return scene_;
}

NetStats Client::Session::stats() const {
  NetStats stats = stats_;
  const transport::Traffic traffic = link_.stats().traffic;
  stats.bytes_down = traffic.bytes_received;
  stats.bytes_up = traffic.bytes_sent;
  return stats;
}

}  // namespace pileup
