#include "api.h"

#include <cmath>

#include "api_arguments.h"
#include "map.h"
#include "moderation.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "pileup/physics/error.h"
#include "pileup/server/game_of.h"

namespace pileup::admin {
namespace {

constexpr std::array<std::string_view, 4> kPhaseNames{"waiting", "countdown", "running", "results"};
constexpr std::array<std::string_view, 3> kRoleNames{"player", "moderator", "admin"};

double to_hundredths(double share) { return std::round(100 * share) / 100; }

Json position_json(Position at) { return {std::round(at.x), std::round(at.y), std::round(at.z)}; }

Json physics_json(const ServerStats& stats) {
  Json islands = Json::array();
  for (const IslandCost& island : stats.costliest_islands) {
    islands.push_back({{"centre", position_json(island.centre)},
                       {"bodies", island.bodies},
                       {"load", to_hundredths(island.load)},
                       {"prop", island.prop}});
  }
  return {{"load", to_hundredths(stats.island_load)},
          {"frozen_props", stats.frozen_props},
          {"frozen_at", stats.frozen_at ? position_json(*stats.frozen_at) : Json()},
          {"islands", std::move(islands)}};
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
          {"late_ticks", status.stats.late_ticks},
          {"physics", physics_json(status.stats)}};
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

Json visitor_json(const Visitor& who) {
  return {{"id", who.player},
          {"name", who.name},
          {"key", who.key},
          {"address", who.address},
          {"role", kRoleNames.at(static_cast<std::size_t>(who.role))}};
}

Json get_players(Backend& backend, const Json&) {
  std::vector<std::pair<PlayerStatus, std::string>> with_cars;
  std::deque<Visitor> leavers = backend.handle.call([&](Server& server) {
    for (PlayerStatus& player : server.players()) {
      const PlayerInfo* info = game_of(server).player(player.who.player);
      with_cars.emplace_back(std::move(player), info ? info->car : "");
    }
    return backend.handle.leavers();
  });
  Json players = Json::array(), left = Json::array();
  for (const auto& [player, car] : with_cars) {
    players.emplace_back(visitor_json(player.who))
        .update({{"car", car},
                 {"watching", !player.car},
                 {"connected", player.connected},
                 {"transport", player.transport},
                 {"rtt_ms", player.rtt_ms},
                 {"loss", player.loss}});
    std::erase_if(leavers, [&key = player.who.key](const Visitor& who) { return who.key == key; });
  }
  for (const Visitor& who : leavers) left.push_back(visitor_json(who));
  return {{"players", std::move(players)}, {"left", std::move(left)}};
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
  const std::string search = text_argument(arguments, "search", kMaxChatBytes);
  for (const store::StoredRound& result : backend.store.results(count, search)) {
    results.emplace_back(result_json(result))["id"] = result.id;
  }
  return {{"results", std::move(results)}};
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

Json post_reload(Backend& backend, const Json&) {
  std::string message = "reloaded the settings";
  for (const std::string& warning : backend.reload()) message += "; " + warning;
  return {{"message", message}};
}

}  // namespace

Json done(const std::string& message) {
  log::info("admin: {}", message);
  return {{"message", message}};
}

std::span<const ApiRoute> api_routes() {
  static const std::vector<ApiRoute> routes{
      {"GET", "status", {}, get_status},
      {"GET", "history", {}, get_history},
      {"GET", "players", {}, get_players},
      {"GET", "map", {}, [](Backend& backend, const Json&) { return map_json(backend.handle); }},
      {"GET", "cars", {}, [](Backend& backend, const Json&) { return cars_json(backend.handle); }},
      {"GET", "bans", {}, get_bans},
      {"GET", "records", {"level"}, get_records},
      {"GET", "results", {"count", "search"}, get_results},
      {"POST", "kick", {"player", "reason"}, post_kick},
      {"POST", "ban", {"target", "player", "by", "seconds", "reason", "ask_first"}, post_ban},
      {"POST", "unban", {"target"}, post_unban},
      {"POST", "announce", {"text"}, post_announce},
      {"POST", "level", {"level", "mode"}, post_level},
      {"POST", "mode", {"mode"}, post_mode},
      {"POST", "reload", {}, post_reload},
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
