#include "lua/script_host.h"

#include <utility>

#include "pileup/base/text.h"

namespace pileup::game {
namespace {

/// About 3 ms of one tick, and more in a crowd. A round's first tick has kOpeningWork as well.
constexpr std::uint64_t kWorkPerTick = 300'000, kWorkPerPlayer = 1000, kOpeningWork = 1'000'000;
/// Far more than that work takes, unless its instructions are made to be slow.
constexpr double kProcessorSPerTick = 0.05, kOpeningProcessorS = 0.5;

// For a clock in microseconds.
constexpr Rate kSentBytes{1'000'000 / 2048, 32 << 10};
constexpr Rate kChurn{1'000'000 / 100, 2000};
constexpr Rate kPrints{1'000'000 / 20, 200};

int print_values(lua_State* lua) {
  std::string line;
  for (int i = 1, count = lua_gettop(lua); i <= count && line.size() < 1000; ++i) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, i);
    lua_call(lua, 1, 1);
    line += fmt::format("{}{:.1000}", i == 1 ? "" : " ", lua_tostring(lua, -1));
    lua_pop(lua, 1);
  }
  ScriptHost::of(lua).charge(200);
  ScriptHost::of(lua).print(line);
  return 0;
}

int unknown_method(lua_State* lua) {
  std::vector<std::string> names;
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    ScriptHost::of(lua).charge(100);
    if (lua_type(lua, -2) == LUA_TSTRING) names.emplace_back(lua_tostring(lua, -2));
  }
  std::ranges::sort(names);
  const std::string name = plain_text(luaL_checkstring(lua, 2), 64),
                    near = nearest_name(name, names);
  const std::string hint = near.empty() ? "" : "; did you mean " + near + "?";
  return luaL_error(lua, "a match has no %s%s", name.c_str(), hint.c_str());
}

}  // namespace

ScriptHost::ScriptHost(const Script& script, std::uint32_t index,
                       const std::optional<std::vector<ScriptHalt>>& recorded_halts,
                       TickEvents& events)
    : Interpreter(script.file),
      script_(script),
      index_(index),
      recorded_halts_(recorded_halts),
      events_(events) {}

bool ScriptHost::load(std::uint64_t seed) {
  set_budget(kOpeningWork, kOpeningProcessorS);
  find_recorded_halt();
  protect([&](lua_State* lua) {
    std::string_view source = script_.source;
    if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
    if (source.size() > kMaxScriptBytes)
      throw InputError(fmt::format("a script has {} KiB at most", kMaxScriptBytes >> 10));
    if (source.find('\0') != source.npos) throw InputError("not text; save it as UTF-8");
    open_library(lua, seed);
    lua_getglobal(lua, "tostring");
    lua_pushcclosure(lua, print_values, 1);
    lua_setglobal(lua, "print");
    lua_pushinteger(lua, kFirstCustomButton);
    lua_setglobal(lua, "BOOST_BUTTON");

    lua_newtable(lua);
    bind_match(lua);
    bind_world(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, unknown_method);
    lua_setfield(lua, -2, "__index");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_setmetatable(lua, -2);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, this);

    compile(source, "@" + script_.file);
    lua_call(lua, 0, 0);
  });
  report_failure();
  return !stopped();
}

bool ScriptHost::push_function(lua_State* lua, const char* global) {
  lua_pushglobaltable(lua);
  lua_pushstring(lua, global);
  return lua_rawget(lua, -2) == LUA_TFUNCTION;
}

bool ScriptHost::push_function(lua_State* lua, const Callback& callback) {
  callback.push_on(lua);
  return true;
}

void ScriptHost::find_recorded_halt() {
  replaying = recorded_halts_.has_value();
  if (!replaying) return;
  for (const ScriptHalt& halt : *recorded_halts_) {
    if (halt.script == index_) recorded_halt = halt;
  }
}

void ScriptHost::renew_budget(const Match& match) {
  if (budget_tick_ == match.tick()) return;
  tick_budget_ = kWorkPerTick + kWorkPerPlayer * match.players().size();
  set_budget(tick_budget_ + (budget_tick_ ? 0 : kOpeningWork),
             budget_tick_ ? kProcessorSPerTick : kOpeningProcessorS);
  budget_tick_ = match.tick();
  now_us_ = std::llround(match.seconds() * 1e6);
}

ScriptHost::CallScope ScriptHost::begin_call(const Match& match, bool may_change) {
  renew_budget(match);
  find_recorded_halt();
  return std::exchange(scope_, {&match, may_change});
}

void ScriptHost::end_call(CallScope outer) {
  scope_ = outer;
  report_failure();
}

void ScriptHost::report_failure() {
  if (!stopped() || std::exchange(reported_, true)) return;
  if (own_halt) events_.script_halts.emplace_back(*own_halt).script = index_;
  for (const std::string& line : failure()) log(log::Level::kError, line);
}

void ScriptHost::admit_request(const Match& match) {
  if (stopped()) throw InputError("The script for that has stopped.");
  renew_budget(match);
  if (work_left() < tick_budget_ / 2) throw InputError("The game is busy. Try again.");
}

const Match& ScriptHost::match() const {
  if (!scope_.first) throw InputError("the match can be used only during a callback");
  return *scope_.first;
}

Match& ScriptHost::mutable_match() const {
  const Match& current = match();
  if (!scope_.second) throw InputError("rank_key and place_reset cannot change the match");
  return const_cast<Match&>(current);  // call() was given it without const.
}

bool ScriptHost::may_send(PlayerId to, std::size_t bytes) {
  constexpr std::int64_t kFramingBytes = 8;
  if (to != kEveryone) match().player(to);
  if (sent[to].take(kSentBytes, now_us_, static_cast<std::int64_t>(bytes) + kFramingBytes))
    return true;
  if (!std::exchange(warned_of_flood_, true)) {
    log(log::Level::kWarn,
        script_.file + ": it sends a player over 2 KiB a second, so some of that is dropped");
  }
  return false;
}

void ScriptHost::count_churn() {
  if (!churn_.take(kChurn, now_us_)) throw InputError("over 100 things are removed a second");
}

void ScriptHost::print(std::string_view text) {
  if (prints_.take(kPrints, now_us_))
    log(log::Level::kInfo, fmt::format("{}: {}", script_.file, text));
}

}  // namespace pileup::game
