// Lua scripts, and their calls to the match.
#include <fmt/format.h>

#include "parts.h"
#include "pileup/game/game.h"

namespace pileup::fuzz {
namespace {

/// Changes to source mostly break its syntax. So this script reads `bytes` as choices instead:
/// which method to call, from which callback, and with what, starting from arguments that work.
constexpr std::string_view kCaller = R"(
local at, made = 0, {}
local function pick(list) at = at + 1 return list[(bytes:byte(at) or 0) % #list + 1] end
local act
local odd = {0, 1, 2, 3, -1, 17, 0.5, 1e-30, 1e9, 1e38, 1e300, 0/0, 1/0, math.maxinteger, true, false,
  "", "x", "van", "gate", "hinge", "admin", "results", "countdown", "waiting", "hull", "capsule",
  "kinematic", "slider", "none", "\xff\0", ("y"):rep(5000), {}, vec(), vec(1e7, 0, 0), vec(0, -99, 0)}
local function changed(value)
  local how = pick{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3}
  if how > 0 then return ({pick(odd), pick(made)})[how] end
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, part in pairs(value) do copy[key] = changed(part) end
  return copy
end
local function examples(m)
  local p, v, red = pick{1, 2, 3}, vec(1, 2, 3), "#ff0000"
  local car, prop, joint = m:has_player(p) and m:car(p) or 0, m:find_prop("gate"), m:find_joint("hinge")
  local spawn, field, q = {position = v, heading = 1}, {name = "f", value = "v"}, {x = 0, y = 0, z = 0, w = 1}
  local spec = {name = "n" .. at, mass = 900, size = vec(2, 1, 4), power = 9e4, grip = 1}
  return {{}, {p}, {p, 1}, {p, true}, {p, spawn}, {p, v}, {p, red}, {p, "x"}, {car}, {car, true}, {car, v},
    {car, 0.5}, {car, "van"}, {car, spec}, {car, field, 1}, {car, {throttle = 1, steer = 1}}, {car, {self = 1}},
    {car, {name = "b", acceleration = v, seconds = 1, delay_s = 0}}, {car, {name = "c", size = v, offset = v}},
    {prop, {position = v, rotation = q, velocity = v, spin = v}}, {pick(made), v}, {joint, {speed = 1, max_force = 9}},
    {{shapes = {{type = "box", size = v, radius = 1, length = 1, position = v, rotation = q}}, mass = 1,
      motion = "moving", position = v, friction = 1, damping = 0}, red},
    {{type = "hinge", anchor = v, axis = v, limits = {lower = -1, upper = 1}, break_force = 9}, car, pick(made)},
    {{name = "m", position = v, radius = 9, body = car, label = "l"}, 1}, {{slot = "s", text = "t", seconds = 1}, p},
    {{name = "n", data = "d"}, p}, {spawn, "van"}, {spec}, {"van", spec}, {"x", red}, {"x", 1}, {"running", 1},
    {{resets = "earned", time_laps = true, fill_seats = true, laps = 1}}, {0, act}, {"go", "player", act},
    {p, "?", {"a", "b"}, act}, {v, v, 9}, {v, 9}}
end
function act(m)
  made[1] = made[1] or m:find_prop("gate")
  if not names then names = {} for name in pairs(m) do names[#names + 1] = name end end
  for _ = 1, at < #bytes and pick{0, 1, 1, 4} or 0 do
    local ok, result = pcall(m[pick(names)], m, table.unpack(changed(pick(examples(m))) or {}))
    if ok and math.type(result) == "integer" then made[#made + 1] = result end
  end
  return at < #bytes and changed(true) or nil
end
local plain = table.unpack
table.unpack = function(list) if type(list) == "table" then return plain(list, 1, 4) end end
start, arrive, leave, before_step, tick, phase_began, contact, joint = act, act, act, act, act, act, act, act
zone_crossed, message, allow_chat = act, act, act
function join(m, p) m:spawn(p) act(m) end
function place_reset(m, p, spot) act(m) return changed(spot) end
function rank_key(m) act(m) return {pick{0, 1, 1e300}} end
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
    while (choices.size() < 1000) choices += static_cast<char>((state = state * 69069 + 1) >> 24);
  }
  return seeds;
}

}  // namespace

std::vector<Target> script_targets() { return {{"lua", run_script, script_seeds}}; }

}  // namespace pileup::fuzz
