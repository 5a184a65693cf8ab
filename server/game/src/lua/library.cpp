// The part of a script's library that is written in C++. lua/prelude.lua builds the rest on it.
#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "lua/embedded.h"
#include "lua/values.h"

namespace pileup::game {
namespace {

constexpr double kCharactersPerWork = 8;

/// Calls the function of Lua's that is its upvalue, for the price of its arguments and results.
int metered(lua_State* lua) {
  double characters = 0;
  for (int i = 1; i <= lua_gettop(lua); ++i)
    characters += lua_type(lua, i) == LUA_TSTRING ? static_cast<double>(lua_rawlen(lua, i)) : 8;
  Interpreter::of(lua).charge(5 + characters / kCharactersPerWork);
  const int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
  Interpreter::of(lua).charge(results);
  return results;
}

std::string_view text_argument(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(lua, index, &size);
  return {text, size};
}

/// For find, match, gmatch and gsub. The second upvalue says which.
int metered_match(lua_State* lua) {
  std::string_view subject = text_argument(lua, 1);
  const std::string_view pattern = text_argument(lua, 2);
  const auto name = std::string_view(lua_tostring(lua, lua_upvalueindex(2)));
  if (name != "gsub") {
    const lua_Integer size = std::ssize(subject), init = luaL_optinteger(lua, 3, 1);
    const lua_Integer skipped = init < 0 ? size + init : init - (init > 0 ? 1 : 0);
    subject.remove_prefix(static_cast<std::size_t>(std::clamp<lua_Integer>(skipped, 0, size)));
  }
  const auto characters = static_cast<double>(subject.size() + 1);
  const double replacement = lua_type(lua, 3) == LUA_TSTRING ? lua_rawlen(lua, 3) : 0;
  Interpreter& interpreter = Interpreter::of(lua);
  // This pays for the count itself, for a plain search, and for what gsub writes.
  interpreter.charge(characters * (static_cast<double>(pattern.size()) + replacement) / 4);
  if (name == "gmatch" && pattern.starts_with('^')) {
    interpreter.charge(pattern_steps(subject, "%" + std::string(pattern)) / kCharactersPerWork);
  } else if (name != "find" || !lua_toboolean(lua, 4)) {
    interpreter.charge(pattern_steps(subject, pattern) / kCharactersPerWork);
  }
  return metered(lua);
}

int metered_repeat(lua_State* lua) {
  const std::size_t each = text_argument(lua, 1).size() + lua_rawlen(lua, 3) + kCharactersPerWork;
  const auto times = static_cast<double>(std::max<lua_Integer>(luaL_checkinteger(lua, 2), 0));
  Interpreter::of(lua).charge(times * static_cast<double>(each) / kCharactersPerWork);
  return metered(lua);
}

/// A table's key, in an order that is the same in every run.
struct OrderedKey {
  int type = LUA_TNIL;
  long double number = 0;  ///< Holds any integer exactly.
  std::string_view text;

  OrderedKey(lua_State* lua, int index) : type(lua_type(lua, index)) {
    if (type == LUA_TSTRING) {
      text = text_argument(lua, index);
    } else if (lua_isinteger(lua, index)) {
      number = lua_tointeger(lua, index);
    } else if (type == LUA_TNUMBER || type == LUA_TBOOLEAN) {
      number = type == LUA_TNUMBER ? lua_tonumber(lua, index) : lua_toboolean(lua, index);
    } else if (lua_iscfunction(lua, index)) {
      luaL_error(lua, "a built-in function has no place in the order of keys");
    } else if (type != LUA_TNIL) {
      number = Interpreter::serial_of(lua, index);
    }
  }
  bool operator<(const OrderedKey& other) const {
    return std::tie(type, number, text) < std::tie(other.type, other.number, other.text);
  }
};

int sorted_keys(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 1);
  lua_newtable(lua);
  std::vector<std::pair<OrderedKey, int>> keys;
  for (lua_pushnil(lua); lua_next(lua, 1) != 0;) {
    lua_pop(lua, 1);
    keys.emplace_back(OrderedKey(lua, -1), static_cast<int>(keys.size()) + 1);
    Interpreter::of(lua).charge(20);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, 2, keys.back().second);
  }
  std::ranges::sort(keys, [](const auto& a, const auto& b) { return a.first < b.first; });
  lua_createtable(lua, static_cast<int>(keys.size()), 0);
  for (lua_Integer place = 0; const auto& key : keys) {
    lua_rawgeti(lua, 2, key.second);
    lua_rawseti(lua, 3, ++place);
  }
  return 1;
}

int ordered_next(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  const OrderedKey last(lua, 2);
  std::optional<OrderedKey> least;
  lua_pushnil(lua);  // The least key that is past the last.
  for (lua_pushnil(lua); lua_next(lua, 1) != 0;) {
    lua_pop(lua, 1);
    Interpreter::of(lua).charge(4);
    const OrderedKey key(lua, -1);
    if (!(last < key) || (least && !(key < *least))) continue;
    least = key;
    lua_copy(lua, -1, 3);
  }
  if (!least) return 1;
  lua_pushvalue(lua, 3);
  lua_rawget(lua, 1);
  return 2;
}

int serial_number(lua_State* lua) {
  const bool object = lua_istable(lua, 1) || lua_isfunction(lua, 1);
  lua_pushinteger(lua, object ? static_cast<lua_Integer>(Interpreter::serial_of(lua, 1)) : 0);
  return 1;
}

/// Twice the inverse hyperbolic tangent of (m - 1) / (m + 1), for the mantissa m.
double exact_log(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log(x);
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < 0.75) mantissa *= 2, --exponent;
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int n = 25; n > 0; n -= 2) sum = sum * ratio * ratio + 1.0 / n;
  return 2 * ratio * sum + exponent * 0.693147180559945309417;
}

template <double (*kFunction)(double)>
int of_one_number(lua_State* lua) {
  const double x = luaL_checknumber(lua, 1);
  Interpreter::of(lua).charge(10);
  lua_pushnumber(lua, kFunction == exact_log || std::abs(x) < 1e15 ? kFunction(x) : NAN);
  return 1;
}

template <double (*kFunction)(double, double)>
int of_two_numbers(lua_State* lua) {
  const double x = luaL_checknumber(lua, 1), y = luaL_checknumber(lua, 2);
  Interpreter::of(lua).charge(20);
  lua_pushnumber(lua, std::isfinite(x) && std::isfinite(y) ? kFunction(x, y) : NAN);
  return 1;
}

/// Wraps each of these functions of the table on top of the stack.
void wrap(lua_State* lua, lua_CFunction wrapper, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    lua_getfield(lua, -1, name);
    lua_pushstring(lua, name);
    lua_pushcclosure(lua, wrapper, 2);
    lua_setfield(lua, -2, name);
  }
}

}  // namespace

void open_library(lua_State* lua, std::uint64_t seed) {
  luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
  wrap(lua, metered, {"tonumber", "tostring", "select"});
  luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
  wrap(lua, metered, {"byte", "char", "format", "lower", "reverse", "sub", "upper"});
  wrap(lua, metered_match, {"find", "gmatch", "gsub", "match"});
  wrap(lua, metered_repeat, {"rep"});
  luaL_requiref(lua, LUA_UTF8LIBNAME, luaopen_utf8, 1);
  wrap(lua, metered, {"char", "codepoint", "len", "offset"});
  luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
  wrap(lua, metered, {"pack", "unpack"});
  luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);

  static constexpr luaL_Reg kNative[] = {{"sorted_keys", sorted_keys},
                                         {"next", ordered_next},
                                         {"serial", serial_number},
                                         {"sin", of_one_number<exact::sin>},
                                         {"cos", of_one_number<exact::cos>},
                                         {"log", of_one_number<exact_log>},
                                         {"atan2", of_two_numbers<exact::atan2>},
                                         {"pow", of_two_numbers<exact::pow>},
                                         {nullptr, nullptr}};
  Interpreter::of(lua).compile(lua_prelude(), "=pileup");
  lua_newtable(lua);
  luaL_setfuncs(lua, kNative, 0);
  lua_pushinteger(lua, static_cast<lua_Integer>(seed));
  lua_call(lua, 2, 1);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &kVectorMetatable);
}

}  // namespace pileup::game
