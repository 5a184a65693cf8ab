#include "json.h"

namespace pileup::admin {

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json result_json(const store::StoredRound& result) {
  Json standings = Json::array();
  for (const auto& [player, identity, standing] : result.round.rows) {
    standings.push_back({{"place", standing.place},
                         {"name", player.name},
                         {"key", identity},
                         {"car", player.car},
                         {"autopilot", player.autopilot},
                         {"laps", standing.laps},
                         {"score", standing.score},
                         {"best_lap_s", standing.best_lap_s},
                         {"finish_s", standing.finish_s},
                         {"finished", standing.finished},
                         {"dnf", standing.dnf},
                         {"out", standing.out}});
  }
  return {{"at", result.at},
          {"level", result.round.level},
          {"mode", result.round.mode},
          {"round", result.round.number},
          {"seconds", result.round.seconds},
          {"standings", std::move(standings)}};
}

}  // namespace pileup::admin
