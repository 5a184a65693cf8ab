// Pileup's values as Lua's. A struct is a table, an enumerator or a colour a string, a handle an
// integer, and nothing at all nil. Reading throws InputError, and never runs a script's code.
#pragma once

#include <fmt/core.h>

#include <concepts>

#include "lua/interpreter.h"
#include "pileup/physics/error.h"

namespace pileup::game {

/// Its address is the metatable's key in the registry.
inline constexpr char kVectorMetatable = 0;
inline constexpr std::size_t kMaxLuaListItems = 256;

template <class Value, class T>
concept MaybeConst = std::same_as<std::remove_const_t<Value>, T>;

/// A player or team, with nil for 0.
struct OptionalId {
  std::uint32_t id = 0;
};

[[noreturn]] void wrong_type(lua_State* lua, int index, std::string_view wanted);

void push(lua_State* lua, bool value);
void push(lua_State* lua, std::string_view text);
void push(lua_State* lua, Position position);
void push(lua_State* lua, Vec3 vector);
void push(lua_State* lua, Colour colour);
void push(lua_State* lua, BodyId body);
void push(lua_State* lua, JointId joint);
void push(lua_State* lua, OptionalId id);
void push(lua_State* lua, const CarSpec& spec);
inline void push(lua_State* lua, const std::string& text) { push(lua, std::string_view(text)); }

void read(lua_State* lua, int index, bool& value);
void read(lua_State* lua, int index, double& value);
void read(lua_State* lua, int index, float& value);
/// A number or a boolean will do too.
void read(lua_State* lua, int index, std::string& text);
void read(lua_State* lua, int index, Position& position);
void read(lua_State* lua, int index, Vec3& vector);
void read(lua_State* lua, int index, Colour& colour);
void read(lua_State* lua, int index, BodyId& body);
void read(lua_State* lua, int index, CarId& car);
void read(lua_State* lua, int index, PropId& prop);
void read(lua_State* lua, int index, JointId& joint);
/// Changes only what the table sets, as for every struct.
void read(lua_State* lua, int index, CarSpec& spec);
std::int64_t read_integer(lua_State* lua, int index, std::int64_t least, std::int64_t most);
std::size_t read_word(lua_State* lua, int index, std::span<const std::string_view> words);
/// Throws for a key of the table that is not among `known`.
void refuse_other_keys(lua_State* lua, int index, std::span<const std::string> known);

#define PILEUP_LUA_WORDS(Enum, ...)                          \
  inline std::span<const std::string_view> words_of(Enum) {  \
    static constexpr std::string_view kWords[]{__VA_ARGS__}; \
    return kWords;                                           \
  }
PILEUP_LUA_WORDS(Phase, "waiting", "countdown", "running", "results")
PILEUP_LUA_WORDS(Role, "player", "moderator", "admin")
PILEUP_LUA_WORDS(ResetRule, "free", "earned", "none")
PILEUP_LUA_WORDS(DrivingStyle, "race", "ram", "idle")
PILEUP_LUA_WORDS(ShapeType, "box", "sphere", "capsule", "hull")
PILEUP_LUA_WORDS(Motion, "moving", "fixed", "kinematic")
PILEUP_LUA_WORDS(Drive, "all", "front", "rear")
#undef PILEUP_LUA_WORDS
std::span<const std::string_view> words_of(JointType /*any*/);

}  // namespace pileup::game
