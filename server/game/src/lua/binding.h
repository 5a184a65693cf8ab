// Turns a C++ lambda into a method of a script's match.
#pragma once

#include <memory>
#include <tuple>

#include "lua/script_host.h"

namespace pileup::game {

using SharedCallback = std::shared_ptr<const ScriptHost::Callback>;

inline void read(lua_State* lua, int index, SharedCallback& callback) {
  if (!lua_isfunction(lua, index)) wrong_type(lua, index, "a function");
  lua_pushvalue(lua, index);
  callback = std::make_shared<const ScriptHost::Callback>(ScriptHost::of(lua),
                                                          luaL_ref(lua, LUA_REGISTRYINDEX));
}

/// An argument that is read later, into a value that already has its defaults.
struct LuaArgument {
  lua_State* lua = nullptr;
  int index = 0;

  template <class T>
  T over(T defaults) const {
    read(lua, index, defaults);
    return defaults;
  }
};

inline void read(lua_State* lua, int index, LuaArgument& argument) { argument = {lua, index}; }

template <class Method, class Result, class Self, class... Arguments>
int call_method(lua_State* lua, Result (Method::*)(Self&, Arguments...) const) {
  ScriptHost& host = ScriptHost::of(lua);
  host.charge(lua_tonumber(lua, lua_upvalueindex(2)));
  int index = 1;
  try {
    if (!lua_istable(lua, 1)) throw InputError("call it with a colon, as match:name(...)");
    std::tuple<std::decay_t<Arguments>...> arguments{};
    std::apply([&](auto&... each) { (read(lua, ++index, each), ...); }, arguments);
    index = 1;
    const auto run = [&](auto&... each) -> Result {
      if constexpr (std::same_as<Self, ScriptHost>) {
        return Method{}(host, std::move(each)...);
      } else if constexpr (std::is_const_v<Self>) {
        return Method{}(host.match(), std::move(each)...);
      } else {
        return Method{}(host.mutable_match(), std::move(each)...);
      }
    };
    if constexpr (std::is_void_v<Result>) {
      std::apply(run, arguments);
      return 0;
    } else {
      push(lua, std::apply(run, arguments));
      return 1;
    }
  } catch (const std::exception& error) {
    const std::string argument = index == 1 ? "" : fmt::format("argument {}: ", index - 1);
    return luaL_error(lua, "%s: %s%s", lua_tostring(lua, lua_upvalueindex(1)), argument.c_str(),
                      error.what());
  }
}

/// Adds a method to the table on top of the stack. `Method` captures nothing, and first takes a
/// Match, const if it only looks, or else the ScriptHost. `work` is what a call is charged.
template <class Method>
void add_method(lua_State* lua, const char* name, int work, Method /*method*/) {
  lua_pushstring(lua, name);
  lua_pushinteger(lua, work);
  lua_pushcclosure(
      lua, [](lua_State* in) { return call_method(in, &Method::operator()); }, 2);
  lua_setfield(lua, -2, name);
}

}  // namespace pileup::game
