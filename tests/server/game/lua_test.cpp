// Scripts: what they can do, what they cannot, and that they repeat.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fixtures.h"
#include "pileup/base/files.h"
#include "pileup/game/sim.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

GameOptions scripted(std::string source) {
  return {.rules = {.mode = "m.lua"}, .journal = true, .scripts = {{{"m.lua", std::move(source)}}}};
}

std::string log_of(const Table& table) {
  std::string text;
  for (const ScriptLogLine& line : table.all.script_log) text += line.text + "\n";
  return text;
}

/// What the script logs when `body`, on its second line, is its start().
std::string run_lua(const std::string& body) {
  Table table(yard(), scripted("function start(match)\n" + body + "\nend"));
  table.step();
  return log_of(table);
}

std::string value_of(const std::string& expression) {
  const std::string log = run_lua("print(" + expression + ")");
  return log.starts_with("m.lua: ") ? log.substr(7, log.size() - 8) : log;
}

TEST(Lua, TheContractsExampleIsAGame) {
  Table table(yard(), scripted(R"(
function join(match, player) match:spawn(player) end
function tick(match) for _, player in ipairs(match:players()) do match:add_score(player, 1) end end)"));
  const PlayerId ann = table.join("Ann");
  table.run(1);
  EXPECT_EQ(table.game.round().mode, "m");
  EXPECT_EQ(table.game.standing(ann)->score, 60);
}

TEST(Lua, HasNoWayOut) {
  EXPECT_EQ(value_of("io, os, require, load, dofile, loadfile, debug, package, collectgarbage, "
                     "coroutine, string.dump"),
            "nil nil nil nil nil nil nil nil nil nil nil");
  EXPECT_THAT(run_lua("setmetatable({}, {__gc = print})"), HasSubstr("m.lua:2: a script cannot"));
  EXPECT_THAT(run_lua("print(('%5p'):format({}))"), HasSubstr("m.lua:2: a script cannot"));
  EXPECT_THROW(Table(yard(), scripted("\x1bLuaT")), InputError);
}

TEST(Lua, TheReplacedLibraryActsAsLuasOwn) {
  const std::pair<const char*, const char*> cases[] = {
      {"('a,b'):match('^(%w+),(%w+)$')", "a b"},
      {"('f(a(b))'):match('%b()'), ('x = 1'):gsub('%s', '')", "(a(b)) x=1 2"},
      {"('a]b'):find('[]]'), ('a.b'):find('.', 1, true)", "2 2 2"},
      {"(' a b '):rep(40):match('^%s*(.-)%s*$'):len()", "198"},
      {"table.concat({1, 2, 3}, '-', 2), table.unpack({4, 5})", "2-3 4 5"},
      {"table.remove({7, 8, 9}, 2), table.remove({}), #table.move({1, 2}, 1, 2, 2)", "8 nil 3"},
      {"math.log(8, 2), math.exp(0), math.pow(-2, 3), math.atan(0), math.log(1)",
       "3.0 1.0 -8.0 0.0 0.0"},
      {"math.abs(math.log(1e10) - 23.025850929940457) < 1e-13", "true"},
      {"xpcall(error, function(e) return e .. '!' end, 'x')", "false x!"},
      {"next({}), next({b = 1, a = 2}, 'a')", "nil b 1"},
      {"vec(1, 2, 2):length(), 2 * vec(1, 0, 0) - vec(0, 1, 0)", "3.0 (2.000, -1.000, 0.000)"},
      {"('%d%%p %s'):format(3, true)", "3%p true"}};
  for (const auto& [expression, value] : cases)
    EXPECT_EQ(value_of(expression), value) << expression;
  EXPECT_EQ(run_lua(R"(local t = {"bb", "a", "cc", "d", "aa"}
      table.insert(t, 1, "z") table.sort(t, function(a, b) return #a < #b end)
      for k in pairs{z = 1, [2] = 1, a = 1, [1.5] = 1} do t[#t + 1] = k end
      print(table.concat(t, " ")))"),
            "m.lua: z a d bb cc aa 1.5 2 a z\n");
}

TEST(Lua, OrdersAndChanceAreTheSameInEveryRun) {
  const std::string body = R"(local t, out = {}, ""
      for i = 1, 20 do t[{}] = i t[function() return i end] = -i end
      for k, v in pairs(t) do out = out .. v .. tostring(k) .. math.random(9) end
      print(out, ("%s"):format(t), math.random()))";
  const std::string first = run_lua(body);
  const std::vector<char> moves_the_heap(12345);
  EXPECT_EQ(run_lua(body), first);
  EXPECT_THAT(first, StartsWith("m.lua: 1table: "));
}

TEST(Lua, MistakesAreExplainedWithFileLineAndStack) {
  const std::pair<const char*, const char*> cases[] = {
      {"match:spwan(1)", "a match has no spwan; did you mean spawn?"},
      {"match.say('x')", "say: call it with a colon"},
      {"match:spawn(7)", "spawn: there is no player 7"},
      {"match:boost(1, {})", "boost: argument 1: expected a car, such as match:car(player)"},
      {"match:set_marker{ color = '#ffffff' }",
       "set_marker: argument 1: unknown key \"color\"; did"},
      {"match:set_marker{ radius = 0/0 }", "set_marker: argument 1: radius: expected a number"},
      {"match:set_phase('over')", "set_phase: argument 1: \"over\" is not one of waiting,"},
      {"match:add_prop{ shapes = {{ radius = {} }} }", "add_prop: argument 1: shapes: radius: exp"},
      {"error({})", "it raised an error with no text"},
      {"table.sort({1, 'a'})", "attempt to compare"},
      {"local x = nil + 1", "attempt to perform arithmetic"}};
  for (const auto& [body, message] : cases)
    EXPECT_THAT(run_lua(body), StartsWith(std::string("m.lua:2: ") + message));
  EXPECT_THAT(run_lua("local function inner() error('deep') end\ninner()"),
              HasSubstr("m.lua:2: deep\n  m.lua:2: in inner\n  m.lua:3"));

  const TempDir folder;
  const std::string name = std::string(80, 'n') + ".lua";
  const auto refusal = [&](std::string_view source) -> std::string {
    try {
      return load_script(folder.write(name, source)), "";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal("\nif x then"), HasSubstr(name + ":2: 'end' expected"));
  EXPECT_THAT(refusal("\r\n\r\nx.y = 1"), HasSubstr(name + ":3: attempt to index"));
  EXPECT_THAT(refusal(std::string("\xFF\xFEx\0", 4)), HasSubstr("save it as UTF-8"));
  EXPECT_EQ(refusal("\xEF\xBB\xBFx = 1\r\n"), "");
}

TEST(Lua, NoLoopEscapesTheBudget) {
  for (const char* body :
       {"while true do end", "while true do pcall(function() while true do end end) end",
        "xpcall(error, function() while true do end end) while true do end",
        "local x <close> = setmetatable({}, {__close = function() while true do end end})",
        "local function f() return f() end f()", "(''):rep(1 << 60)",
        "('a'):rep(40):find(('a*'):rep(20) .. 'b')", "('a'):rep(9000):gsub('.-b', '')",
        "('('):rep(30000):find('%b()')", "table.move({}, 1, 1 << 60, 2)",
        "table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 1)",
        "table.concat(setmetatable({}, {__index = function() return '' end}), '', 1, 1 << 60)",
        "local s = ('x'):rep(30000) while true do local t = s .. s end",
        "while true do match:players() end"})
    EXPECT_THAT(run_lua(body), StartsWith("m.lua:2: it ran over its budget")) << body;
  EXPECT_THAT(run_lua("local s = 'x' while true do s = s .. s end"),
              HasSubstr(":2: it made a string"));
  EXPECT_THAT(run_lua("local function f() f() end f()"), StartsWith("m.lua:2: it "));
}

TEST(Lua, AScriptThatFailsInAnyCallbackHarmsNoPlayer) {
  Level level = ring();
  level.triggers.push_back({.name = "mat", .pose = {{40, 1, 0}}, .size = {12, 2, 2}});
  level.props.push_back({box_prop("lamp", {0, 5, 0}, {1, 1, 1}, 100)});
  level.joints.push_back({{.anchor = {0, 6, 0}, .break_force = 10}, "", "lamp"});
  const char* hoard = "hoard = hoard or {} while true do hoard[#hoard + 1] = {1, 2, 3, 4, 5} end";
  for (const std::string callback :
       {"start",       "arrive",   "join",       "leave",       "before_step",  "tick",
        "phase_began", "contact",  "joint",      "trigger",     "zone_crossed", "checkpoint_passed",
        "lap_ended",   "message",  "allow_chat", "place_reset", "rank_key",     "on_timer",
        "on_command",  "on_answer"}) {
    for (const char* harm : {"error('oops')", "while true do end", hoard}) {
      if (callback == "lap_ended" && harm == hoard) continue;  // A lap takes a while.
      SCOPED_TRACE(callback + ": " + harm);
      Table table(level, scripted(fmt::format(
                             R"(function on_timer() end on_command, on_answer = print, print
          function start(m) m:set_policy{{time_laps = true}} m:after(0.1, on_timer)
            m:add_command("go", "player", on_command)
            m:set_marker{{position = vec(40, 0, 0), radius = 30}} end
          function join(m, p) m:spawn(p) m:hold(p, p == 2) m:ask(p, "?", {{"a"}}, on_answer)
            if p == 2 then m:override_controls(m:car(p), {{throttle = 0}}) end end
          function {}() {} end)",
                             callback, harm)));
      const PlayerId ann = table.join("Ann"), bob = table.join("Bob");
      table.game.apply(LeaveCommand{table.join("Cy")});
      table.game.apply(SendCommand{ann, {"hi"}});
      table.game.apply(AnswerCommand{ann, 1, 0});
      for (const char* line : {"hello", "/go", "/reset"}) table.say(ann, line);
      table.hand_to_bot(ann);
      ASSERT_TRUE(table.run_until([&] { return has(log_of(table), "m.lua:7: "); }, 60));
      table.game.set_input(bob, {{.throttle = 1}});
      const PlayerId late = table.join("Di");
      table.run(0.5);
      EXPECT_TRUE(table.game.car(ann) && table.game.car(late) && table.all.requests.empty());
      EXPECT_GT(length(table.motion(bob).velocity), 1);
    }
  }
}

TEST(Lua, ARoundWhoseScriptStoppedEndsAndTheNextTriesAgain) {
  Table table(yard(), scripted("function start(m) m:set_phase('countdown') error('oops') end"));
  table.join("Ann");
  EXPECT_TRUE(table.run_until([&] { return table.game.round().number == 2; }, 61));
  EXPECT_TRUE(table.all.results.empty());
}

TEST(Lua, PlayersCannotSpendAScriptsBudgetNorScriptsFloodPlayers) {
  Table table(yard(), scripted(R"(function message(m, from, it)
      for i = 1, 10000 do end m:send({name = "echo", data = ("x"):rep(1000)}, from) end)"));
  const PlayerId ann = table.join("Ann");
  for (int tick = 0; tick < 10; ++tick, table.step()) {
    for (int i = 0; i < 200; ++i) table.game.apply(SendCommand{ann, {"hi"}});
  }
  EXPECT_THAT(log_of(table), StartsWith("m.lua: it sends a player over 2 KiB"));
  EXPECT_EQ(table.all.script_log.size(), 1U);
  EXPECT_NEAR(table.all.messages.size(), 32, 1);
}

TEST(Lua, AScriptRunsBesideAnyMode) {
  const Script welcome = load_script(source_dir() / "examples/scripts/welcome.lua");
  Table table(ring(),
              GameOptions{.rules = {.mode = "race", .seats = 2},
                          .scripts = {.beside = {welcome, {"x.lua", "function tick() x() end"}}},
                          .stored_values = {{"visits/key of Ann", "4"}}});
  const PlayerId ann = table.join("Ann");
  table.say(ann, "/rules");
  table.step();
  EXPECT_TRUE(table.heard(ann, "Welcome, Ann. This is visit 5.") && table.heard(ann, "Be kind"));
  EXPECT_EQ(table.game.round().phase, Phase::kCountdown)
      << "the one that failed took no race along";
  table.game.apply(RestartCommand{});
  table.step();
  EXPECT_EQ(table.all.chat.size(), 2U);
}

TEST(Lua, TheJournalHoldsTheScriptsTheValuesTheyReadAndWhereTheyWereStopped) {
  GameOptions options = scripted(R"(hoard, filler = {}, ("x"):rep(4000)
      function tick(m)
        for _, p in ipairs(m:players()) do m:add_score(p, tonumber(m:stored("pay")) + math.random(5)) end
        m:store("pay", m:stored("pay") + 1)
        for i = 1, 100 do hoard[#hoard + 1] = filler .. i m:add_score(1, 1) end
      end)");
  options.stored_values = {{"pay", "3"}, {"secret", "unread"}};
  Table live(yard(), options), again(yard());
  live.join("Ann");
  for (int tick = 0; tick < 200; ++tick) {
    if (tick == 100) live.game.apply(RestartCommand{});
    live.step();
    EXPECT_FALSE(has(live.game.journal(), "unread"));
    again.game.replay(live.game.journal());
    ASSERT_EQ(again.game.hash(), live.game.hash()) << tick;
  }
  EXPECT_THAT(log_of(live), HasSubstr("m.lua:5: it uses over 16 MiB"));
}

TEST(Lua, InstructionsThatAreMadeSlowAreStoppedByTheClockAndStillRepeat) {
  Table live(yard(), scripted(R"(local a = ("\0"):rep(60000) local b = a .. "x"
      function tick(m) if m:tick() > 1 then while true do
        if a < b then m:add_score(1, 1) end end end end)"));
  Table again(yard());
  live.join("Ann");
  for (int tick = 0; tick < 3; ++tick) {
    live.step();
    again.game.replay(live.game.journal());
    ASSERT_EQ(again.game.hash(), live.game.hash());
  }
  EXPECT_THAT(log_of(live), HasSubstr("it took too long"));
}

TEST(Lua, ATrialFindsWhatTheTopLevelDoesNot) {
  const Venue venue(std::make_shared<const Level>(yard()));
  EXPECT_THROW(try_scripts(venue, scripted("function leave(m, p) m:spwan(p) end")), InputError);
  EXPECT_NO_THROW(try_scripts(venue, scripted("function leave(m, p) m:say('bye') end")));
}

TEST(Lua, TheAnnotationsNameEveryMethod) {
  const std::string annotations = read_file(source_dir() / "server/game/lua/pileup.d.lua", 1 << 20);
  Table table(yard(), scripted("function start(m) for name in pairs(m) do print(name) end end"));
  table.step();
  std::size_t annotated = 0;
  for (std::size_t at = 0; (at = annotations.find("(self: Match", at + 1)) != std::string::npos;)
    ++annotated;
  EXPECT_EQ(annotated, table.all.script_log.size());
  for (const ScriptLogLine& line : table.all.script_log)
    EXPECT_TRUE(has(annotations, "@field " + line.text.substr(7) + " fun(self: Match"))
        << line.text;
}

TEST(Lua, CarsPropsJointsAndSpecsAreAScriptsToUse) {
  Table table(yard(), scripted(R"(function start(m)
      m:add_spec{name = "van", mass = 2500, drive = "rear", dents = false}
      m:set_spec("default", {power = 9000})
      van = m:add_car({name = "van", position = {20, 0, 0}}, "van")
      m:set_controls(van, {throttle = 1})
      door = m:add_prop({name = "door", shapes = {{size = vec(2, 2, 0.2)}}, position = vec(-20, 2, 0)}, "#102030")
      hinge = m:add_joint({type = "hinge", anchor = vec(-21, 2, 0)}, nil, door)
      m:set_motor(hinge, {speed = 1, max_force = 500})
      m:after(1, function()
        assert(m:find_car("van") == van and m:find_prop("door") == door and m:is_car(van))
        assert(m:car_spec(van).drive == "rear" and m:spec("default").power == 9000 and m:damage(van) == 0)
        assert(m:motion(van).velocity.z > 1 and m:motion(door).forward.z < 0.8 and not m:owner(van))
        assert(m:cars_near(vec(20, 0, 0), 9)[1] == van)
        assert(m:cast_ray(m:position(van) + vec(0, 9, 0), vec(0, -1, 0), 20).body == van)
        m:cut_joint(hinge) m:remove_prop(door) m:remove_car(van)
        print(m:exists(van), m:exists(door))
      end) end)"));
  table.step();
  EXPECT_EQ(table.game.events().specs.size(), 2U);
  table.run(1.1);
  EXPECT_EQ(log_of(table), "m.lua: false false\n");
}

RoundResult play_with_autopilots(const std::string& name, GameOptions options, double limit_s) {
  Table table(load_level(name).level, std::move(options));
  table.run_until(Phase::kResults, limit_s);
  EXPECT_EQ(log_of(table), "");
  return table.all.results.at(0);
}

TEST(ShippedModes, AutopilotsScoreGoals) {
  const RoundResult result =
      play_with_autopilots("football", {.rules = {.mode = "football", .cars = 4}}, 310);
  EXPECT_GE(result.teams.at(0).score + result.teams.at(1).score, 2);
}

TEST(ShippedModes, AutopilotsCaptureFlags) {
  const RoundResult result =
      play_with_autopilots("capture", {.rules = {.mode = "capture", .cars = 6}}, 310);
  EXPECT_GE(result.teams.at(0).score, 2);
}

TEST(ShippedModes, AutopilotsTagEachOther) {
  const RoundResult result =
      play_with_autopilots("tag", {.rules = {.mode = "tag", .cars = 5}}, 130);
  EXPECT_GE(
      std::ranges::count_if(result.rows, [](const auto& row) { return row.standing.score < 119; }),
      3);
}

TEST(ShippedModes, TheTutorialsModeIsThirtyLinesAndIsInTheManual) {
  const Script king = load_script(source_dir() / "examples/scripts/king.lua");
  EXPECT_LE(std::ranges::count(king.source, '\n'), 30);
  EXPECT_TRUE(has(read_file(source_dir() / "docs/first-mode.md", 1 << 20), king.source));
  const GameOptions options{.rules = {.mode = "king", .cars = 8}, .scripts = {{king}}};
  EXPECT_GE(play_with_autopilots("tag", options, 600).rows.at(0).standing.score, 30);
}

}  // namespace
}  // namespace pileup::testing
