#include <algorithm>
#include <charconv>

#include "lua/structs.h"
#include "pileup/base/text.h"
#include "pileup/physics/detail/car_settings.h"

namespace pileup::game {
namespace {

/// The top bits of a handle, so that one is never taken for another or for a player.
enum HandleTag : lua_Integer { kCarTag = 1, kPropTag, kJointTag };
constexpr int kTagShift = 56, kGenerationShift = 24;

template <class Id>
void push_handle(lua_State* lua, HandleTag tag, Id id) {
  if (!id) return lua_pushnil(lua);
  lua_pushinteger(lua,
                  tag << kTagShift | lua_Integer{id.generation} << kGenerationShift | id.index);
}

/// Null unless the value is a handle with this tag.
template <class Id>
Id handle_at(lua_State* lua, int index, HandleTag tag) {
  const lua_Integer number = lua_isinteger(lua, index) ? lua_tointeger(lua, index) : 0;
  if (number >> kTagShift != tag) return {};
  return {static_cast<std::uint32_t>(number & ((1 << kGenerationShift) - 1)),
          static_cast<std::uint32_t>(number >> kGenerationShift)};
}

void spec_keys(const auto& io, MaybeConst<CarSpec> auto& spec) {
  io("name", spec.name);
  io("title", spec.title);
  io("model", spec.model);
  io("size", spec.size);
  for (const CarSetting& setting : car_settings())
    std::visit([&](auto member) { io(setting.key.data(), spec.*member); }, setting.member);
}

}  // namespace

void wrong_type(lua_State* lua, int index, std::string_view wanted) {
  const bool missing = lua_isnoneornil(lua, index);
  throw InputError(fmt::format("expected {}, not {}{}", wanted, missing ? "" : "a ",
                               missing ? "nil" : luaL_typename(lua, index)));
}

void push(lua_State* lua, bool value) { lua_pushboolean(lua, value); }
void push(lua_State* lua, std::string_view text) { lua_pushlstring(lua, text.data(), text.size()); }
void push(lua_State* lua, Vec3 vector) { push(lua, Position{} + vector); }
void push(lua_State* lua, Colour c) {
  push(lua, fmt::format("#{:02x}{:02x}{:02x}", c.r, c.g, c.b));
}
void push(lua_State* lua, JointId joint) { push_handle(lua, kJointTag, joint); }
void push(lua_State* lua, OptionalId id) { id.id == 0 ? lua_pushnil(lua) : push(lua, id.id); }

void push(lua_State* lua, BodyId body) {
  body.car ? push_handle(lua, kCarTag, body.car) : push_handle(lua, kPropTag, body.prop);
}

void push(lua_State* lua, Position position) {
  lua_createtable(lua, 0, 3);
  for (const auto& [key, value] :
       {std::pair{"x", position.x}, {"y", position.y}, {"z", position.z}}) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, key);
  }
  lua_rawgetp(lua, LUA_REGISTRYINDEX, &kVectorMetatable);
  lua_setmetatable(lua, -2);
  Interpreter::of(lua).charge(20);
}

std::span<const std::string_view> words_of(JointType /*any*/) {
  static const auto words = [] {
    std::vector<std::string_view> names;
    for (const JointTypeInfo& type : joint_types()) names.push_back(type.name);
    return names;
  }();
  return words;
}

void push(lua_State* lua, const CarSpec& spec) {
  push_table(lua, [&](const auto& io) { spec_keys(io, spec); });
}

void read(lua_State* lua, int index, CarSpec& spec) {
  read_table(lua, index, [&](const auto& io) { spec_keys(io, spec); });
}

void read(lua_State* lua, int index, bool& value) {
  if (!lua_isboolean(lua, index)) wrong_type(lua, index, "true or false");
  value = lua_toboolean(lua, index) != 0;
}

void read(lua_State* lua, int index, double& value) {
  if (lua_type(lua, index) != LUA_TNUMBER) wrong_type(lua, index, "a number");
  value = lua_tonumber(lua, index);
  if (!(std::abs(value) <= 1e15)) throw InputError("expected a number within 1e15 of 0");
}

void read(lua_State* lua, int index, float& value) {
  double wide = 0;
  read(lua, index, wide);
  value = static_cast<float>(wide);
}

std::int64_t read_integer(lua_State* lua, int index, std::int64_t least, std::int64_t most) {
  if (lua_type(lua, index) != LUA_TNUMBER) wrong_type(lua, index, "a whole number");
  int whole = 0;
  const lua_Integer value = lua_tointegerx(lua, index, &whole);
  if (whole && value >= least && value <= most) return value;
  if (handle_at<CarId>(lua, index, kCarTag))
    throw InputError("expected a whole number, not a car; match:owner(car) gives its player");
  throw InputError(fmt::format("expected a whole number from {} to {}", least, most));
}

void read(lua_State* lua, int index, std::string& text) {
  if (!lua_isstring(lua, index) && !lua_isboolean(lua, index)) wrong_type(lua, index, "a string");
  lua_pushvalue(lua, index);  // Lua turns a number into a string where it stands.
  std::size_t size = 0;
  const char* bytes = lua_tolstring(lua, -1, &size);
  text = bytes ? std::string(bytes, size) : lua_toboolean(lua, -1) ? "true" : "false";
  lua_pop(lua, 1);
  Interpreter::of(lua).charge(static_cast<double>(size) / 4);
}

std::size_t read_word(lua_State* lua, int index, std::span<const std::string_view> words) {
  std::string word, all;
  read(lua, index, word);
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  for (const std::string_view each : words)
    all += fmt::format("{}{}", all.empty() ? "" : ", ", each);
  throw InputError(fmt::format("\"{}\" is not one of {}", plain_text(word, kMaxLabelBytes), all));
}

void read(lua_State* lua, int index, Position& position) {
  if (!lua_istable(lua, index)) wrong_type(lua, index, "a vec(x, y, z)");
  lua_Integer place = 0;
  for (const auto& [key, value] :
       {std::pair{"x", &position.x}, {"y", &position.y}, {"z", &position.z}}) {
    lua_pushstring(lua, key);
    ++place;
    if (lua_rawget(lua, index) == LUA_TNIL) lua_pop(lua, 1), lua_rawgeti(lua, index, place);
    read(lua, -1, *value);
    lua_pop(lua, 1);
  }
  if (!in_world(position)) throw InputError("a vector's parts are within 1,000,000 of 0");
}

void read(lua_State* lua, int index, Vec3& vector) {
  Position tip;
  read(lua, index, tip);
  vector = tip - Position{};
}

void read(lua_State* lua, int index, Colour& colour) {
  std::string text;
  read(lua, index, text);
  std::uint32_t rgb = 0;
  if (text.size() != 7 || text[0] != '#' ||
      std::from_chars(text.data() + 1, text.data() + 7, rgb, 16).ptr != text.data() + 7) {
    throw InputError("expected a colour such as \"#ff8800\"");
  }
  const auto byte = [&](int shift) { return static_cast<std::uint8_t>(rgb >> shift); };
  colour = {byte(16), byte(8), byte(0)};
}

void read(lua_State* lua, int index, BodyId& body) {
  body.car = handle_at<CarId>(lua, index, kCarTag);
  body.prop = handle_at<PropId>(lua, index, kPropTag);
  if (!body) wrong_type(lua, index, "a car or prop, such as match:car(player)");
}

void read(lua_State* lua, int index, CarId& car) {
  car = handle_at<CarId>(lua, index, kCarTag);
  if (!car) wrong_type(lua, index, "a car, such as match:car(player)");
}

void read(lua_State* lua, int index, PropId& prop) {
  prop = handle_at<PropId>(lua, index, kPropTag);
  if (!prop) wrong_type(lua, index, "a prop");
}

void read(lua_State* lua, int index, JointId& joint) {
  joint = handle_at<JointId>(lua, index, kJointTag);
  if (!joint) wrong_type(lua, index, "a joint");
}

void refuse_other_keys(lua_State* lua, int index, std::span<const std::string> known) {
  // The least is named, since the order in which they come differs from run to run.
  std::optional<std::string> least;
  for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
    Interpreter::of(lua).charge(50);
    if (lua_type(lua, -2) != LUA_TSTRING) continue;
    const std::string key = plain_text({lua_tostring(lua, -2), lua_rawlen(lua, -2)}, 64);
    if (std::ranges::count(known, key) == 0 && (!least || key < *least)) least = key;
  }
  if (!least) throw InputError(fmt::format("expected keys such as {} = ...", known.front()));
  const std::string nearest = nearest_name(*least, known);
  throw InputError(fmt::format("unknown key \"{}\"{}", *least,
                               nearest.empty() ? "" : "; did you mean \"" + nearest + "\"?"));
}

}  // namespace pileup::game
