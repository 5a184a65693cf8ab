#include "pileup/sdk/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "session.h"

namespace pileup {

std::string_view to_string(ClientState state) {
  switch (state) {
    case ClientState::kConnecting: return "connecting";
    case ClientState::kJoining: return "joining";
    case ClientState::kDownloading: return "downloading";
    case ClientState::kPlaying: return "playing";
    case ClientState::kResuming: return "resuming";
    case ClientState::kDisconnected: break;
  }
  return "disconnected";
}

Client::Client(const ClientOptions& options)
    : session_(std::make_unique<Session>(nullptr, options)) {}

Client::Client(Hub& hub, const ClientOptions& options)
    : session_(std::make_unique<Session>(&hub, options)) {}

Client::~Client() = default;
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;

void Client::update() { session_->update(); }

void Client::disconnect() { session_->leave(); }

ClientState Client::state() const { return session_->state_; }

const Ending& Client::ending() const {
  static const Ending none;
  return state() == ClientState::kDisconnected ? session_->ending_ : none;
}

const SessionInfo& Client::session() const { return session_->info_; }

DownloadProgress Client::download() const {
  return session_->fetch_ ? session_->fetch_->progress() : DownloadProgress{};
}

void Client::trust_new_key() { session_->trust_new_key(); }

void Client::set_input(const Input& input) {
  const Controls& controls = input.controls;
  if (!is_finite({controls.throttle, controls.steer, controls.brake}) || !is_finite(input.aim)) {
    throw InputError("input: controls and aim must be finite numbers");
  }
  session_->input_ = input;
  session_->input_.controls.steer = std::clamp(controls.steer, -1.0F, 1.0F);
  session_->unsent_buttons_ |= input.buttons;
}

const Scene& Client::scene() { return session_->scene(); }

const Surroundings* Client::surroundings(float radius) { return session_->surroundings(radius); }

std::shared_ptr<const Level> Client::level() const {
  return session_->built_ ? session_->built_->level : nullptr;
}

std::shared_ptr<const Ground> Client::ground() const {
  return session_->built_ ? session_->built_->ground : nullptr;
}

const Round& Client::round() const { return session_->match_.round; }

const Standing* Client::standing() const { return session_->match_.standing(session().player); }

std::optional<std::string> Client::field(BodyId body, std::string_view name) const {
  return session_->match_.field(body, name);
}

void Client::send_chat(std::string_view text) {
  if (text.empty() || !session_->joined_) return;
  session_->connection_.send(wire::Say{plain_text(text, kMaxChatBytes)});
}

std::vector<ChatLine> Client::take_chat() { return std::exchange(session_->chat_, {}); }

void Client::send_message(const GameMessage& message) {
  if (message.name.size() > kMaxLabelBytes || !is_plain_text(message.name)) {
    throw InputError(fmt::format("name: must be plain text of at most {} bytes", kMaxLabelBytes));
  }
  if (message.data.size() > kMaxGameMessageBytes) {
    throw InputError(fmt::format("data: is longer than {} bytes", kMaxGameMessageBytes));
  }
  if (session_->joined_) session_->connection_.send(message);
}

std::vector<GameMessage> Client::take_messages() { return std::exchange(session_->messages_, {}); }

const Choice* Client::choice() const {
  const Choice& choice = session_->match_.choice;
  return session_->joined_ && !choice.options.empty() ? &choice : nullptr;
}

void Client::answer(std::size_t option) {
  if (choice() == nullptr || option >= choice()->options.size()) {
    throw InputError(fmt::format("option: there is no option {} to take", option));
  }
  session_->connection_.send(wire::Answer{choice()->id, static_cast<std::uint32_t>(option)});
  session_->match_.choice = {};
}

void Client::choose_car(std::string_view spec_name) {
  session_->requests_.choice().car = session_->options_.car =
      plain_text(spec_name, kMaxLevelNameBytes);
}

void Client::choose_colour(Colour colour) {
  session_->requests_.choice().colour = session_->options_.colour = colour;
}

void Client::set_spectating(bool spectate) {
  session_->requests_.choice().spectator = session_->options_.spectate = spectate;
}

void Client::watch(PlayerId player) { session_->requests_.focus({.player = player}); }

void Client::watch(Position place) {
  if (in_world(place)) session_->requests_.focus({.place = place});
}

void Client::tune(const CarSpec& spec) {
  validate(spec);
  if (session_->joined_) session_->requests_.tune(spec);
}

NetStats Client::stats() const { return session_->stats(); }

std::vector<NetSample> Client::history() const { return session_->history_.samples(); }

}  // namespace pileup
