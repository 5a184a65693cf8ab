#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pileup/game/event.h"
#include "pileup/game/mode.h"
#include "pileup/game/results.h"
#include "pileup/game/rules.h"

namespace pileup {

/// The settings that Server::configure() can change. Keys are public, as 64 hexadecimal digits.
struct ServerSettings {
  std::string name = "Pileup";  ///< Plain text of 64 bytes at most.
  Rules rules;

  /// Spectators count, and so do those who dropped out and may resume. 1 to 65,536.
  std::uint32_t max_players = 4096;
  /// From one IPv4 address or IPv6 /64; 0 is no limit. Loopback has none.
  std::uint32_t max_per_address = 16;
  double grace_s = 30;  ///< How long a player who drops out keeps car and score; 0 to 3,600.

  int snapshot_rate = 20;         ///< A second, for each client; 1 to 240.
  double client_kbit = 128;       ///< To each client, level downloads aside; 32 to 100,000.
  double download_kbit = 16'000;  ///< Of the level to each client; at least 64, as is the next.
  double all_downloads_kbit = 200'000;

  // A good ticket, or a key among `admins` or `moderators`, needs neither password nor allow list.
  std::string password;                     ///< Empty: none. 256 bytes at most.
  std::vector<std::string> allow;           ///< Empty: any key.
  std::vector<std::string> ticket_issuers;  ///< The keys that may sign tickets.
  bool require_ticket = false;
  std::vector<std::string> admins;
  std::vector<std::string> moderators;

  bool operator==(const ServerSettings&) const = default;
};

/// Throws InputError, whose message starts with the key and a colon.
void validate(const ServerSettings& settings);

/// Someone who is in the game, or asks to be.
struct Visitor {
  PlayerId player = 0;  ///< 0 until they are in the game.
  std::string name;
  std::string key;
  std::string address;  ///< "192.0.2.1:7454" or "[2001:db8::1]:7454".
  Role role = Role::kPlayer;
};

/// Each is optional, is called on the tick's thread and must not wait. They may call the Server,
/// but not its run() or poll().
struct ServerHooks {
  /// Gives the reason, for the player to read, if they are banned. It is asked again when a
  /// player's address changes.
  std::function<std::optional<std::string>(const Visitor&)> banned;
  /// A moderator or, with `by` empty, a vote banned someone, who is then kicked. 0 seconds is for
  /// ever. Without this hook, the server remembers the key until it stops.
  std::function<void(const Visitor& who, const std::string& by, const std::string& reason,
                     double seconds)>
      ban;
  std::function<void(const Visitor&)> joined;
  std::function<void(const Visitor&)> left;
  std::function<void(const RoundResult&)> round_ended;
  std::function<void(const BestLap&)> best_lap;
  /// An admin asked in chat for a level. Do not trust the name as a path. Load it on another
  /// thread, then post() a change_level(), or tell() the player why not.
  std::function<void(const std::string& name, PlayerId by)> level_wanted;
  /// An admin said /edit, and then `words`.
  std::function<void(const std::string& words, PlayerId by)> edit_wanted;
  /// A mode called Match::store(). An empty value removes the key.
  std::function<void(const std::string& key, const std::string& value)> value_stored;
  /// A player said /records. Look them up on another thread, then post() a show_table().
  std::function<void(const std::string& level, const Visitor& who)> records_wanted;
};

struct ServerOptions {
  std::string bind = "::";    ///< Every address, IPv4 and IPv6.
  std::uint16_t port = 7454;  ///< 0 picks a free one.
  std::string key;            ///< The content of a key file. Empty: a new key for this run.
  int tick_rate = 60;
  int threads = 1;
  std::vector<CustomMode> modes;
  /// Each round that has players is recorded in a file of its own here. Empty: none is.
  std::filesystem::path replay_dir;
  std::uint64_t replay_quota_bytes = std::uint64_t{1} << 30;  ///< Past it, the oldest are deleted.
  /// Whether run() takes SIGINT and SIGTERM to mean stop().
  bool stop_on_signals = false;

  ServerSettings settings;
  ServerHooks hooks;

  ScriptSet scripts;
  /// What Match::stored() gives at first: all that ServerHooks::value_stored was told in past runs.
  std::map<std::string, std::string> stored_values;
  /// It chooses each round, from the levels that are given to Server::set_rotation().
  std::optional<Event> event;
};

}  // namespace pileup
