#include "pileup/physics/level.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "pileup/physics/cars.h"
#include "pileup/physics/error.h"

namespace pileup {
namespace {

constexpr float kLargestLevelValue = 1e6F;
constexpr float kLongestLevelDelay = 86'400;

void level_needs(bool holds, const char* otherwise) {
  if (!holds) throw InputError(otherwise);
}

/// False for NaN.
bool is_between(double value, double least, double most) { return value >= least && value <= most; }

/// Checks the count, then each item, and puts the part's name before any message.
template <class Item, class Check>
void check_level_part(std::string_view part, const std::vector<Item>& items, std::size_t most,
                      Check check) {
  if (items.size() > most)
    throw InputError(fmt::format("{}: {} is over the limit of {}", part, items.size(), most));
  std::size_t index = 0;
  try {
    for (; index < items.size(); ++index) check(items[index]);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}[{}]: {}", part, index, error.what()));
  }
}

void check_level_name(const std::string& name) {
  level_needs(name.size() <= kMaxLevelNameBytes, "name: too long");
  level_needs(
      std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c == 127; }),
      "name: it has a control character");
}

void claim_level_name(const std::string& name, std::set<std::string_view>& taken) {
  check_level_name(name);
  level_needs(name.empty() || taken.insert(name).second, "name: another has the same");
}

void check_level_spot(Position position, float heading) {
  level_needs(in_world(position), "position: outside the world");
  level_needs(is_between(heading, -1e4, 1e4), "heading: not a usable angle");
}

void check_level_mesh(const Mesh& mesh, std::size_t textures) {
  const std::size_t count = mesh.vertices.size();
  level_needs(mesh.uvs.empty() || mesh.uvs.size() == count, "uvs: not one for each vertex");
  level_needs(mesh.colours.empty() || mesh.colours.size() == count,
              "colours: not one for each vertex");
  check_level_part("vertices", mesh.vertices, kMaxVertices,
                   [](Position vertex) { level_needs(in_world(vertex), "outside the world"); });
  check_level_part("uvs", mesh.uvs, kMaxVertices, [](std::array<float, 2> uv) {
    level_needs(std::isfinite(uv[0]) && std::isfinite(uv[1]), "not finite");
  });
  check_level_part("triangles", mesh.triangles, kMaxTriangles, [&](const Triangle& triangle) {
    for (const std::uint32_t vertex : triangle.vertices)
      level_needs(vertex < count, "no such vertex");
    level_needs(triangle.material < mesh.materials.size(), "no such material");
  });
  check_level_part("materials", mesh.materials, kMaxMaterials, [&](const Material& material) {
    check_level_name(material.name);
    level_needs(is_between(material.grip, 0, 4), "grip: not from 0 to 4");
    level_needs(material.surface <= Surface::kConcrete, "surface: unknown");
    level_needs(is_between(material.texture, -1, static_cast<double>(textures) - 1),
                "texture: no such texture");
  });
}

void check_level_textures(const std::vector<Texture>& textures) {
  std::size_t bytes = 0;
  check_level_part("textures", textures, kMaxTextures, [&](const Texture& texture) {
    level_needs(is_between(texture.width, 1, kMaxTextureSide) &&
                    is_between(texture.height, 1, kMaxTextureSide),
                "empty, or too large");
    level_needs(texture.rgba.size() == std::size_t{4} * texture.width * texture.height,
                "not four bytes for each pixel");
    bytes += texture.rgba.size();
    level_needs(bytes <= kMaxTextureBytes, "too many bytes in all the textures together");
  });
}

void check_level_models(const Level& level) {
  std::set<std::string_view> names;
  std::size_t triangles = 0;
  check_level_part("models", level.models, kMaxModels, [&](const Model& model) {
    const Mesh& mesh = model.mesh;
    claim_level_name(model.name, names);
    check_level_mesh(mesh, level.textures.size());
    level_needs(is_between(static_cast<double>(mesh.triangles.size()), 1, kMaxModelTriangles) &&
                    mesh.vertices.size() <= 3 * kMaxModelTriangles,
                "triangles: none, or too many");
    level_needs((triangles += mesh.triangles.size()) <= kMaxAllModelTriangles,
                "too many triangles in all the models together");
    level_needs(model.roles.size() == mesh.materials.size(), "roles: not one for each material");
    check_level_part("roles", model.roles, kMaxModelMaterials, [](const ModelRole& role) {
      level_needs(role.finish <= Finish::kTailLamp && role.part <= CarPart::kRightDoor, "unknown");
    });
    check_level_part("distant", model.distant, mesh.triangles.size(),
                     [&](const Triangle& triangle) {
                       level_needs(std::ranges::max(triangle.vertices) < mesh.vertices.size() &&
                                       triangle.material < mesh.materials.size(),
                                   "no such vertex or material");
                     });
  });
}

void check_level_course(const Level& level) {
  const Route& route = level.route;
  level_needs(route.points.empty() || route.points.size() >= (route.closed ? 3U : 2U),
              "route: too few points");
  check_level_part("route", route.points, kMaxRoutePoints, [](const RoutePoint& point) {
    check_level_spot(point.position, 0);
    level_needs(is_between(point.left, 0, 1000) && is_between(point.right, 0, 1000),
                "width: not from 0 to 1000 m");
  });
  check_level_part("checkpoints", level.checkpoints, kMaxCheckpoints, [](const Checkpoint& gate) {
    check_level_spot(gate.position, gate.heading);
    level_needs(gate.width > 0 && gate.width <= kLargestLevelValue, "width: not a usable size");
  });
  check_level_part("spawns", level.spawns, kMaxSpawns,
                   [](const Spawn& spawn) { check_level_spot(spawn.position, spawn.heading); });
}

void check_scripted_car(const ScriptedCar& car, std::size_t specs) {
  level_needs(car.spec < specs, "spec: no such spec");
  check_level_spot(car.spawn.position, car.spawn.heading);
  level_needs(length(car.velocity) <= kMaxCarSpeed, "velocity: too fast, or not finite");
  double before = 0;
  check_level_part("script", car.script, kMaxScriptSteps, [&](const ScriptStep& step) {
    level_needs(is_between(step.at, before, 1e9), "at: before the step above, or not finite");
    before = step.at;
    level_needs(is_between(step.throttle.value_or(0), -1, 1), "throttle: not from -1 to 1");
    level_needs(is_between(step.steer.value_or(0), -1, 1), "steer: not from -1 to 1");
    level_needs(is_between(step.brake.value_or(0), 0, 1), "brake: not from 0 to 1");
    level_needs(is_finite(step.fire.value_or(Vec3{})), "fire: not finite");
  });
}

void check_level_trigger(const Trigger& trigger,
                         const std::map<std::string_view, bool>& motorised) {
  check_level_spot(trigger.pose.position, 0);
  level_needs(is_between(dot(trigger.pose.rotation, trigger.pose.rotation), 0.99, 1.01),
              "rotation: not of unit length");
  for (const float side : {trigger.size.x, trigger.size.y, trigger.size.z})
    level_needs(is_between(side, kMinShapeSize, kMaxShapeSize), "size: not a usable size");
  level_needs(trigger.joint.empty() || motorised.contains(trigger.joint), "joint: no such joint");
  level_needs(std::isfinite(trigger.range.lower) && std::isfinite(trigger.range.upper) &&
                  trigger.range.lower <= trigger.range.upper,
              "range: reversed, or not finite");
  level_needs(is_between(trigger.off_delay_s, 0, kLongestLevelDelay), "off_delay: over a day");
  const auto check_action = [&](const MotorAction& action) {
    const auto joint = motorised.find(action.joint);
    level_needs(joint != motorised.end() && joint->second, "joint: no such hinge or slider");
    level_needs(std::abs(action.speed) <= kMaxPropSpin, "speed: too fast, or not finite");
  };
  check_level_part("on", trigger.on, kMaxMotorActions, check_action);
  check_level_part("off", trigger.off, kMaxMotorActions, check_action);
}

void check_level_bodies(const Level& level) {
  std::set<std::string_view> specs, bodies, joints, triggers;
  level_needs(!level.specs.empty(), "specs: there is no default car");
  check_level_part("specs", level.specs, kMaxCarSpecs, [&](const CarSpec& spec) {
    claim_level_name(spec.name, specs);
    validate(spec);
  });
  check_level_part("props", level.props, kMaxLevelProps, [&](const LevelProp& prop) {
    claim_level_name(prop.def.name, bodies);
    validate(prop.def);
  });
  check_level_part("cars", level.cars, kMaxScriptedCars, [&](const ScriptedCar& car) {
    claim_level_name(car.name, bodies);
    check_scripted_car(car, level.specs.size());
  });
  std::map<std::string_view, bool> motorised;  // Whether each joint can take a motor.
  check_level_part("joints", level.joints, kMaxLevelJoints, [&](const LevelJoint& joint) {
    claim_level_name(joint.def.name, joints);
    validate(joint.def);
    level_needs(joint.a.empty() || bodies.contains(joint.a), "a: no such prop or car");
    level_needs(joint.b.empty() || bodies.contains(joint.b), "b: no such prop or car");
    level_needs(joint.a != joint.b, "b: the same body as a");
    if (joint.def.name.empty()) return;
    motorised[joint.def.name] = joint_types()[static_cast<std::size_t>(joint.def.type)].drives;
  });
  check_level_part("triggers", level.triggers, kMaxTriggers, [&](const Trigger& trigger) {
    claim_level_name(trigger.name, triggers);
    check_level_trigger(trigger, motorised);
  });
}

}  // namespace

const Model* find_model(const Level& level, std::string_view name) {
  const auto found = std::ranges::find(level.models, name, &Model::name);
  return name.empty() || found == level.models.end() ? nullptr : &*found;
}

void validate(const Level& level) {
  check_level_name(level.name);
  check_level_name(level.mode);
  level_needs(is_between(level.restore_after_s, 0, kLongestLevelDelay),
              "restore_after: not from 0 to a day");
  check_level_textures(level.textures);
  check_level_mesh(level.mesh, level.textures.size());
  check_level_models(level);
  check_level_course(level);
  check_level_bodies(level);
}

}  // namespace pileup
