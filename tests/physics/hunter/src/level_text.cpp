#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "pileup/hunter/hunter.h"

namespace pileup::hunter {
namespace {

template <class Vector>
std::string toml_of(const Vector& v) {
  return fmt::format("[{}, {}, {}]", v.x, v.y, v.z);
}

template <class Items, class Text>
std::string list_of(const Items& items, const Text& text) {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.push_back(text(item));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string rotation_text(Quat q) { return fmt::format("[{}, {}, {}, {}]", q.x, q.y, q.z, q.w); }

std::string shape_text(const Shape& shape) {
  const std::string kind = shape.type == ShapeType::kBox ? "box = " + toml_of(shape.size)
                           : shape.type == ShapeType::kSphere
                               ? fmt::format("sphere = {}", shape.radius)
                           : shape.type == ShapeType::kCapsule
                               ? fmt::format("capsule = [{}, {}]", shape.radius, shape.length)
                               : "hull = " + list_of(shape.hull, toml_of<Vec3>);
  return fmt::format("{{ {}, position = {} }}", kind, toml_of(shape.position));
}

std::string prop_text(const PropDef& def) {
  std::string text =
      fmt::format("\n[[prop]]\nname = \"{}\"\nshapes = {}\nposition = {}\nrotation = {}\n",
                  def.name, list_of(def.shapes, shape_text), toml_of(def.pose.position),
                  rotation_text(def.pose.rotation));
  if (def.motion == Motion::kFixed) return text + "fixed = true\n";
  text += fmt::format("velocity = {}\nspin = {}\n", toml_of(def.velocity), toml_of(def.spin));
  if (def.motion == Motion::kKinematic) return text + "kinematic = true\n";
  return text + fmt::format("mass = {}\nfriction = {}\nrestitution = {}\ndamping = {}\n", def.mass,
                            def.friction, def.restitution, def.damping);
}

std::string joint_text(const LevelJoint& joint) {
  const JointDef& def = joint.def;
  std::string text = fmt::format(
      "\n[[joint]]\ntype = \"{}\"\na = \"{}\"\nb = \"{}\"\nanchor = {}\naxis = {}\ncollide = {}\n",
      joint_types()[static_cast<std::size_t>(def.type)].name, joint.a, joint.b, toml_of(def.anchor),
      toml_of(def.axis), def.collide);
  if (def.anchor_b) text += fmt::format("anchor_b = {}\n", toml_of(*def.anchor_b));
  if (def.limits) text += fmt::format("limits = [{}, {}]\n", def.limits->lower, def.limits->upper);
  if (def.swing) text += fmt::format("swing = {}\n", *def.swing);
  if (def.motor)
    text += fmt::format("motor = {{ speed = {}, max_force = {} }}\n", def.motor->speed,
                        def.motor->max_force);
  if (def.spring)
    text += fmt::format("spring = {{ frequency = {}, damping = {} }}\n", def.spring->frequency,
                        def.spring->damping);
  if (def.break_force) text += fmt::format("break_force = {}\n", *def.break_force);
  return text;
}

std::string car_text(const ScriptedCar& car, const CarSpec& spec) {
  const auto step_text = [](const ScriptStep& step) {
    return fmt::format("{{ at = {}, throttle = {}, steer = {}, brake = {}, handbrake = {} }}",
                       step.at, *step.throttle, *step.steer, *step.brake, *step.handbrake);
  };
  return fmt::format(
      "\n[[car]]\nname = \"{}\"\nspec = \"{}\"\nposition = {}\nheading = {}\nvelocity = "
      "{}\ncontrols = {}\n",
      car.name, spec.name, toml_of(car.spawn.position), car.spawn.heading, toml_of(car.velocity),
      list_of(car.script, step_text));
}

}  // namespace

std::string level_text(const Level& level) {
  std::string text = "format = 1\n";
  // The hunter's own specs are the built-in ones with no stabiliser.
  std::set<std::uint32_t> own_specs;
  for (const ScriptedCar& car : level.cars) {
    const std::size_t built_in = built_in_specs().size();
    if (car.spec >= built_in && own_specs.insert(car.spec).second)
      text += fmt::format("\n[spec.{}]\nbase = \"{}\"\nstabiliser = false\n",
                          level.specs[car.spec].name, level.specs[car.spec - built_in].name);
  }
  for (const ScriptedCar& car : level.cars) text += car_text(car, level.specs[car.spec]);
  for (const LevelProp& prop : level.props) text += prop_text(prop.def);
  for (const LevelJoint& joint : level.joints) text += joint_text(joint);
  const auto face_text = [](const Triangle& triangle) {
    return fmt::format("{}", triangle.vertices);
  };
  return text + fmt::format("\n[[ground]]\nvertices = {}\nfaces = {}\n",
                            list_of(level.mesh.vertices, toml_of<Position>),
                            list_of(level.mesh.triangles, face_text));
}

}  // namespace pileup::hunter
