#include "pileup/app/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "pileup/app/data_folder.h"
#include "pileup/game/game.h"
#include "pileup/physics/error.h"
#include "pileup/transport/ticket.h"

namespace pileup::app {
namespace {

transport::KeyPair own_key(const DaemonSettings& settings) {
  DataFolder folder(settings);
  if (settings.key.empty()) folder.create(settings);
  if (folder.is_temporary()) throw InputError("there is no folder to keep a key in; give --data");
  return folder.server_key(settings);
}

transport::PublicKey key_of_flag(const char* flag, const std::string& text) {
  try {
    return transport::PublicKey::parse(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

transport::HostPort admin_address(const DaemonSettings& settings, const DataFolder& folder) {
  transport::Address address = transport::parse_address(
      settings.admin_bind, static_cast<std::uint16_t>(settings.admin_port));
  if (!settings.is_set("admin_port") || settings.admin_port == 0) {
    address = folder.noted_admin_address().value_or(address);
  }
  return {address.is_any() ? "127.0.0.1" : address.host(), address.port};
}

bool is_ban_target(const std::string& text) {
  try {
    store::ban_target(text);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string show_key(const DaemonSettings& settings, const std::string& file, bool issuer) {
  const transport::KeyPair keys =
      file.empty() ? own_key(settings) : transport::load_or_create_key_file(file);
  return (issuer ? transport::issuer_key(keys) : keys.public_key).text() + "\n";
}

std::string make_ticket(const DaemonSettings& settings, const TicketRequest& request) {
  static const std::map<std::string, Role> kRoles{
      {"player", Role::kPlayer}, {"moderator", Role::kModerator}, {"admin", Role::kAdmin}};
  if (!kRoles.contains(request.role))
    throw InputError("--role: expected player, moderator or admin");
  const transport::KeyPair issuer = transport::load_key_file(request.issuer_file);
  transport::Ticket ticket;
  ticket.player = key_of_flag("--player", request.player);
  ticket.role = kRoles.at(request.role);
  ticket.expires_unix_s = store::unix_now() + parse_duration(request.lifetime);
  ticket.server = request.server.empty() ? own_key(settings).public_key
                                         : key_of_flag("--server", request.server);
  return transport::mint_ticket(ticket, issuer) + "\n";
}

std::string list_games(bool json) {
  const std::vector<std::string> levels = built_in_levels(), modes = game::built_in_mode_names();
  if (!json)
    return fmt::format("levels: {}\nmodes: {}\n", fmt::join(levels, " "), fmt::join(modes, " "));
  return fmt::format("{{\"levels\":[\"{}\"],\"modes\":[\"{}\"]}}\n", fmt::join(levels, "\",\""),
                     fmt::join(modes, "\",\""));
}

std::filesystem::path existing_database(const DaemonSettings& settings) {
  std::filesystem::path database = DataFolder(settings).database();
  if (!std::filesystem::exists(database)) {
    throw InputError(database.string() + ": no such file; give the server's folder with --data");
  }
  return database;
}

std::string back_up(const DaemonSettings& settings, const std::string& file) {
  const std::filesystem::path database = existing_database(settings);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then an error, which is cleaned up.
  store::Store(database).back_up(file);
  return fmt::format("copied {} to {}\n", database.string(), file);
}

std::string administer(const DaemonSettings& settings, const std::string& connect,
                       admin::ApiCall call) {
  const DataFolder folder(settings);
  const transport::HostPort server =
      connect.empty() ? admin_address(settings, folder)
                      : transport::split_host_port(connect, admin::kDefaultAdminPort);
  const std::string token = call.route == "health" ? "" : folder.existing_admin_token(settings);
  if (call.route == "page")
    return fmt::format("http://{}/#token={}\n", server.text(), http::url_encoded(token));

  if (call.route == "ban") {
    std::map<std::string, std::string>& arguments = call.arguments;
    if (!is_ban_target(arguments["target"])) arguments["player"].swap(arguments["target"]);
    std::string& seconds = arguments["seconds"];
    if (!seconds.empty()) seconds = std::to_string(parse_duration(seconds));
  }
  return admin::call_api(server, token, call);
}

}  // namespace pileup::app
