#pragma once

#include <map>
#include <set>

#include "lua/structs.h"
#include "pileup/base/rate_limiter.h"

namespace pileup::game {

/// Runs one script's functions on a Match, and keeps account of what the script does to it.
class ScriptHost : public Interpreter {
 public:
  /// A function that the script handed over.
  class Callback {
   public:
    Callback(ScriptHost& host, int reference) : host_(host), reference_(reference) {}
    ~Callback() { host_.release(reference_); }
    Callback(const Callback&) = delete;
    Callback& operator=(const Callback&) = delete;

    void push_on(lua_State* lua) const { lua_rawgeti(lua, LUA_REGISTRYINDEX, reference_); }

   private:
    ScriptHost& host_;
    int reference_;
  };

  ScriptHost(const Script& script, std::uint32_t index,
             const std::optional<std::vector<ScriptHalt>>& recorded_halts, TickEvents& events);

  static ScriptHost& of(lua_State* lua) { return static_cast<ScriptHost&>(Interpreter::of(lua)); }

  /// Runs the script's top level. False if that stops it.
  bool load(std::uint64_t seed);

  /// Calls a global function or a Callback with the match and `arguments`, and hands `take` the
  /// state with the result on top. False if there is no such function, or the script is stopped.
  template <class Target, class Take, class... Arguments>
  bool call_for(const Match& match, bool may_change, const Target& target, const Take& take,
                const Arguments&... arguments) {
    if (stopped()) return false;
    const auto outer = begin_call(match, may_change);
    bool called = false;
    const bool ok = protect([&](lua_State* lua) {
      if (!push_function(lua, target)) return;
      lua_rawgetp(lua, LUA_REGISTRYINDEX, this);
      grant(kWorkPerCall);
      (push(lua, arguments), ...);
      lua_call(lua, 1 + sizeof...(arguments), 1);
      take(lua);
      called = true;
    });
    end_call(outer);
    return ok && called;
  }
  bool call(Match& match, const auto& target, const auto&... arguments) {
    return call_for(
        match, true, target, [](lua_State* /*lua*/) {}, arguments...);
  }
  /// For what players can set off as often as they like: refuses once half the tick's budget is
  /// gone, so that no player can make the script run over.
  void admit_request(const Match& match);

  /// During a call. The second throws in a call that may only look.
  const Match& match() const;
  Match& mutable_match() const;

  void log(log::Level level, std::string text) {
    events_.script_log.push_back({level, std::move(text)});
  }
  /// Whether `bytes` more may go to that player now. A client that is sent too much is put out.
  bool may_send(PlayerId to, std::size_t bytes);
  /// For each thing that comes and goes, which every client must hear of. Throws if too frequent.
  void count_churn();
  void print(std::string_view text);

  // What must be undone if the script is stopped.
  std::set<PlayerId> held_players;
  std::map<std::uint32_t, CarId> affected_cars;  ///< By index.
  bool steers_round = false;

  std::size_t props_added = 0, cars_added = 0, joints_added = 0;
  std::map<PlayerId, RateLimiter> sent;

 private:
  /// Each call adds this to the tick's budget, so that cheap handlers last through any crowd.
  static constexpr std::uint64_t kWorkPerCall = 2000;
  using CallScope = std::pair<const Match*, bool>;

  CallScope begin_call(const Match& match, bool may_change);
  void end_call(CallScope outer);
  void renew_budget(const Match& match);
  void find_recorded_halt();
  void report_failure();
  static bool push_function(lua_State* lua, const char* global);
  static bool push_function(lua_State* lua, const Callback& callback);

  Script script_;
  std::uint32_t index_;
  const std::optional<std::vector<ScriptHalt>>& recorded_halts_;
  TickEvents& events_;
  CallScope scope_{nullptr, false};
  std::optional<std::uint64_t> budget_tick_;
  std::uint64_t tick_budget_ = 0;
  std::int64_t now_us_ = 0;  ///< Of the round.
  RateLimiter churn_, prints_;
  bool reported_ = false, warned_of_flood_ = false;
};

/// Each adds its methods to the table on top of the stack.
void bind_match(lua_State* lua);
void bind_world(lua_State* lua);

}  // namespace pileup::game
