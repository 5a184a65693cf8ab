// What C++ modes do through Match::level() and Match::world(), as methods of a script's match.
#include <algorithm>

#include "lua/binding.h"
#include "pileup/base/text.h"

namespace pileup::game {
namespace {

/// Of each sort at once. Their cost to the physics is not counted as work, so this bounds it.
constexpr std::size_t kMaxScriptBodies = 256;
constexpr std::size_t kMaxScriptShapes = 16;

void require_room(std::size_t added, const char* what) {
  if (added >= kMaxScriptBodies)
    throw InputError(fmt::format("a script adds {} {} at most", kMaxScriptBodies, what));
}

std::uint32_t spec_named(const Match& match, std::string_view name) {
  if (const auto found = find_spec(match.world().cars().specs(), name)) return *found;
  throw InputError(fmt::format("there is no spec \"{}\"", plain_text(name, kMaxLabelBytes)));
}

CarMotion motion_of(const Match& match, BodyId body) {
  if (body.car) return match.world().cars().motion(body.car);
  const PropState state = match.world().props().state(body.prop);
  return {state.pose.position, state.velocity, rotate(state.pose.rotation, {0, 0, 1}),
          rotate(state.pose.rotation, {0, 1, 0})};
}

void bind_level(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("level_name", 10, [](const Match& m) { return m.level().name; });
  add("spawns", 10, [](const Match& m) {
    const std::span<const Spawn> spawns = m.level().spawns;
    return spawns.first(std::min(spawns.size(), kMaxLuaListItems));
  });
  add("checkpoints", 10, [](const Match& m) { return std::span(m.level().checkpoints); });
  add("find_trigger", 500, [](const Match& m, std::string name) {
    const auto found = std::ranges::find(m.level().triggers, name, &Trigger::name);
    return found == m.level().triggers.end() ? std::nullopt : std::optional(*found);
  });
  add("off_the_world", 10, [](const Match& m, Position at) { return m.off_the_world(at); });
  add("cast_ray", 300, [](const Match& m, Position from, Vec3 direction, float max_distance) {
    return m.world().cast_ray(from, direction, max_distance);
  });
}

void bind_bodies(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("exists", 10, [](const Match& m, std::optional<BodyId> it) {
    return it && (m.world().cars().contains(it->car) || m.world().props().contains(it->prop));
  });
  add("is_car", 10, [](const Match& /*m*/, std::optional<BodyId> it) { return it && it->car; });
  add("position", 10, [](const Match& m, BodyId body) { return motion_of(m, body).position; });
  add("motion", 10, [](const Match& m, BodyId body) { return motion_of(m, body); });
  add("apply_impulse", 30, [](Match& m, BodyId body, Vec3 impulse) {
    if (body.car) return m.world().cars().apply_impulse(body.car, impulse);
    m.world().props().apply_impulse(body.prop, impulse);
  });
  add("set_filter", 100, [](Match& m, BodyId body, Filter filter) {
    if (body.car) return m.world().cars().set_filter(body.car, filter);
    m.world().props().set_filter(body.prop, filter);
  });

  add("add_prop", 2000, [](ScriptHost& h, PropDef def, std::optional<Colour> colour) {
    require_room(h.props_added, "props");
    if (def.shapes.size() > kMaxScriptShapes)
      throw InputError(fmt::format("shapes: there can be {} at most", kMaxScriptShapes));
    const BodyId prop = h.mutable_match().add_prop(def, colour.value_or(Colour{}));
    return ++h.props_added, prop;
  });
  add("remove_prop", 500, [](ScriptHost& h, PropId prop) {
    h.count_churn();
    h.mutable_match().remove_prop(prop);
    h.props_added -= h.props_added > 0 ? 1 : 0;
  });
  add("find_prop", 100,
      [](const Match& m, std::string name) { return BodyId(m.world().props().find(name)); });
  add("place_prop", 200,
      [](Match& m, PropId prop, PropState state) { m.world().props().set_state(prop, state); });
}

void bind_cars(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("add_car", 2000, [](ScriptHost& h, CarDef def, std::optional<std::string> spec) {
    require_room(h.cars_added, "cars");
    if (spec) def.spec = spec_named(h.match(), *spec);
    const BodyId car = h.mutable_match().add_car(def);
    return ++h.cars_added, car;
  });
  add("remove_car", 500, [](ScriptHost& h, CarId car) {
    h.count_churn();
    h.mutable_match().remove_car(car);
    h.cars_added -= h.cars_added > 0 ? 1 : 0;
  });
  add("find_car", 100,
      [](const Match& m, std::string name) { return BodyId(m.world().cars().find(name)); });
  add("cars_near", 200, [](const Match& m, Position centre, float radius) {
    if (!(radius >= 0 && radius <= kMaxZoneRadius)) throw InputError("the radius is 0 to 10,000 m");
    std::vector<CarId> cars;
    m.world().cars().near(centre, radius, cars);
    return std::vector<BodyId>(cars.begin(), cars.end());
  });
  add("set_controls", 20,
      [](Match& m, CarId car, Controls controls) { m.world().cars().set_controls(car, controls); });
  add("damage", 10, [](const Match& m, CarId car) { return m.world().cars().damage(car); });
  add("set_damage", 300,
      [](Match& m, CarId car, float damage) { m.world().cars().set_damage(car, damage); });
  add("repair", 300, [](Match& m, CarId car) { m.world().cars().repair(car); });

  add("spec", 100, [](const Match& m, std::string name) {
    return m.world().cars().specs()[spec_named(m, name)];
  });
  add("car_spec", 20, [](const Match& m, CarId car) {
    return m.world().cars().specs()[m.world().cars().spec_index(car)];
  });
  add("set_car_spec", 5000, [](Match& m, CarId car, LuaArgument spec) {
    const Cars& cars = m.world().cars();
    const bool named = lua_type(spec.lua, spec.index) == LUA_TSTRING;
    m.set_car_spec(car, named ? cars.specs()[spec_named(m, spec.over(std::string()))]
                              : spec.over(cars.specs()[cars.spec_index(car)]));
  });
  add("set_spec", 5000, [](Match& m, std::string name, LuaArgument changes) {
    const std::uint32_t index = spec_named(m, name);
    CarSpec spec = changes.over(m.world().cars().specs()[index]);
    spec.name = m.world().cars().specs()[index].name;
    m.world().cars().set_spec(index, spec);
  });
  add("add_spec", 5000, [](Match& m, LuaArgument spec) {
    const CarSpec added = spec.over(CarSpec{});
    if (std::ranges::count(m.world().cars().specs(), added.name, &CarSpec::name) > 0)
      throw InputError("name: a spec has that name already");
    m.world().cars().add_spec(added);
  });
}

void bind_joints(lua_State* lua) {
  const auto add = [lua](const char* name, int work, auto f) { add_method(lua, name, work, f); };
  add("add_joint", 2000, [](ScriptHost& h, JointDef def, std::optional<BodyId> a, BodyId b) {
    require_room(h.joints_added, "joints");
    const JointId joint = h.mutable_match().world().joints().add(def, a.value_or(BodyId{}), b);
    return ++h.joints_added, joint;
  });
  add("find_joint", 100,
      [](const Match& m, std::string name) { return m.world().joints().find(name); });
  add("cut_joint", 200, [](Match& m, JointId joint) { m.world().joints().cut(joint); });
  add("restore_joint", 200, [](Match& m, JointId joint) { m.world().joints().restore(joint); });
  add("set_motor", 200, [](Match& m, JointId joint, std::optional<JointMotor> motor) {
    m.world().joints().set_motor(joint, motor);
  });
}

}  // namespace

void bind_world(lua_State* lua) {
  for (const auto bind : {bind_level, bind_bodies, bind_cars, bind_joints}) bind(lua);
}

}  // namespace pileup::game
