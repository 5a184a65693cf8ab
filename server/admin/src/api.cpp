#include "api.h"

#include <charconv>

#include "map.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "pileup/physics/error.h"
#include "pileup/server/game_of.h"

namespace pileup::admin {
namespace {

constexpr std::array<std::string_view, 4> kPhaseNames{"waiting", "countdown", "running", "results"};
constexpr std::array<std::string_view, 3> kRoleNames{"player", "moderator", "admin"};
constexpr std::size_t kMaxPathBytes = 4096;

/// Empty if it is left out. A whole number counts as its digits.
std::string text_argument(const Json& arguments, const char* name, std::size_t max_bytes) {
  const Json& value = arguments.contains(name) ? arguments[name] : Json("");
  if (value.is_number_integer()) return dump(value);
  if (!value.is_string() || !is_plain_text(value.get_ref<const std::string&>()) ||
      value.get_ref<const std::string&>().size() > max_bytes) {
    throw InputError(fmt::format("{}: expected one line of at most {} bytes", name, max_bytes));
  }
  return value;
}

std::string needed_argument(const Json& arguments, const char* name, std::size_t max_bytes) {
  std::string text = text_argument(arguments, name, max_bytes);
  if (text.empty()) throw InputError(fmt::format("{}: this is needed", name));
  return text;
}

std::int64_t whole_argument(const Json& arguments, const char* name, std::int64_t usual,
                            std::int64_t most) {
  if (!arguments.contains(name)) return usual;
  const std::string text =
      arguments[name].is_string() ? arguments[name].get<std::string>() : dump(arguments[name]);
  std::int64_t number = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number < 0 || number > most) {
    throw InputError(fmt::format("{}: expected a whole number from 0 to {}", name, most));
  }
  return number;
}

/// By id, or else by name.
Visitor find_player(Backend& backend, const std::string& wanted) {
  const auto players = backend.handle.call([](Server& server) { return server.players(); });
  for (const PlayerStatus& player : players) {
    if (std::to_string(player.who.player) == wanted) return player.who;
  }
  for (const PlayerStatus& player : players) {
    if (player.who.name == wanted) return player.who;
  }
  throw InputError(fmt::format("no player here has the id or name '{}'", wanted));
}

/// Every action is logged with the words that its caller is told.
Json done(const std::string& message) {
  log::info("admin: {}", message);
  return {{"message", message}};
}

Json get_status(Backend& backend, const Json&) {
  const Status status = backend.handle.status();
  return {{"name", status.name},
          {"version", version()},
          {"address", status.address},
          {"key", status.key},
          {"healthy", status.healthy},
          {"draining", status.draining},
          {"uptime_s", status.uptime_s},
          {"level", status.level},
          {"levels", backend.levels},
          {"mode", status.round.mode},
          {"modes", status.modes},
          {"round", status.round.number},
          {"phase", kPhaseNames.at(static_cast<std::size_t>(status.round.phase))},
          {"players", status.stats.players},
          {"max_players", status.max_players},
          {"cars", status.stats.cars},
          {"tick_rate", status.tick_rate},
          {"tick_p50_ms", status.stats.tick_p50_ms},
          {"tick_p99_ms", status.stats.tick_p99_ms},
          {"late_ticks", status.stats.late_ticks}};
}

Json get_history(Backend& backend, const Json&) {
  Json samples = Json::array();
  for (const HistorySample& sample : backend.handle.history()) {
    samples.push_back({{"uptime_s", sample.uptime_s},
                       {"tick_ms", sample.tick_ms},
                       {"tick_p99_ms", sample.tick_p99_ms},
                       {"kbit_in", sample.kbit_in},
                       {"kbit_out", sample.kbit_out},
                       {"players", sample.players}});
  }
  return {{"samples", std::move(samples)}};
}

Json get_players(Backend& backend, const Json&) {
  const auto people = backend.handle.call([](Server& server) {
    std::vector<std::pair<PlayerStatus, std::string>> with_cars;
    for (PlayerStatus& player : server.players()) {
      const PlayerInfo* info = game_of(server).player(player.who.player);
      with_cars.emplace_back(std::move(player), info ? info->car : "");
    }
    return with_cars;
  });
  Json players = Json::array();
  for (const auto& [player, car] : people) {
    players.push_back({{"id", player.who.player},
                       {"name", player.who.name},
                       {"key", player.who.key},
                       {"address", player.who.address},
                       {"role", kRoleNames.at(static_cast<std::size_t>(player.who.role))},
                       {"car", car},
                       {"watching", !player.car},
                       {"connected", player.connected},
                       {"rtt_ms", player.rtt_ms},
                       {"loss", player.loss}});
  }
  return {{"players", std::move(players)}};
}

Json get_bans(Backend& backend, const Json&) {
  const auto list = backend.bans.current();
  Json bans = Json::array();
  for (const store::Ban& ban : list->all()) {
    if (!ban.holds(store::unix_now())) continue;
    bans.push_back({{"target", ban.target},
                    {"name", ban.name},
                    {"reason", ban.reason},
                    {"created", ban.created},
                    {"expires", ban.expires},
                    {"from_file", ban.from_file}});
  }
  return {{"bans", std::move(bans)}};
}

Json get_records(Backend& backend, const Json& arguments) {
  Json records = Json::array();
  for (const auto& [lap, at] :
       backend.store.records(text_argument(arguments, "level", kMaxPathBytes))) {
    records.push_back({{"level", lap.level},
                       {"car", lap.car},
                       {"name", lap.name},
                       {"key", lap.identity},
                       {"seconds", lap.seconds},
                       {"at", at}});
  }
  return {{"records", std::move(records)}};
}

Json get_results(Backend& backend, const Json& arguments) {
  Json results = Json::array();
  const auto count = static_cast<int>(whole_argument(arguments, "count", 10, 100));
  for (const store::StoredRound& result : backend.store.results(count)) {
    results.push_back(result_json(result));
  }
  return {{"results", std::move(results)}};
}

Json post_kick(Backend& backend, const Json& arguments) {
  const std::string reason = text_argument(arguments, "reason", store::kMaxReasonBytes);
  const Visitor who = find_player(backend, needed_argument(arguments, "player", kMaxNameBytes));
  backend.handle.call([&](Server& server) {
    server.kick(who.player, reason.empty() ? "an admin removed you" : reason);
  });
  return done("kicked " + who.name);
}

store::Ban ban_from(Backend& backend, const Json& arguments) {
  store::Ban ban;
  ban.reason = text_argument(arguments, "reason", store::kMaxReasonBytes);
  ban.created = store::unix_now();
  const std::int64_t seconds = whole_argument(arguments, "seconds", 0, store::kMaxBanSeconds);
  ban.expires = seconds == 0 ? 0 : ban.created + seconds;

  if (arguments.contains("target") == arguments.contains("player")) {
    throw InputError("give either a target or a player");
  }
  const std::string by = text_argument(arguments, "by", kMaxNameBytes);
  if (arguments.contains("target")) {
    if (!by.empty()) throw InputError("by: this goes with a player, not with a target");
    ban.target = store::ban_target(needed_argument(arguments, "target", 80));
    return ban;
  }
  if (!by.empty() && by != "key" && by != "address")
    throw InputError("by: expected key or address");
  const Visitor who = find_player(backend, needed_argument(arguments, "player", kMaxNameBytes));
  ban.name = who.name;
  ban.target =
      by == "address"
          ? transport::AddressRange::subscriber(transport::parse_address(who.address)).text()
          : who.key;
  return ban;
}

Json post_ban(Backend& backend, const Json& arguments) {
  const store::Ban ban = ban_from(backend, arguments);
  const auto enforce = [&] {
    return backend.handle.call([](Server& server) { return server.enforce_bans(); });
  };
  try {
    backend.bans.add(ban);
  } catch (const std::runtime_error&) {
    enforce();  // It holds in memory all the same.
    throw;
  }
  const std::size_t removed = enforce();
  Json answer = done(fmt::format(
      "banned {}{} {}; {} put out", ban.target, ban.name.empty() ? "" : " (" + ban.name + ")",
      ban.expires == 0 ? "for ever" : "until " + store::time_text(ban.expires), removed));
  answer["target"] = ban.target;
  return answer;
}

Json post_unban(Backend& backend, const Json& arguments) {
  const std::string target = store::ban_target(needed_argument(arguments, "target", 80));
  backend.bans.remove(target);
  return done("unbanned " + target);
}

Json post_announce(Backend& backend, const Json& arguments) {
  const std::string text = needed_argument(arguments, "text", kMaxChatBytes);
  backend.handle.call([&](Server& server) { server.announce(text); });
  return done("announced: " + text);
}

Json post_level(Backend& backend, const Json& arguments) {
  const std::string level = needed_argument(arguments, "level", kMaxPathBytes);
  backend.change_level(level, text_argument(arguments, "mode", 64));
  return done("the level is now " + level);
}

Json post_mode(Backend& backend, const Json& arguments) {
  const std::string mode = needed_argument(arguments, "mode", 64);
  backend.handle.call([&](Server& server) { server.change_mode(mode); });
  return done("the mode is now " + mode);
}

Json post_drain(Backend& backend, const Json&) {
  backend.handle.call([](Server& server) { server.drain(); });
  return done("draining; the server stops when the round is over or no one is left");
}

}  // namespace

std::span<const ApiRoute> api_routes() {
  static const std::vector<ApiRoute> routes{
      {"GET", "status", {}, get_status},
      {"GET", "history", {}, get_history},
      {"GET", "players", {}, get_players},
      {"GET", "map", {}, [](Backend& backend, const Json&) { return map_json(backend.handle); }},
      {"GET", "cars", {}, [](Backend& backend, const Json&) { return cars_json(backend.handle); }},
      {"GET", "bans", {}, get_bans},
      {"GET", "records", {"level"}, get_records},
      {"GET", "results", {"count"}, get_results},
      {"POST", "kick", {"player", "reason"}, post_kick},
      {"POST", "ban", {"target", "player", "by", "seconds", "reason"}, post_ban},
      {"POST", "unban", {"target"}, post_unban},
      {"POST", "announce", {"text"}, post_announce},
      {"POST", "level", {"level", "mode"}, post_level},
      {"POST", "mode", {"mode"}, post_mode},
      {"POST", "drain", {}, post_drain},
  };
  return routes;
}

Json call_route(const ApiRoute& route, Backend& backend, const Json& arguments) {
  // A misspelt "seconds" must not make a ban last for ever.
  for (const auto& [name, value] : arguments.items()) {
    if (std::ranges::count(route.arguments, name) != 0) continue;
    const std::string shown = plain_text(name, 64), nearest = nearest_name(shown, route.arguments);
    throw InputError(fmt::format("unknown argument '{}'{}", shown,
                                 nearest.empty() ? "" : "; did you mean '" + nearest + "'?"));
  }
  return route.handle(backend, arguments);
}

}  // namespace pileup::admin
