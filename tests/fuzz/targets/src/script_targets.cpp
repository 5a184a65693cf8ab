// Lua scripts, and their calls to the match.
#include <fmt/format.h>

#include "parts.h"
#include "pileup/game/game.h"

namespace pileup::fuzz {
namespace {

/// Changes to source mostly break its syntax. So this script reads `bytes` as choices instead:
/// which method to call, from which callback, and with what, starting from arguments that work.
constexpr std::string_view kCaller = R"(
local at, made, known = 0, {}, {}
local function pick(list) at = at + 1 return list[(bytes:byte(at) or 0) % #list + 1] end
local act
local odd = {0, 1, 2, 3, -1, 17, 0.5, 1e-30, 1e9, 1e38, 1e300, 0/0, 1/0, math.maxinteger, true, false,
  "", "x", "van", "gate", "hinge", "admin", "results", "countdown", "waiting", "hull", "capsule",
  "kinematic", "slider", "none", "\xff\0", ("y"):rep(5000), {}, vec(), vec(1e7, 0, 0), vec(0, -99, 0)}
local function changed(value)
  if value == nil then return nil end
  at = at + 1
  local how = (bytes:byte(at) or 0) % 24
  if how > 20 then return ({pick(odd), pick(odd), pick(made)})[how - 20] end
  if type(value) ~= "table" then return known[value] or value end
  local copy = {}
  for key, part in pairs(value) do copy[key] = changed(part) end
  return copy
end
local v, red, q = vec(1, 2, 3), "#ff0000", {x = 0, y = 0, z = 0, w = 1}
local spawn, field = {position = v, heading = 1}, {name = "f", value = "v"}
local spec = {name = "n", mass = 900, size = vec(2, 1, 4), power = 9e4, grip = 1}
local function again(m) act(m) end
-- P, C, B and J stand for a player, their car, a body that was made and a joint.
local calls = {
  {"player key input car watch standing withdraw progress spawn fills_seat", "P"},
  {"add_score set_team set_finished set_out set_dnf add_team_score", "P", 1}, {"hold", "P", true},
  {"spawn", "P", spawn}, {"chase", "P", v}, {"set_colour", "P", red}, {"kick redirect", "P", "x"},
  {"damage repair car_spec clear_effects owner motion", "C"}, {"set_ghost", "C", true},
  {"remove_car remove_prop motion position exists cancel_timer cut_joint", "B"}, {"apply_impulse", "B", v},
  {"apply_impulse", "C", v}, {"set_damage", "C", 0.5}, {"set_car_spec drop end_boost", "C", "van"},
  {"set_car_spec", "C", spec}, {"set_field set_team_field", "C", field, 1}, {"set_field", "B", field},
  {"set_controls override_controls", "C", {throttle = 1, steer = 1}}, {"set_filter", "C", {self = 1}},
  {"boost", "C", {name = "b", acceleration = v, seconds = 1, delay_s = 0, buttons = 256}},
  {"carry", "C", {name = "c", size = v, offset = v}}, {"cut_joint restore_joint", "J"},
  {"place_prop", "B", {position = v, rotation = q, velocity = v, spin = v}},
  {"set_motor", "J", {speed = 1, max_force = 9}}, {"add_car", spawn, "van"}, {"add_spec", spec},
  {"add_prop", {shapes = {{type = "box", size = v, radius = 1, length = 1, position = v, rotation = q}},
    mass = 1, motion = "moving", position = v, friction = 1, damping = 0}, red},
  {"add_joint", {type = "hinge", anchor = v, axis = v, limits = {lower = -1, upper = 1}, break_force = 9}, "C", "B"},
  {"add_joint", {type = "rope", anchor = v, anchor_b = vec(), length = 2}, "B", "C"},
  {"set_marker", {name = "x", position = v, radius = 9, body = "C", label = "l"}},
  {"show", {slot = "s", text = "t", seconds = 1}, "P"}, {"send", {name = "n", data = "d"}, "P"},
  {"show_table", {name = "t", columns = {"a"}, rows = {{1}}, own_row = 1, seconds = 1}, "P"},
  {"set_spec", "van", spec}, {"add_team", "x", red}, {"store stored say say_to_team remove_marker", "x", 1},
  {"set_phase", "running", 1}, {"end_phase_in", 0.1}, {"allow_shooting", true}, {"after every", 0, again},
  {"set_policy", {resets = "earned", time_laps = true, fill_seats = true, laps = 1, keep_rows = true}},
  {"plan_next", {mode = "derby", laps = 1, damage = 2, grid = "random", contact = false, cars = {"van"}}},
  {"add_command", "go", "player", again}, {"ask", "P", "?", {"a", "b"}, again}, {"cast_ray", v, v, 9},
  {"cars_near off_the_world", v, 9}}
local names = {}
for _, call in ipairs(calls) do
  local some = {}
  for name in call[1]:gmatch("%S+") do some[#some + 1] = name end
  call[1] = some
end
function act(m)
  if not made[1] then
    made[1] = m:find_prop("gate")
    for name in pairs(m) do names[#names + 1] = name end
  end
  for _ = 1, at < #bytes and pick{0, 1, 2, 6} or 0 do
    local call, p = pick(calls), pick{1, 2, 3}
    known = {P = p, C = m:has_player(p) and m:car(p), B = pick(made), J = m:find_joint("hinge")}
    local method = m[pick(pick{call[1], call[1], call[1], call[1], names})]
    local ok, result = pcall(method, m, changed(call[2]), changed(call[3]), changed(call[4]), changed(call[5]))
    if ok and math.type(result) == "integer" then made[#made + 1] = result end
  end
  return at < #bytes and changed(true) or nil
end
start, arrive, leave, before_step, tick, phase_began, contact, joint = act, act, act, act, act, act, act, act
zone_crossed, message, allow_chat = act, act, act
function join(m, p) m:spawn(p) act(m) end
function place_reset(m, p, spot) act(m) return changed(spot) end
function rank_key(m) act(m) return {pick{0, 1, -1e9}} end
)";

/// An input that starts with a zero is kCaller's bytes, and any other is source.
std::string source_of(std::string_view input) {
  if (!input.starts_with('\0')) return std::string(input);
  std::string source = "local bytes = '";
  for (const char byte : input.substr(1, 4096))
    source += fmt::format("\\{:03}", static_cast<std::uint8_t>(byte));
  return source.append("'").append(kCaller);
}

void run_script(std::string_view input) {
  static const game::Venue venue(sample_level());
  game::Game live(venue, {.rules = {.mode = "m", .cars = 1, .seats = 4, .results_s = 0.1F},
                          .journal = true,
                          .scripts = {{{"m.lua", source_of(input)}}}});
  game::Game again(venue, {});
  const std::vector<game::Command> commands{game::JoinCommand{.name = "Ada"},
                                            game::JoinCommand{.name = "Bo"},
                                            game::SayCommand{2, "hello"},
                                            game::SayCommand{2, "/go on"},
                                            game::SayCommand{3, "/reset"},
                                            game::SendCommand{2, {"name", "data"}},
                                            game::AnswerCommand{2, 1, 0},
                                            game::ChooseCommand{.player = 2, .car = "van"},
                                            game::SayCommand{2, "/watch"},
                                            game::SayCommand{2, "/play"},
                                            game::LeaveCommand{3},
                                            game::RestartCommand{}};
  for (std::size_t tick = 0; tick < 2 * commands.size() + 2; ++tick) {
    if (tick % 2 == 1 && tick / 2 < commands.size()) live.apply(commands[tick / 2]);
    live.set_input(2, {{.throttle = 1}, kButtonFire | kFirstCustomButton});
    try {
      live.step();
      again.replay(live.journal());
    } catch (const std::exception& error) {
      require(false, fmt::format("no script makes a step throw ({})", error.what()).c_str());
    }
    require(again.hash() == live.hash(), "a scripted round repeats");
  }
}

Seeds script_seeds() {
  Seeds seeds{
      "function join(match, player) match:spawn(player) end\n"
      "function tick(match) for _, p in ipairs(match:players()) do match:add_score(p, 1) end end",
      "function tick(m) local t = {('a,b'):match('^(%w+),(.-)$')} table.sort(t)\n"
      "for k, v in pairs(t) do m:store(v:rep(2), ('%5s %q'):format(k, v:gsub('%b()', "
      "utf8.char(9)))) end\n"
      "m:say(table.concat(t) .. math.random(9) .. tostring(vec(1, 2):unit() * math.sin(1))) end"};
  for (std::uint32_t state = 1; seeds.size() < 8;) {
    std::string& choices = seeds.emplace_back(1, '\0');
    while (choices.size() < 2000) choices += static_cast<char>((state = state * 69069 + 1) >> 24);
  }
  return seeds;
}

}  // namespace

std::vector<Target> script_targets() { return {{"lua", run_script, script_seeds}}; }

}  // namespace pileup::fuzz
