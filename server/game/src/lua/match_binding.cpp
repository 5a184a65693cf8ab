// The methods of Match, under their own names. lua/pileup.d.lua describes them.
#include "lua/binding.h"

namespace pileup::game {
namespace {

using MaybePlayer = std::optional<PlayerId>;
using MaybeTeam = std::optional<TeamId>;

/// For a call that could leave players stuck if the script were then stopped.
Match& steered(ScriptHost& host) {
  host.steers_round = true;
  return host.mutable_match();
}

Match& affecting(ScriptHost& host, CarId car) {
  if (host.match().world().cars().contains(car)) host.affected_cars[car.index] = car;
  return host.mutable_match();
}

TimerId start_timer(ScriptHost& host, double seconds, bool repeats, SharedCallback callback) {
  return host.mutable_match().set_timer(
      seconds, repeats, [&host, callback](Match& match) { host.call(match, *callback); });
}

void bind_round(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("rules", 10, [](const Match& m) { return m.rules(); });
  add("seconds", 10, [](const Match& m) { return m.seconds(); });
  add("tick", 10, [](const Match& m) { return m.tick(); });
  add("round", 10, [](const Match& m) { return m.round(); });
  add("set_phase", 20'000, [](ScriptHost& h, Phase phase, std::optional<double> seconds) {
    steered(h).set_phase(phase, seconds.value_or(0));
  });
  add("end_phase_in", 50, [](ScriptHost& h, double seconds) { steered(h).end_phase_in(seconds); });
  add("finish", 20'000, [](Match& m) { m.finish(); });
  add("abandon", 10, [](Match& m) { m.abandon(); });
  add("plan", 50, [](const Match& m) { return m.plan(); });
  add("plan_next", 200, [](Match& m, RoundPlan plan) { m.plan_next(plan); });
  add("policy", 10, [](const Match& m) { return m.policy(); });
  add("set_policy", 50, [](ScriptHost& h, LuaArgument changes) {
    steered(h).set_policy(changes.over(h.match().policy()));
  });
  add("allow_shooting", 100, [](Match& m, bool allowed) { m.allow_shooting(allowed); });
  add("after", 100, [](ScriptHost& h, double seconds, SharedCallback callback) {
    return start_timer(h, seconds, false, std::move(callback));
  });
  add("every", 100, [](ScriptHost& h, double seconds, SharedCallback callback) {
    return start_timer(h, seconds, true, std::move(callback));
  });
  add("cancel_timer", 100, [](Match& m, TimerId timer) { m.cancel_timer(timer); });
  add("stored", 200, [](const Match& m, std::string key) {
    std::string value = m.stored(key);
    return value.empty() ? std::nullopt : std::optional(std::move(value));
  });
  add("store", 500, [](Match& m, std::string key, std::optional<std::string> value) {
    m.store(key, value.value_or(""));
  });
}

void bind_players(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("players", 10, [](const Match& m) { return m.players(); });
  add("has_player", 10, [](const Match& m, MaybePlayer id) { return id && m.has_player(*id); });
  add("player", 20, [](const Match& m, PlayerId id) { return m.player(id); });
  add("key", 20, [](const Match& m, PlayerId id) { return m.key(id); });
  add("fills_seat", 10, [](const Match& m, PlayerId id) { return m.fills_seat(id); });
  add("input", 10, [](const Match& m, PlayerId id) { return m.input(id); });
  add("car", 10, [](const Match& m, PlayerId id) { return BodyId(m.car(id)); });
  add("owner", 10, [](const Match& m, std::optional<BodyId> body) {
    return OptionalId{body ? m.owner(body->car) : 0};
  });
  add("spawn", 1000, [](Match& m, PlayerId id, std::optional<Spawn> where) { m.spawn(id, where); });
  add("watch", 500, [](ScriptHost& h, PlayerId id) { steered(h).watch(id); });
  add("hold", 20, [](ScriptHost& h, PlayerId id, bool held) {
    h.mutable_match().hold(id, held);
    h.held_players.insert(id);
  });
  add("set_colour", 100, [](Match& m, PlayerId id, Colour colour) { m.set_colour(id, colour); });
  add("chase", 20, [](Match& m, PlayerId id, std::optional<Position> at) { m.chase(id, at); });
  add("kick", 1000, [](Match& m, PlayerId id, std::string reason) { m.kick(id, reason); });
  add("redirect", 1000, [](Match& m, PlayerId id, std::string to) { m.redirect(id, to); });
}

void bind_standings(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("competes", 10, [](const Match& m, PlayerId id) { return m.competes(id); });
  add("standing", 10, [](const Match& m, PlayerId id) { return m.standing(id); });
  add("standings", 10, [](const Match& m) { return m.standings(); });
  add("add_score", 20, [](Match& m, PlayerId id, int points) { m.add_score(id, points); });
  add("set_finished", 20, [](Match& m, PlayerId id, double s) { m.set_finished(id, s); });
  add("set_out", 20, [](Match& m, PlayerId id, double s) { m.set_out(id, s); });
  add("set_dnf", 20, [](Match& m, PlayerId id, double s) { m.set_dnf(id, s); });
  add("withdraw", 500, [](ScriptHost& h, PlayerId id) {
    h.count_churn();
    steered(h).withdraw(id);
  });
  add("course", 100, [](const Match& m) { return m.course(); });
  add("progress", 20, [](const Match& m, PlayerId id) { return m.progress(id); });

  add("add_team", 100, [](Match& m, std::string name, Colour c) { return m.add_team(name, c); });
  add("teams", 10, [](const Match& m) { return m.teams(); });
  add("set_team", 100, [](Match& m, PlayerId id, MaybeTeam t) { m.set_team(id, t.value_or(0)); });
  add("smallest_team", 300, [](const Match& m) { return OptionalId{m.smallest_team()}; });
  add("add_team_score", 100, [](Match& m, TeamId t, int points) { m.add_team_score(t, points); });
}

void bind_effects(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("set_ghost", 50, [](Match& m, CarId car, bool ghost) { m.set_ghost(car, ghost); });
  add("override_controls", 100, [](ScriptHost& h, CarId car, std::optional<ControlOverride> to) {
    affecting(h, car).override_controls(car, to.value_or(ControlOverride{}));
  });
  add("boost", 100,
      [](ScriptHost& h, CarId car, BoostDef def) { affecting(h, car).boost(car, def); });
  add("end_boost", 100, [](Match& m, CarId car, std::string name, std::optional<double> delay_s) {
    m.end_boost(car, name, delay_s.value_or(kBoostLeadS));
  });
  add("carry", 100, [](ScriptHost& h, CarId car, Cargo it) { affecting(h, car).carry(car, it); });
  add("drop", 100, [](Match& m, CarId car, std::string name) { m.drop(car, name); });
  add("clear_effects", 100, [](Match& m, CarId car) { m.clear_effects(car); });
}

void bind_telling(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("say", 100, [](ScriptHost& h, std::string text, MaybePlayer to) {
    if (h.may_send(to.value_or(kEveryone), std::min(text.size(), kMaxChatBytes)))
      h.mutable_match().say(text, to.value_or(kEveryone));
  });
  add("say_to_team", 100, [](ScriptHost& h, std::string text, TeamId team) {
    if (h.may_send(kEveryone, std::min(text.size(), kMaxChatBytes)))
      h.mutable_match().say_to_team(text, team);
  });
  add("show", 100, [](ScriptHost& h, ScreenText text, MaybePlayer to) {
    if (h.may_send(to.value_or(kEveryone),
                   text.slot.size() + std::min(text.text.size(), kMaxChatBytes)))
      h.mutable_match().show(text, to.value_or(kEveryone));
  });
  add("show_table", 2000, [](ScriptHost& h, LuaArgument given, MaybePlayer to) {
    ScoreTable table = given.over(ScoreTable{.own_row = 0});
    table.own_row = std::max(table.own_row, 0) - 1;
    const std::size_t cells = std::min(table.rows.size() + 2, kMaxTableRows) * table.columns.size();
    std::size_t bytes = 2 * cells + 8 * kMaxCaptionBytes;
    for (const std::vector<std::string>& row : table.rows) {
      for (const std::string& cell : row) bytes += std::min(cell.size(), kMaxCaptionBytes);
    }
    if (h.may_send(to.value_or(kEveryone), bytes))
      h.mutable_match().show_table(table, to.value_or(kEveryone));
  });
  add("send", 100, [](ScriptHost& h, GameMessage message, MaybePlayer to) {
    const std::size_t bytes =
        std::min(message.name.size() + message.data.size(), 2 * kMaxGameMessageBytes);
    if (h.may_send(to.value_or(kEveryone), bytes))
      h.mutable_match().send(message, to.value_or(kEveryone));
  });
  add("set_field", 200, [](ScriptHost& h, BodyId body, Field field) {
    if (field.value.empty()) h.count_churn();
    h.mutable_match().set_field(body, field);
  });
  add("set_team_field", 200, [](ScriptHost& h, BodyId body, Field field, TeamId team) {
    if (field.value.empty()) h.count_churn();
    h.mutable_match().set_team_field(body, field, team);
  });
  add("set_marker", 200, [](Match& m, Marker it, MaybeTeam t) { m.set_marker(it, t.value_or(0)); });
  add("remove_marker", 200, [](ScriptHost& h, std::string name, MaybeTeam team) {
    h.count_churn();
    h.mutable_match().remove_marker(name, team.value_or(0));
  });
  add("ask", 200,
      [](ScriptHost& h, PlayerId id, std::string question, std::vector<std::string> options,
         SharedCallback callback) {
        if (!h.may_send(
                id, kMaxChatBytes + kMaxCaptionBytes * std::min(options.size(), kMaxChoiceOptions)))
          return;
        h.mutable_match().ask(id, question, options,
                              [&h, callback](Match& match, PlayerId player, std::size_t option) {
                                h.call(match, *callback, player, option + 1);
                              });
      });
  add("add_command", 500, [](ScriptHost& h, std::string usage, Role role, SharedCallback callback) {
    h.mutable_match().add_command(
        usage, role, [&h, callback](Match& match, PlayerId player, std::string_view words) {
          h.admit_request(match);
          h.call(match, *callback, OptionalId{player}, words);
        });
  });
}

}  // namespace

void bind_match(lua_State* lua) {
  for (const auto bind : {bind_round, bind_players, bind_standings, bind_effects, bind_telling})
    bind(lua);
}

}  // namespace pileup::game
