// The commands of pileup-server that use its settings. Each returns what to print.
#pragma once

#include <string>

#include "pileup/admin/client.h"
#include "pileup/app/settings.h"

namespace pileup::app {

/// The public half of the key in `file`, or of the server's if that is empty. A missing key is
/// made. With `issuer`, the key that checks the tickets which it signs.
std::string show_key(const DaemonSettings& settings, const std::string& file, bool issuer);

struct TicketRequest {
  std::string issuer_file;
  std::string player;
  std::string server;  ///< Empty: this server's key.
  std::string role = "player";
  std::string lifetime = "1h";
};
std::string make_ticket(const DaemonSettings& settings, const TicketRequest& request);

/// Throws InputError if the data folder has none.
std::filesystem::path existing_database(const DaemonSettings& settings);
/// The built-in levels and modes.
std::string list_games(bool json);

std::string back_up(const DaemonSettings& settings, const std::string& file);
/// `what` is "points", "records" or "results".
std::string export_csv(const DaemonSettings& settings, const std::string& what);

/// `connect` is HOST:PORT; if empty, the settings and the data folder say where the server is.
/// Besides the orders that the server takes, "page" gives a link that signs in.
std::string administer(const DaemonSettings& settings, const std::string& connect,
                       admin::ApiCall call);

}  // namespace pileup::app
