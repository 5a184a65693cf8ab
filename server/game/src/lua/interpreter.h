#pragma once

// Not lua.hpp: it asks for C linkage, which Lua that is built as C++ need not have.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "pileup/game/mode.h"
#include "pileup/game/tick_events.h"

namespace pileup::game {

inline constexpr std::size_t kMaxScriptMemory = 16 << 20;  ///< Garbage included.
inline constexpr std::size_t kMaxScriptString = 64 << 10;

/// One script's Lua state, held to its budgets. Work is counted in Lua instructions, and calls into
/// C++ are charged as so many of them. Once the script fails or runs over, it never runs again.
class Interpreter {
 public:
  explicit Interpreter(std::string file);
  ~Interpreter() { lua_close(lua_); }
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  static Interpreter& of(lua_State* lua) {
    return **static_cast<Interpreter**>(lua_getextraspace(lua));
  }

  /// Runs `body`, which may use the state and raise errors. False if the script is then stopped.
  template <class Body>
  bool protect(const Body& body) {
    return run_protected(
        &body, [](const void* given, lua_State* lua) { (*static_cast<const Body*>(given))(lua); });
  }
  /// Compiles text and leaves it on the stack. Only within protect().
  void compile(std::string_view source, const std::string& name);
  void release(int reference) { luaL_unref(lua_, LUA_REGISTRYINDEX, reference); }

  /// Replaces what is left of the budget.
  void set_budget(std::uint64_t work, double processor_s);
  void grant(std::uint64_t work) { work_limit_ += work; }
  std::uint64_t work_left() const { return work_limit_ > work_ ? work_limit_ - work_ : 0; }
  /// Raises an error if the budget does not cover it.
  void charge(double work);
  /// Of a table or a Lua function: its place in the order in which they were made.
  static std::uint64_t serial_of(lua_State* lua, int index);

  /// Memory and processor time differ a little from run to run. So a stop for either is reported
  /// in `own_halt`, and a replay sets `recorded_halt` to stop at the same instruction instead.
  std::optional<ScriptHalt> own_halt, recorded_halt;
  bool replaying = false;

  bool stopped() const { return !stop_reason_.empty(); }
  /// "FILE:LINE: why", and then a line for each call on the stack.
  const std::vector<std::string>& failure() const { return failure_; }

 private:
  using Trampoline = void (*)(const void*, lua_State*);
  bool run_protected(const void* body, Trampoline call);
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static void on_count(lua_State* lua, lua_Debug* /*where*/);
  static int on_error(lua_State* lua);
  void check_unrepeatable_limits();
  void stop(std::string reason);
  void raise_if_stopped();

  std::string file_;
  std::uint64_t work_ = 0, work_limit_ = 0;
  double processor_left_s_ = 0;
  std::optional<double> last_look_s_;  ///< At the thread's clock, within the present call.
  std::size_t memory_ = 0;
  std::uint64_t objects_made_ = 0;
  std::string stop_reason_;
  std::vector<std::string> failure_;
  lua_State* lua_ = nullptr;
};

/// Gives the state the parts of Lua's library that are safe, each bounded and repeatable.
void open_library(lua_State* lua, std::uint64_t seed);

/// No fewer than the steps that Lua's matcher takes to try `pattern` at every place in `subject`.
double pattern_steps(std::string_view subject, std::string_view pattern);

}  // namespace pileup::game
