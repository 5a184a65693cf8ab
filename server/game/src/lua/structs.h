// Each struct's keys in Lua, and the conversions that follow from those lists.
#pragma once

#include "lua/values.h"

namespace pileup::game {

// clang-format off
#define KEY(member) io(#member, v.member)
#define KEYS_OF(Struct) void keys(auto&& io, MaybeConst<Struct> auto& v)
KEYS_OF(Quat) { KEY(x); KEY(y); KEY(z); KEY(w); }
KEYS_OF(Spawn) { KEY(position); KEY(heading); }
KEYS_OF(Filter) { KEY(self); KEY(target); }
KEYS_OF(Controls) { KEY(throttle); KEY(steer); KEY(brake); KEY(handbrake); }
KEYS_OF(ControlOverride) { KEY(throttle); KEY(steer); KEY(brake); KEY(handbrake); }
KEYS_OF(Input) { keys(io, v.controls); KEY(buttons); KEY(aim); }
KEYS_OF(CarMotion) { KEY(position); KEY(velocity); KEY(forward); KEY(up); }
KEYS_OF(CarDef) { KEY(name); keys(io, v.spawn); KEY(velocity); KEY(filter); }
KEYS_OF(Pose) { KEY(position); KEY(rotation); }
KEYS_OF(PropState) { keys(io, v.pose); KEY(velocity); KEY(spin); }
KEYS_OF(Shape) { KEY(type); KEY(size); KEY(radius); KEY(length); KEY(hull); KEY(position); KEY(rotation); }
KEYS_OF(PropDef) {
  KEY(name); KEY(shapes); KEY(motion); keys(io, v.pose); KEY(velocity); KEY(spin); KEY(mass);
  KEY(friction); KEY(restitution); KEY(damping); KEY(filter);
}
KEYS_OF(JointLimits) { KEY(lower); KEY(upper); }
KEYS_OF(JointMotor) { KEY(speed); KEY(max_force); }
KEYS_OF(JointSpring) { KEY(frequency); KEY(damping); KEY(target); }
KEYS_OF(JointDef) {
  KEY(name); KEY(type); KEY(anchor); KEY(axis); KEY(limits); KEY(swing); KEY(motor); KEY(spring);
  KEY(break_force); KEY(break_torque); KEY(collide); KEY(anchor_b); KEY(length);
}
KEYS_OF(Contact) { KEY(a); KEY(b); KEY(position); KEY(normal); KEY(speed); KEY(speed_a); KEY(impulse); }
KEYS_OF(RayHit) { KEY(body); KEY(distance); KEY(position); KEY(normal); }
KEYS_OF(Trigger) { KEY(name); io("position", v.pose.position); KEY(size); }
KEYS_OF(Checkpoint) { KEY(position); KEY(heading); KEY(width); }
KEYS_OF(PlayerInfo) {
  KEY(id); KEY(name); KEY(colour); KEY(car); KEY(role); KEY(autopilot); KEY(watching);
  io("team", OptionalId{v.team});
}
KEYS_OF(Standing) {
  KEY(player); KEY(place); KEY(laps); KEY(score); KEY(last_lap_s); KEY(best_lap_s); KEY(finish_s);
  KEY(finished); KEY(out); KEY(dnf); KEY(name);
}
KEYS_OF(Round) { KEY(mode); KEY(number); KEY(phase); KEY(phase_start_tick); KEY(phase_end_tick); KEY(laps); KEY(title); }
KEYS_OF(Rules) { KEY(cars); KEY(seats); KEY(laps); KEY(countdown_s); KEY(results_s); KEY(finish_s); KEY(round_s); KEY(grid); KEY(damage); }
KEYS_OF(RoundPlan) {
  KEY(title); KEY(level); KEY(mode); KEY(laps); KEY(seats); KEY(round_s); KEY(damage); KEY(idle_s);
  KEY(grid); KEY(contact); KEY(cars);
}
KEYS_OF(ScoreTable) { KEY(name); KEY(title); KEY(columns); KEY(rows); KEY(own_row); KEY(seconds); }
KEYS_OF(RoundPolicy) {
  KEY(resets); KEY(style); KEY(ghost_joiners); KEY(time_laps); KEY(laps); KEY(change_cars);
  KEY(fill_seats); KEY(live_ranks); KEY(hold_start); KEY(keep_rows);
}
KEYS_OF(CourseInfo) { KEY(checkpoints); KEY(closed); KEY(length); }
KEYS_OF(Lap) { KEY(seconds); KEY(ended_s); }
KEYS_OF(Team) { KEY(id); KEY(name); KEY(colour); KEY(score); KEY(place); }
KEYS_OF(Marker) { KEY(name); KEY(position); KEY(body); KEY(radius); KEY(colour); KEY(label); }
KEYS_OF(BoostDef) { KEY(name); KEY(acceleration); KEY(world_axes); KEY(buttons); KEY(seconds); KEY(delay_s); }
KEYS_OF(Cargo) { KEY(name); KEY(size); KEY(offset); KEY(round); KEY(colour); }
KEYS_OF(ScreenText) { KEY(slot); KEY(text); KEY(seconds); }
KEYS_OF(Field) { KEY(name); KEY(value); }
KEYS_OF(GameMessage) { KEY(name); KEY(data); }
#undef KEYS_OF
#undef KEY
// clang-format on

template <class T>
concept LuaStruct = requires(T& value) { keys([](const char*, auto&&) {}, value); };
template <class T>
concept LuaNumber = std::is_arithmetic_v<T> && !std::same_as<T, bool>;
template <class T>
concept LuaWord = std::is_enum_v<T>;

template <LuaStruct T>
void push(lua_State* lua, const T& value);
template <LuaStruct T>
void read(lua_State* lua, int index, T& value);

template <LuaNumber T>
void push(lua_State* lua, T value) {
  if constexpr (std::integral<T>) {
    lua_pushinteger(lua, static_cast<lua_Integer>(value));
  } else {
    lua_pushnumber(lua, value);
  }
}

template <LuaNumber T>
  requires std::integral<T>
void read(lua_State* lua, int index, T& value) {
  using Limits = std::numeric_limits<T>;
  value = static_cast<T>(read_integer(lua, index, Limits::min(), Limits::max()));
}

template <LuaWord T>
void push(lua_State* lua, T value) {
  push(lua, words_of(value)[static_cast<std::size_t>(value) % words_of(value).size()]);
}

template <LuaWord T>
void read(lua_State* lua, int index, T& value) {
  value = static_cast<T>(read_word(lua, index, words_of(value)));
}

template <class T>
void push(lua_State* lua, const std::optional<T>& value) {
  value ? push(lua, *value) : lua_pushnil(lua);
}

template <class T>
void read(lua_State* lua, int index, std::optional<T>& value) {
  if (!lua_isnoneornil(lua, index)) read(lua, index, value.emplace());
}

template <class T>
void push(lua_State* lua, std::span<const T> items) {
  Interpreter::of(lua).charge(static_cast<double>(items.size()));
  lua_createtable(lua, static_cast<int>(items.size()), 0);
  for (lua_Integer place = 0; const T& item : items) {
    push(lua, item);
    lua_rawseti(lua, -2, ++place);
  }
}

template <class T>
void push(lua_State* lua, const std::vector<T>& items) {
  push(lua, std::span(items));
}

template <class T>
void read(lua_State* lua, int index, std::vector<T>& items) {
  if (!lua_istable(lua, index)) wrong_type(lua, index, "a list");
  const lua_Unsigned size = lua_rawlen(lua, index);
  if (size > kMaxLuaListItems)
    throw InputError(fmt::format("a list has {} items at most", kMaxLuaListItems));
  Interpreter::of(lua).charge(20 * static_cast<double>(size));
  items.assign(size, {});
  for (lua_Integer place = 0; T & item : items) {
    lua_rawgeti(lua, index, ++place);
    read(lua, lua_gettop(lua), item);
    lua_pop(lua, 1);
  }
}

/// Pushes a table of what `visit` names.
void push_table(lua_State* lua, const auto& visit) {
  lua_createtable(lua, 0, 8);
  int count = 0;
  visit([&](const char* key, const auto& member) {
    push(lua, member);
    lua_setfield(lua, -2, key);
    ++count;
  });
  Interpreter::of(lua).charge(8 * count);
}

/// Reads from a table those of the members that `visit` names which it has.
void read_table(lua_State* lua, int index, const auto& visit) {
  if (!lua_istable(lua, index)) wrong_type(lua, index, "a table");
  int found = 0;
  visit([&](const char* key, auto& member) {
    Interpreter::of(lua).charge(8);
    lua_pushstring(lua, key);
    try {
      if (lua_rawget(lua, index) != LUA_TNIL) read(lua, lua_gettop(lua), member), ++found;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", key, error.what()));
    }
    lua_pop(lua, 1);
  });
  for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
    if (--found >= 0) continue;
    std::vector<std::string> known;
    visit([&](const char* key, auto& /*member*/) { known.emplace_back(key); });
    refuse_other_keys(lua, index, known);
  }
}

template <LuaStruct T>
void push(lua_State* lua, const T& value) {
  push_table(lua, [&](const auto& io) { keys(io, value); });
}

template <LuaStruct T>
void read(lua_State* lua, int index, T& value) {
  read_table(lua, index, [&](const auto& io) { keys(io, value); });
}

}  // namespace pileup::game
