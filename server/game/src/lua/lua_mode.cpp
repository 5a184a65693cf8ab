#include "lua/lua_mode.h"

#include <utility>

#include "lua/script_host.h"

namespace pileup::game {
namespace {

/// A round whose script has stopped goes on this long, and then the next tries the script afresh.
constexpr double kFreeDrivingS = 60;

/// Each member calls the script's global function of its name, if there is one.
class LuaMode final : public Mode {
 public:
  LuaMode(const Script& script, std::uint32_t index,
          const std::optional<std::vector<ScriptHalt>>& recorded_halts, TickEvents& events)
      : host_(script, index, recorded_halts, events), is_game_(index == 0) {}

  void start(Match& match) override {
    if (host_.load(match.tick() << 20 | match.round().number)) host_.call(match, "start");
  }
  void join(Match& match, PlayerId player) override {
    if (!host_.call(match, "join", player) && is_game_) match.spawn(player);
  }
  void leave(Match& match, PlayerId player) override {
    host_.call(match, "leave", player);
    host_.held_players.erase(player);
    host_.sent.erase(player);
  }
  void tick(Match& match) override {
    host_.call(match, "tick");
    if (host_.stopped() && !std::exchange(recovered_, true)) recover(match);
    if (abandon_at_s_ && match.seconds() >= *abandon_at_s_) match.abandon();
  }
  void message(Match& match, PlayerId from, const GameMessage& message) override {
    if (host_.stopped()) return;
    host_.admit_request(match);
    host_.call(match, "message", from, message);
  }

  void arrive(Match& m, PlayerId player) override { host_.call(m, "arrive", player); }
  void before_step(Match& m) override { host_.call(m, "before_step"); }
  void phase_began(Match& m, Phase phase) override { host_.call(m, "phase_began", phase); }
  void contact(Match& m, const Contact& hit) override { host_.call(m, "contact", hit); }
  void joint(Match& m, JointId id, bool broken) override { host_.call(m, "joint", id, broken); }
  void trigger(Match& m, const Trigger& it, bool on) override { host_.call(m, "trigger", it, on); }
  void zone_crossed(Match& m, std::string_view name, CarId car, bool inside) override {
    host_.call(m, "zone_crossed", name, BodyId(car), inside);
  }
  void checkpoint_passed(Match& m, PlayerId player, std::uint32_t index) override {
    host_.call(m, "checkpoint_passed", player, index + 1);
  }
  void lap_ended(Match& m, PlayerId player, const Lap& lap) override {
    host_.call(m, "lap_ended", player, lap);
  }

  bool allow_chat(Match& match, PlayerId from, std::string_view text) override {
    if (host_.stopped()) return true;
    host_.admit_request(match);
    bool allowed = true;
    const auto take = [&](lua_State* lua) {
      allowed = lua_isnil(lua, -1) || lua_toboolean(lua, -1);
    };
    host_.call_for(match, true, "allow_chat", take, from, text);
    return allowed;
  }

  std::optional<Spawn> place_reset(const Match& match, PlayerId player,
                                   const Spawn& proposed) override {
    std::optional<Spawn> placed = proposed;
    const auto take = [&](lua_State* lua) {
      if (lua_isboolean(lua, -1) && !lua_toboolean(lua, -1)) return placed.reset();
      if (lua_isnil(lua, -1) || lua_isboolean(lua, -1)) return;
      read_result(lua, "place_reset", *placed);
      placed->heading = std::remainder(placed->heading, 2 * kPi);
    };
    return host_.call_for(match, false, "place_reset", take, player, proposed) ? placed : proposed;
  }

  RankKey rank_key(const Match& match, PlayerId player) override {
    std::vector<double> parts(1);
    const auto take = [&](lua_State* lua) {
      lua_istable(lua, -1) ? read_result(lua, "rank_key", parts)
                           : read_result(lua, "rank_key", parts[0]);
    };
    if (!host_.call_for(match, false, "rank_key", take, player))
      return Mode::rank_key(match, player);
    parts.resize(3);
    return {parts[0], parts[1], parts[2]};
  }

 private:
  static void read_result(lua_State* lua, const char* function, auto& result) {
    try {
      read(lua, lua_gettop(lua), result);
    } catch (const InputError& error) {
      throw InputError(fmt::format("what {} returned: {}", function, error.what()));
    }
  }

  /// Leaves nobody held, pushed or without a car on account of a script that has stopped.
  void recover(Match& match) {
    for (const PlayerId player : host_.held_players) {
      if (match.has_player(player)) match.hold(player, false);
    }
    for (const auto& [index, car] : host_.affected_cars) {
      if (match.world().cars().contains(car)) match.clear_effects(car);
    }
    if (!is_game_ && !host_.steers_round) return;
    if (match.round().phase == Phase::kResults)
      return match.end_phase_in(match.rules().results_s + 1e-3);

    match.say("The game's script has stopped. Drive freely until the next round.");
    if (is_game_) match.set_policy({.change_cars = true});
    match.set_phase(Phase::kRunning);
    abandon_at_s_ = match.seconds() + kFreeDrivingS;  // The script may have used up the timers.
    for (const PlayerId player : match.players()) {
      if (!match.car(player)) match.spawn(player);
    }
  }

  ScriptHost host_;
  bool is_game_;
  bool recovered_ = false;
  std::optional<double> abandon_at_s_;
};

}  // namespace

std::unique_ptr<Mode> make_lua_mode(const Script& script, std::uint32_t index,
                                    const std::optional<std::vector<ScriptHalt>>& recorded_halts,
                                    TickEvents& events) {
  return std::make_unique<LuaMode>(script, index, recorded_halts, events);
}

void check_top_level(const Script& script) {
  const std::optional<std::vector<ScriptHalt>> live;
  TickEvents events;
  ScriptHost host(script, 0, live, events);
  if (!host.load(0)) throw InputError(host.failure().front());
}

}  // namespace pileup::game
