#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "pileup/physics/mesh.h"

namespace pileup {

/// Faults to add to a connection, for trying things on a bad link. The default adds none.
struct LinkFaults {
  double latency_ms = 0;    ///< Added to the round trip.
  double jitter_ms = 0;     ///< The round trip varies by up to this much either way.
  double loss_percent = 0;  ///< Each way, as are the rest.
  double burst = 1;         ///< The mean number of datagrams lost in a row.
  double duplicate_percent = 0;
  double reorder_percent = 0;
  double rate_kbit = 0;  ///< The most that passes in a second; 0 is no cap.
  std::uint64_t seed = 1;
};

struct ClientOptions {
  std::string address = "localhost";  ///< HOST, HOST:PORT or [IPV6]:PORT.
  std::string name = "player";
  std::optional<Colour> colour;  ///< Empty: the server picks.
  std::string car;               ///< A spec's name; empty for the level's default.
  bool spectate = false;

  std::string password;
  std::string ticket;  ///< A signed join ticket. It also says which server key to expect.

  /// Holds the player's key, the keys of known servers and downloaded levels. If empty, nothing is
  /// kept: the key is new, and any server's key is accepted. See default_data_dir().
  std::filesystem::path data_dir;
  /// The player's key, made if missing. Empty: the one in `data_dir`.
  std::filesystem::path key_file;

  bool predict = true;  ///< False draws the own car in the past, like the others.
  bool draws = true;    ///< False saves the work of keeping bodies for scene(), unless predicting.
  bool roster = true;   ///< False asks for no other player's name or standing.
  bool follow_redirects = true;  ///< False ends the session instead, naming the other server.
  bool resume = true;            ///< Whether to dial again, for the same car, when the link drops.
  int snapshot_rate = 0;         ///< Asks for at most this many a second; 0 is the server's rate.
  double connect_timeout_s = 5;
  LinkFaults faults;
  /// True asks for all that a player's client is sent, and drops what `predict`, `draws` and
  /// `roster` have no use for. A load test then costs the server what players would.
  bool full_traffic = false;
  /// With `full_traffic`, and neither `predict` nor `draws`, true reads only the own car from each
  /// snapshot, for a quarter less work. Surroundings then have no other cars.
  bool skims = false;
};

/// $XDG_DATA_HOME/pileup, or ~/.local/share/pileup. Empty if neither variable is set.
std::filesystem::path default_data_dir();

/// The public half of the key in `key_file`, which is made if missing: what allow lists and tickets
/// name. Throws InputError for a damaged file.
std::string player_key(const std::filesystem::path& key_file);

}  // namespace pileup
