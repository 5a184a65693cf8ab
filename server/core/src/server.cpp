#include "pileup/server/server.h"

#include "pileup/base/text.h"
#include "server_parts.h"

namespace pileup {
namespace {

std::unique_ptr<transport::Socket> bind_port(const ServerOptions& options) {
  transport::Address local = transport::parse_address(options.bind, options.port);
  local.port = options.port;
  return transport::open_server_socket(local);
}

}  // namespace

Server::Server(std::shared_ptr<const PreparedLevel> level, ServerOptions options) {
  std::unique_ptr<transport::Socket> socket = bind_port(options);
  parts_ = std::make_unique<Parts>(std::move(level), std::move(options), std::move(socket),
                                   transport::real_clock());
}

Server::Server(std::shared_ptr<const PreparedLevel> level, ServerOptions options,
               std::unique_ptr<transport::Socket> socket, const transport::Clock& clock)
    : parts_(std::make_unique<Parts>(std::move(level), std::move(options), std::move(socket),
                                     clock)) {}

Server::~Server() = default;

void Server::run() { parts_->run(); }
bool Server::poll() { return parts_->poll(); }
void Server::stop(std::string reason) { parts_->stop(std::move(reason)); }

bool Server::post(std::function<void()> task) {
  if (!parts_->tasks.push(std::move(task))) return false;
  parts_->waiter.interrupt();
  return true;
}

void Server::drain() {
  parts_->draining = true;
  parts_->sessions.refuse_newcomers();
}

bool Server::draining() const { return parts_->draining; }
void Server::configure(const ServerSettings& settings) { parts_->configure(settings); }

void Server::change_level(std::shared_ptr<const PreparedLevel> level, std::string_view mode) {
  parts_->rotation.change(std::move(level), mode);
}

void Server::change_mode(std::string_view mode) { change_level(parts_->rotation.level(), mode); }

void Server::set_rotation(std::vector<RotationEntry> rotation) {
  parts_->rotation.set(std::move(rotation));
}

bool Server::kick(PlayerId player, std::string_view reason) {
  return parts_->sessions.dismiss(player, transport::Reason::kKicked, plain_text(reason));
}

bool Server::redirect(PlayerId player, std::string_view address) {
  return parts_->sessions.dismiss(player, transport::Reason::kRedirected,
                                  transport::split_host_port(address).text());
}

std::size_t Server::enforce_bans() { return parts_->sessions.enforce_bans(); }

void Server::announce(std::string_view text) {
  // Through the game it reaches replays too, but there a leading slash would make it a command.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string_view::npos && text[first] == '/')
    return parts_->sessions.tell(kEveryone, text);
  parts_->game.apply(command::Say{0, plain_text(text, kMaxChatBytes)});
}

void Server::tell(PlayerId player, std::string_view text) {
  if (player != kEveryone) parts_->sessions.tell(player, text);
}

std::string Server::address() const { return parts_->listener.socket().local_address().text(); }
std::uint16_t Server::port() const { return parts_->listener.socket().local_address().port; }
std::string Server::key() const { return parts_->keys.public_key.text(); }
const ServerSettings& Server::settings() const { return parts_->options.settings; }
ServerStats Server::stats() const { return parts_->stats(); }
std::vector<PlayerStatus> Server::players() const { return parts_->sessions.players(); }
const Level& Server::level() const { return *parts_->game.venue().level; }
const World& Server::world() const { return parts_->game.world(); }
const Round& Server::round() const { return parts_->game.round(); }
const Game& Server::game() const { return parts_->game; }

}  // namespace pileup
