#include "pileup/server/server.h"

#include "pileup/base/text.h"
#include "server_loop.h"

namespace pileup {
namespace {

std::unique_ptr<transport::Socket> bind_port(const ServerOptions& options) {
  transport::Address local = transport::parse_address(options.bind, options.port);
  local.port = options.port;
  return transport::open_server_socket(local);
}

}  // namespace

std::shared_ptr<const PreparedLevel> prepare_level(Level level,
                                                   std::shared_ptr<const Ground> ground) {
  return prepare_level(std::move(level), std::move(ground), {});
}

std::shared_ptr<const PreparedLevel> prepare_level(Level level,
                                                   std::shared_ptr<const Ground> ground,
                                                   std::vector<Script> scripts) {
  validate(level);
  auto packed = std::make_shared<const std::string>(wire::pack_level(level));
  const wire::LevelHash hash = wire::hash_level(*packed);
  game::Venue venue(std::make_shared<const Level>(std::move(level)), std::move(ground));
  venue.scripts = game::scripts_of_level(*venue.level, std::move(scripts));
  return std::make_shared<const PreparedLevel>(
      PreparedLevel{std::move(venue), std::move(packed), hash});
}

Server::Server(std::shared_ptr<const PreparedLevel> level, ServerOptions options)
    : Server(std::move(level), options, bind_port(options), transport::real_clock()) {}

Server::Server(std::shared_ptr<const PreparedLevel> level, ServerOptions options,
               std::unique_ptr<transport::Socket> socket, const transport::Clock& clock)
    : loop_(std::make_unique<core::ServerLoop>(std::move(level), std::move(options),
                                               std::move(socket), clock)) {}

Server::~Server() = default;

void Server::run() { loop_->run(); }
bool Server::poll() { return loop_->poll(); }
void Server::stop(std::string reason) { loop_->stop(std::move(reason)); }

bool Server::post(std::function<void()> task) {
  if (!loop_->tasks.push(std::move(task))) return false;
  loop_->waiter.interrupt();
  return true;
}

void Server::drain() {
  loop_->draining = true;
  loop_->clients.refuse_newcomers();
}

bool Server::draining() const { return loop_->draining; }
void Server::configure(const ServerSettings& settings) { loop_->configure(settings); }

void Server::change_level(std::shared_ptr<const PreparedLevel> level, std::string_view mode) {
  loop_->rotation.change(std::move(level), mode);
}

void Server::change_mode(std::string_view mode) { change_level(loop_->rotation.level(), mode); }

void Server::set_rotation(std::vector<RotationEntry> rotation) {
  loop_->rotation.set(std::move(rotation));
}

void Server::set_scripts(ScriptSet scripts) { loop_->game.set_scripts(std::move(scripts)); }

bool Server::kick(PlayerId player, std::string_view reason) {
  return loop_->clients.dismiss(player, transport::Reason::kKicked, plain_text(reason));
}

bool Server::redirect(PlayerId player, std::string_view address) {
  return loop_->clients.dismiss(player, transport::Reason::kRedirected,
                                transport::split_host_port(address).text());
}

std::size_t Server::enforce_bans() { return loop_->clients.enforce_bans(); }

void Server::announce(std::string_view text) {
  // Through the game it reaches replays too, but there a leading slash would make it a command.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string_view::npos && text[first] == '/')
    return loop_->clients.tell(kEveryone, text);
  loop_->game.apply(game::SayCommand{0, plain_text(text, kMaxChatBytes)});
}

void Server::tell(PlayerId player, std::string_view text) {
  if (player != kEveryone) loop_->clients.tell(player, text);
}

void Server::show_table(PlayerId player, const ScoreTable& table) {
  loop_->clients.show_table(player, table);
}

std::string Server::address() const { return loop_->listener.socket().local_address().text(); }
std::uint16_t Server::port() const { return loop_->listener.socket().local_address().port; }
std::string Server::key() const { return loop_->keys.public_key.text(); }
const ServerSettings& Server::settings() const { return loop_->options.settings; }
ServerStats Server::stats() const { return loop_->stats(); }
std::vector<PlayerStatus> Server::players() const { return loop_->clients.players(); }
const Level& Server::level() const { return loop_->game.level(); }
const World& Server::world() const { return loop_->game.world(); }
const Round& Server::round() const { return loop_->game.round(); }
const game::Game& game_of(const Server& server) { return server.loop_->game; }

}  // namespace pileup
