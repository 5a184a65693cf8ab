#include "pileup/app/settings.h"
#include "pileup/physics/world.h"

namespace pileup::app {
namespace {

constexpr unsigned kLive = Setting::kReloads;

std::vector<Setting> level_settings(DaemonSettings& s) {
  return {
      {"level", &s.level, "LEVEL", kLive | Setting::kLevel,
       "A built-in level, a level file, or a .csv, .obj, .gltf or .glb file. Unset: the first of "
       "the rotation, or else circuit"},
      {"rotation", &s.rotation, "LEVEL[:MODE],...", kLive | Setting::kLevel,
       "Levels that follow in turn, a round each"},
      {"event", &s.event, "FILE", Setting::kPath,
       "A night of rounds with points, in place of the level and the rotation"},
      {"scale", &s.scale, "X", kLive, "Multiplies the size of meshes and circuits", 1e-6, 1e6},
      {"up", &s.up, "y|z", kLive, "The axis that points up. Unset: y in meshes, z in circuits"},
      {"watch", &s.watch, "", kLive, "Reload a level or a script when one of its files is saved"},
  };
}

std::vector<Setting> game_settings(DaemonSettings& s) {
  Rules& r = s.server.rules;
  return {
      {"mode", &r.mode, "MODE", kLive | Setting::kMode,
       "The game: sandbox, race, practice, qualifying, derby, football, tag, capture or FILE.lua. "
       "Unset: the level's "
       "own, "
       "or else sandbox"},
      {"script", &s.scripts, "FILE.lua,...", kLive | Setting::kPath,
       "Scripts that run beside any game"},
      {"cars", &r.cars, "N", kLive, "Cars that the autopilot drives inside the server", 0, 200'000},
      {"seats", &r.seats, "N", kLive,
       "Autopilot cars make up the field of any game but the sandbox to this many", 0, 1000},
      {"skill", &r.skill, "auto|mixed|steady|beginner|amateur|advanced|expert", kLive,
       "Of autopilots. With auto, those that fill seats are a mix of kinds and skills, and the "
       "rest are steady"},
      {"laps", &r.laps, "N", kLive, "Laps in a race", 1, 1000},
      {"grid", &r.grid, "join|random|results|reverse|best-lap", kLive,
       "The order on the grid: by joining, by chance, as the last result, its reverse, or by the "
       "last best laps"},
      {"damage", &r.damage, "X", kLive, "Multiplies crash damage; 0 is none", 0, 10},
      {"countdown_s", &r.countdown_s, "SECONDS", kLive, "The wait before a round starts", 0, 600},
      {"results_s", &r.results_s, "SECONDS", kLive, "How long results are shown", 0, 600},
      {"finish_s", &r.finish_s, "SECONDS", kLive, "How long a race goes on after it is won", 0,
       3600},
      {"round_s", &r.round_s, "SECONDS", kLive,
       "The longest that a round runs. 0: a sandbox never ends, and other modes choose", 0,
       604'800},
      {"ghost_s", &r.ghost_s, "SECONDS", kLive,
       "How long a car passes through others after a spawn or reset", 0, 60},
      {"reset_interval_s", &r.reset_interval_s, "SECONDS", kLive,
       "The least time between a player's resets", 0.5, 3600},
      {"shot_interval_s", &r.shot_interval_s, "SECONDS", kLive,
       "The least time between a player's shots", 0.05, 3600},
      {"chat_interval_s", &r.chat_interval_s, "SECONDS", kLive,
       "The least time between a player's chat lines", 0, 3600},
      {"idle_s", &r.idle_s, "SECONDS", kLive,
       "A player who does nothing for this long watches, and after as long again is put out of a "
       "full server; 0 is never",
       0, 86'400},
      {"vote_kick", &r.vote_kick, "", kLive, "Whether players can vote someone out"},
  };
}

std::vector<Setting> network_settings(DaemonSettings& s) {
  ServerSettings& n = s.server;
  return {
      {"name", &n.name, "TEXT", kLive, "What players see in the server list"},
      {"bind", &s.bind, "ADDR", 0, "The address to listen on; :: is all, IPv4 and IPv6"},
      {"port", &s.port, "N", 0, "The UDP port; 0 picks a free one", 0, 65535},
      {"max_players", &n.max_players, "N", kLive,
       "The most people in the game, spectators included", 1, 65'536},
      {"max_per_address", &n.max_per_address, "N", kLive,
       "Players from one IPv4 address or IPv6 /64; 0 is no limit, and loopback has none", 0,
       65'536},
      {"grace_s", &n.grace_s, "SECONDS", kLive,
       "How long a player who drops out keeps car and score", 0, 3600},
      {"tick_rate", &s.tick_rate, "HZ", 0, "Steps of the world a second", kMinTickRate,
       kMaxTickRate},
      {"snapshot_rate", &n.snapshot_rate, "HZ", kLive, "Snapshots a second for each client", 1,
       240},
      {"client_kbit", &n.client_kbit, "KBIT", kLive,
       "The most kbit/s to each client, level downloads aside", 32, 100'000},
      {"download_kbit", &n.download_kbit, "KBIT", kLive, "The most kbit/s of one level download",
       64, 10'000'000},
      {"all_downloads_kbit", &n.all_downloads_kbit, "KBIT", kLive,
       "The most kbit/s of all level downloads", 64, 10'000'000},
      {"threads", &s.threads, "N", 0,
       "Threads for the tick; 0 is one for each processor that the container allows, up to 8", 0,
       kMaxThreads},
  };
}

std::vector<Setting> web_settings(DaemonSettings& s) {
  return {
      {"web", &s.web, "", 0, "Serve the page on which players drive in a browser"},
      {"web_port", &s.web_port, "N", 0,
       "The page's TCP port; -1 is the game's port number, and 0 picks a free one", -1, 65535},
      {"web_dir", &s.web_dir, "DIR", Setting::kPath,
       "Holds the web client. Unset: ../share/pileup/web from the program"},
      {"proxies", &s.proxies, "RANGE,...", 0,
       "The HTTP proxies that are believed when they name a player's address"},
      {"announce", &s.announce, "URL", 0, "A server list to appear on"},
  };
}

std::vector<Setting> access_settings(DaemonSettings& s) {
  ServerSettings& n = s.server;
  return {
      {"password", &n.password, "TEXT", kLive | Setting::kSecret, "Players must give it to join"},
      {"allow", &n.allow, "KEY,...", kLive, "Only these players may join"},
      {"admins", &n.admins, "KEY,...", kLive, "Players who are admins"},
      {"moderators", &n.moderators, "KEY,...", kLive, "Players who are moderators"},
      {"ticket_issuers", &n.ticket_issuers, "KEY,...", kLive, "Whose join tickets are accepted"},
      {"require_ticket", &n.require_ticket, "", kLive, "Refuse players who have no ticket"},
      {"bans_file", &s.bans_file, "FILE", kLive | Setting::kPath,
       "Bans besides those in the database; read again when it changes"},
      {"key", &s.key, "HEX", Setting::kSecret,
       "The server's secret key. Unset: server.key in the data folder, made on first start"},
  };
}

std::vector<Setting> admin_settings(DaemonSettings& s) {
  return {
      {"admin_bind", &s.admin_bind, "ADDR", 0, "The address of the page, API, metrics and health"},
      {"admin_port", &s.admin_port, "N", 0,
       "The admin TCP port; 0 picks a free one, as does the default if it is taken", 0, 65535},
      {"admin_token", &s.admin_token, "TEXT", kLive | Setting::kSecret,
       "Guards the API. Unset: admin.token in the data folder, made on first start"},
      {"stuck_s", &s.stuck_s, "SECONDS", 0, "/healthz fails once the tick has stood this long", 1,
       600},
  };
}

std::vector<Setting> daemon_settings(DaemonSettings& s) {
  return {
      {"data", &s.data, "DIR", Setting::kPath,
       "Holds the key, token, database and replays. Unset: $XDG_DATA_HOME/pileup/server, or "
       "~/.local/share/pileup/server"},
      {"record", &s.record, "", 0, "Record each round in the data folder's replays"},
      {"replay_quota_mib", &s.replay_quota_mib, "MIB", 0,
       "The oldest replays are removed to stay under it", 1, 1 << 24},
      {"log_level", &s.log_level, "debug|info|warn|error", kLive, "The least that is logged"},
      {"log_format", &s.log_format, "text|json", kLive, "The form of the log on standard error"},
      {"drain_on_stop", &s.drain_on_stop, "", kLive,
       "On SIGTERM, let the round end first; a second signal stops at once"},
      {"drain_s", &s.drain_s, "SECONDS", kLive, "The longest that a drain lasts", 0, 86400},
  };
}

std::vector<Setting> fleet_settings(DaemonSettings& s) {
  return {
      {"agones_port", &s.agones_port, "N", 0,
       "The Agones sidecar's port; 0 is none. Unset: AGONES_SDK_HTTP_PORT, which Agones sets", 0,
       65535},
      {"agones_empty_s", &s.agones_empty_s, "SECONDS", 0,
       "An allocated server shuts down once it has been empty this long; 0 is never", 0, 86400},
      {"webhook", &s.webhook, "URL", Setting::kSecret, "Each round's result is posted there"},
      {"webhook_token", &s.webhook_token, "TEXT", Setting::kSecret, "The webhook's bearer token"},
  };
}

}  // namespace

std::vector<Setting> setting_table(DaemonSettings& settings) {
  std::vector<Setting> table;
  const auto add = [&](std::string_view group, std::vector<Setting> entries) {
    for (Setting& entry : entries) table.emplace_back(std::move(entry)).group = group;
  };
  add("Level", level_settings(settings));
  add("Game", game_settings(settings));
  add("Network", network_settings(settings));
  add("Web", web_settings(settings));
  add("Access", access_settings(settings));
  add("Admin", admin_settings(settings));
  add("Daemon", daemon_settings(settings));
  add("Fleets", fleet_settings(settings));
  return table;
}

}  // namespace pileup::app
