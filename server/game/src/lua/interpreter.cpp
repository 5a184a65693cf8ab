#include "lua/interpreter.h"

#include <fmt/core.h>

#include <cstdlib>
#include <ctime>
#include <new>

#include "pileup/base/text.h"

namespace pileup::game {
namespace {

constexpr int kInstructionsPerCheck = 500;
constexpr std::size_t kStackLinesShown = 12;
/// kMaxScriptMemory is checked only now and then. In between, these hold.
constexpr std::size_t kHardMemoryLimit = 4 * kMaxScriptMemory, kLargestBlock = kMaxScriptMemory / 2;
/// Lua shares strings that are shorter, so whether it makes one depends on its collector.
constexpr std::size_t kUnsharedStringBytes = 128;
constexpr std::size_t kBytesPerWork = 16;

/// Comes before each block that Lua gets.
struct alignas(16) BlockPrefix {
  std::uint64_t serial;
};

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

}  // namespace

Interpreter::Interpreter(std::string file) : file_(std::move(file)) {
  lua_ = lua_newstate(allocate, this);
  if (!lua_) throw std::bad_alloc();
  *static_cast<Interpreter**>(lua_getextraspace(lua_)) = this;
  lua_gc(lua_, LUA_GCINC, 150, 0, 0);  // Garbage stays at about half of what is live.
  lua_sethook(lua_, on_count, LUA_MASKCOUNT, kInstructionsPerCheck);
}

// For a new block, Lua passes the type of the object in `old_size`.
void* Interpreter::allocate(void* context, void* block, std::size_t old_size, std::size_t size) {
  Interpreter& self = *static_cast<Interpreter*>(context);
  const int type = block ? LUA_TNONE : static_cast<int>(old_size);
  BlockPrefix* prefix = block ? static_cast<BlockPrefix*>(block) - 1 : nullptr;
  const std::size_t others = self.memory_ - (block ? old_size : 0);
  if (size == 0) {
    std::free(prefix);
    self.memory_ = others;
    return nullptr;
  }
  if (size > kLargestBlock || others + size > kHardMemoryLimit) {
    self.stop(fmt::format("it uses over {} MiB of memory", kMaxScriptMemory >> 20));
    // While the block is granted, the next instruction can still say which line asked for it.
    if (size > 2 * kLargestBlock || others + size > 2 * kHardMemoryLimit) return nullptr;
  }
  if (type == LUA_TSTRING && size > kUnsharedStringBytes) {
    self.work_ += size / kBytesPerWork;
    if (size > kMaxScriptString + kUnsharedStringBytes)
      self.stop(fmt::format("it made a string of over {} KiB", kMaxScriptString >> 10));
  }
  prefix = static_cast<BlockPrefix*>(std::realloc(prefix, sizeof(BlockPrefix) + size));
  if (!prefix) return nullptr;
  if (type == LUA_TTABLE || type == LUA_TFUNCTION) prefix->serial = ++self.objects_made_;
  self.memory_ = others + size;
  return prefix + 1;
}

std::uint64_t Interpreter::serial_of(lua_State* lua, int index) {
  if (lua_iscfunction(lua, index)) return 0;  // Most are not allocated at all.
  return (static_cast<const BlockPrefix*>(lua_topointer(lua, index)) - 1)->serial;
}

void Interpreter::set_budget(std::uint64_t work, double processor_s) {
  work_limit_ = work_ + work;
  processor_left_s_ = processor_s;
}

// From now on every instruction raises the error again, so that pcall cannot swallow it.
void Interpreter::stop(std::string reason) {
  if (stopped()) return;
  stop_reason_ = std::move(reason);
  lua_sethook(lua_, on_count, LUA_MASKCOUNT, 1);
}

void Interpreter::raise_if_stopped() {
  if (work_ > work_limit_) stop("it ran over its budget of work for one tick");
  if (!stopped()) return;
  lua_pushstring(lua_, stop_reason_.c_str());
  if (failure_.empty()) on_error(lua_);  // While the stack still shows where.
  lua_error(lua_);
}

void Interpreter::charge(double work) {
  work_ += static_cast<std::uint64_t>(std::min(work, 1e15));
  raise_if_stopped();
}

void Interpreter::on_count(lua_State* lua, lua_Debug* /*where*/) {
  Interpreter& self = of(lua);
  self.work_ += kInstructionsPerCheck;
  if (!self.stopped()) self.check_unrepeatable_limits();
  self.raise_if_stopped();
}

// One instruction can be slow, as when it compares long strings, so counting is not enough.
void Interpreter::check_unrepeatable_limits() {
  const double now = thread_seconds();
  // A replay has the clock too, far slower, against a file that was made to hang it.
  processor_left_s_ -= (now - last_look_s_.value_or(now)) / (replaying ? 100 : 1);
  last_look_s_ = now;
  if (recorded_halt && work_ >= recorded_halt->work) return stop(recorded_halt->reason);
  if (memory_ > kMaxScriptMemory && !replaying) {
    stop(fmt::format("it uses over {} MiB of memory", kMaxScriptMemory >> 20));
  } else if (processor_left_s_ < 0) {
    stop("it took too long in one tick");
  }
  if (stopped()) own_halt = ScriptHalt{.work = work_, .reason = stop_reason_};
}

int Interpreter::on_error(lua_State* lua) {
  Interpreter& self = of(lua);
  if (!self.failure_.empty()) return 1;
  std::string why =
      lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "it raised an error with no text";
  std::string innermost;
  std::vector<std::string> stack;
  lua_Debug call;
  for (int depth = 0; depth < 200 && lua_getstack(lua, depth, &call) != 0; ++depth) {
    lua_getinfo(lua, "Sln", &call);
    if (call.source[0] != '@' || stack.size() == kStackLinesShown) continue;
    const std::string place = fmt::format("{}:{}", self.file_, call.currentline);
    // Lua begins a message with a place too, but shortens a long file name.
    const std::string lua_prefix = fmt::format("{}:", call.short_src);
    if (innermost.empty()) innermost = place + ": ";
    if (why.starts_with(lua_prefix)) {
      why.erase(0, lua_prefix.size());
      innermost = self.file_ + ":";
    }
    stack.push_back(call.name ? fmt::format("  {}: in {}", place, call.name) : "  " + place);
  }
  if (why.starts_with("pileup:")) why.erase(0, why.find(' ') + 1);
  self.failure_ = {plain_text((innermost.empty() ? self.file_ + ": " : innermost) + why, 1000)};
  self.failure_.insert(self.failure_.end(), stack.begin(), stack.end());
  return 1;
}

void Interpreter::compile(std::string_view source, const std::string& name) {
  if (luaL_loadbufferx(lua_, source.data(), source.size(), name.c_str(), "t") == LUA_OK) return;
  const std::string_view message = lua_tostring(lua_, -1);
  // Named "=" and with no file, Lua's message begins with ":LINE:".
  luaL_loadbufferx(lua_, source.data(), source.size(), "=", "t");
  const char* bare = lua_tostring(lua_, -1);
  failure_ = {
      plain_text(bare && bare[0] == ':' ? file_ + bare : file_ + ": " + std::string(message))};
  lua_error(lua_);
}

bool Interpreter::run_protected(const void* body, Trampoline call) {
  if (stopped()) return false;
  if (lua_checkstack(lua_, 4) == 0) stop("its stack is full");
  const auto trampoline = [](lua_State* lua) {
    const auto [given, run] =
        *static_cast<std::pair<const void*, Trampoline>*>(lua_touserdata(lua, 1));
    lua_settop(lua, 0);
    try {
      run(given, lua);
    } catch (const std::exception& error) {
      lua_pushstring(lua, error.what());
      lua_error(lua);
    }
    return 0;
  };
  const int top = lua_gettop(lua_);
  std::pair job(body, call);
  last_look_s_.reset();
  if (!stopped()) {
    lua_pushcfunction(lua_, on_error);
    lua_pushcfunction(lua_, trampoline);
    lua_pushlightuserdata(lua_, &job);
    if (lua_pcall(lua_, 1, 0, top + 1) != LUA_OK) stop("it failed");
  }
  lua_settop(lua_, top);
  if (stopped() && failure_.empty()) failure_ = {fmt::format("{}: {}", file_, stop_reason_)};
  return !stopped();
}

}  // namespace pileup::game
