#include <algorithm>

#include "level_file/tables.h"
#include "pileup/physics/cars.h"

namespace pileup::import {
namespace {

constexpr Colour kFixedPropColour{150, 152, 158}, kMovingPropColour{214, 158, 84};

Shape read_shape(const TomlField& field) {
  Shape shape;
  if (field.key() == "box") {
    shape.size = field.vec3();
  } else if (field.key() == "sphere") {
    shape.type = ShapeType::kSphere;
    shape.radius = field.real();
  } else if (field.key() == "capsule") {
    const std::vector<TomlField> sizes = field.list(2, "[radius, length]");
    shape.type = ShapeType::kCapsule;
    shape.radius = sizes[0].real();
    shape.length = sizes[1].real();
  } else {
    shape.type = ShapeType::kHull;
    for (const TomlField& point : field.list()) shape.hull.push_back(point.vec3());
  }
  return shape;
}

std::vector<Shape> read_shapes(const TomlField& field) {
  if (field.key() != "shapes") return {read_shape(field)};
  std::vector<Shape> shapes;
  field.for_each([&](const TomlField& part) {
    part.only({"box", "sphere", "capsule", "hull", "position", "rotation", "heading"});
    check_room(part, shapes.size(), kMaxShapes);
    const Pose pose = part.pose();
    shapes.push_back(read_shape(part.one_of({"box", "sphere", "capsule", "hull"})));
    shapes.back().position = pose.position - Position{};
    shapes.back().rotation = pose.rotation;
  });
  return shapes;
}

/// Gives the prop the shapes and the look of its mesh file.
void read_prop_mesh(const TomlField& table, LevelProp& prop, Draft& draft) {
  const ModelSettings settings = read_model_settings(table, "mesh", draft);
  table.need("mesh").blame([&] {
    if (prop.def.motion == Motion::kFixed && prop.def.filter == Filter{}) {
      // As ground it collides triangle by triangle. What is left is for joints and names.
      Mesh mesh = read_model_file(settings, draft).mesh;
      for (Material& material : mesh.materials)
        material.grip =
            std::min(material.grip * std::sqrt(prop.def.friction / PropDef{}.friction), 4.0F);
      draft.add_ground(std::move(mesh), transform_of(prop.def.pose), settings.path.string());
      prop.def.shapes = {{.type = ShapeType::kSphere, .radius = kMinShapeSize}};
      prop.def.filter = {0, 0};
      return;
    }
    LevelProp& known =
        draft.prop_meshes[{settings.path, settings.scale.value_or(1), settings.z_up}];
    if (known.model.empty()) {
      const MeshFile file = read_model_file(settings, draft);
      known.def.shapes = hulls_of(file);
      known.model = add_model(file.mesh, {}, settings, draft);
    }
    prop.def.shapes = known.def.shapes;
    prop.model = known.model;
  });
}

Motion read_motion(const TomlField& table) {
  bool fixed = false, kinematic = false;
  table.read("fixed", fixed);
  table.read("kinematic", kinematic);
  if (fixed && kinematic) table.need("kinematic").fail("cannot go with fixed; keep one of them");
  return fixed ? Motion::kFixed : kinematic ? Motion::kKinematic : Motion::kMoving;
}

ScriptStep read_script_step(const TomlField& table, const Site& site) {
  table.only({"at", "throttle", "steer", "brake", "handbrake", "fire", "pull"});
  ScriptStep step;
  if (const auto field = table.find("at")) step.at = field->number(0, 1e7);
  if (const auto field = table.find("throttle")) step.throttle = field->real(-1, 1);
  if (const auto field = table.find("steer")) step.steer = field->real(-1, 1);
  if (const auto field = table.find("brake")) step.brake = field->real(0, 1);
  if (const auto field = table.find("handbrake")) step.handbrake = field->flag();
  if (const auto field = table.find("pull")) step.pull = field->flag();
  if (const auto field = table.find("fire")) {
    step.fire = rotate(site.pose.rotation, field->vec3());
    if (length(normalised(*step.fire, {})) < 0.5F) field->fail("it has no direction");
  }
  return step;
}

JointLimits read_range(const TomlField& field) {
  const std::vector<TomlField> ends = field.list(2, "[lower, upper]");
  const JointLimits range{ends[0].real(), ends[1].real()};
  if (range.lower > range.upper) {
    field.fail(fmt::format("reversed: the lower, {:g}, is above the upper, {:g}", range.lower,
                           range.upper));
  }
  return range;
}

void read_joint_forces(const TomlField& table, JointDef& def) {
  if (const auto field = table.find("motor")) {
    def.motor =
        JointMotor{.max_force = field->only({"speed", "max_force"}).need("max_force").real()};
    field->read("speed", def.motor->speed);
  }
  if (const auto field = table.find("spring")) {
    def.spring = JointSpring{};
    field->only({"frequency", "damping", "target"}).read("frequency", def.spring->frequency);
    field->read("damping", def.spring->damping);
    field->read("target", def.spring->target);
  }
  if (const auto field = table.find("break_force")) def.break_force = field->real();
  if (const auto field = table.find("break_torque")) def.break_torque = field->real();
}

}  // namespace

void BodyReader::read_prop(const TomlField& table, const Site& site) {
  table.only({"name",     "box",      "sphere",   "capsule",     "hull",      "shapes",
              "position", "rotation", "heading",  "fixed",       "kinematic", "velocity",
              "spin",     "mass",     "friction", "restitution", "damping",   "filter",
              "colour",   "mesh",     "scale",    "up"});
  check_room(table, draft_.level.props.size(), kMaxLevelProps);
  const TomlField shape = table.one_of({"box", "sphere", "capsule", "hull", "shapes", "mesh"});
  const bool meshed = shape.key() == "mesh";
  for (const std::string_view key : {"scale", "up"}) {
    if (table.find(key) && !meshed) table.need(key).fail("applies only to a mesh");
  }
  LevelProp prop{{.name = site.name(table),
                  .shapes = meshed ? std::vector{Shape{}} : read_shapes(shape),
                  .motion = read_motion(table),
                  .pose = site.place(table, table.pose())}};
  PropDef& def = prop.def;
  table.read("velocity", def.velocity);
  table.read("spin", def.spin);
  def.velocity = rotate(site.pose.rotation, def.velocity);
  def.spin = rotate(site.pose.rotation, def.spin);
  table.read("mass", def.mass);
  table.read("friction", def.friction);
  table.read("restitution", def.restitution);
  table.read("damping", def.damping);
  table.read("filter", def.filter);
  table.check([&] { validate(def); });
  if (meshed) {
    read_prop_mesh(table, prop, draft_);
    shape.blame([&] { validate(def); });
  }

  prop.colour = def.motion == Motion::kFixed ? kFixedPropColour : kMovingPropColour;
  if (const auto field = table.find("colour")) prop.colour = field->colour();
  declare(bodies_, table, def.name, {.position = def.pose.position});
  draft_.level.props.push_back(std::move(prop));
  draft_.prop_lines.push_back(table.where());
}

void BodyReader::read_car(const TomlField& table, const Site& site) {
  table.only({"name", "spec", "position", "heading", "velocity", "filter", "controls"});
  check_room(table, draft_.level.cars.size(), kMaxScriptedCars);
  ScriptedCar car{.name = site.name(table), .spawn = site.spawn(table)};
  if (const auto field = table.find("spec")) car.spec = choose_spec(*field, draft_.level);
  if (const auto field = table.find("velocity")) {
    car.velocity = rotate(site.pose.rotation, field->vec3());
    if (!(length(car.velocity) <= kMaxCarSpeed))
      field->fail(fmt::format("over the limit of {:g} m/s", kMaxCarSpeed));
  }
  table.read("filter", car.filter);
  if (const auto field = table.find("controls")) {
    field->for_each([&](const TomlField& step) {
      check_room(step, car.script.size(), kMaxScriptSteps);
      car.script.push_back(read_script_step(step, site));
    });
  }
  std::stable_sort(car.script.begin(), car.script.end(),
                   [](const ScriptStep& a, const ScriptStep& b) { return a.at < b.at; });
  declare(bodies_, table, car.name, {.position = car.spawn.position});
  draft_.level.cars.push_back(std::move(car));
  draft_.car_lines.push_back(table.where());
}

void BodyReader::read_joint(const TomlField& table, const Site& site) {
  table.only({"name", "type", "a", "b", "anchor", "axis", "limits", "swing", "motor", "spring",
              "break_force", "break_torque", "collide", "anchor_b", "length"});
  check_room(table, draft_.level.joints.size(), kMaxLevelJoints);
  JointDef def{.name = site.name(table)};
  Keys types;
  for (const JointTypeInfo& type : joint_types()) types.emplace_back(type.name);
  def.type = static_cast<JointType>(table.need("type").choice(types));
  const std::optional<TomlField> anchor = table.find("anchor");
  if (anchor) def.anchor = site.place(*anchor, anchor->position());
  if (const auto field = table.find("anchor_b"))
    def.anchor_b = site.place(*field, field->position());
  if (const auto field = table.find("length")) def.length = field->real();
  if (def.anchor_b && !anchor) table.need("anchor_b").fail("needs anchor too, for the end on a");
  table.read("axis", def.axis);
  def.axis = rotate(site.pose.rotation, def.axis);
  if (const auto field = table.find("limits")) def.limits = read_range(*field);
  if (const auto field = table.find("swing")) def.swing = field->real();
  read_joint_forces(table, def);
  def.collide = joint_types()[static_cast<std::size_t>(def.type)].two_anchors;
  table.read("collide", def.collide);
  table.check([&] { validate(def); });

  if (table.need("b").text().empty()) table.need("b").fail("needs the name of a prop or car");
  declare(joints_, table, def.name, {.index = draft_.level.joints.size()});
  joint_links_.push_back(
      {reference(table.find("a"), site), reference(table.find("b"), site), anchor.has_value()});
  draft_.level.joints.push_back({std::move(def)});
}

void BodyReader::read_trigger(const TomlField& table, const Site& site) {
  table.only({"name", "box", "position", "rotation", "heading", "joint", "range", "on", "off",
              "off_delay"});
  check_room(table, draft_.level.triggers.size(), kMaxTriggers);
  Trigger trigger{.name = site.name(table), .pose = site.place(table, table.pose())};
  TriggerLinks links{.joint = reference(table.find("joint"), site)};
  if (const TomlField kind = table.one_of({"box", "joint"}); kind.key() == "box") {
    for (const TomlField& side : kind.list(3, "[x, y, z]")) side.number(0.01, kMaxShapeSize);
    trigger.size = kind.vec3();
  } else {
    trigger.range = read_range(table.need("range"));
  }
  if (const auto field = table.find("off_delay")) trigger.off_delay_s = field->real(0, 86'400);

  const auto read_actions = [&](std::string_view key, std::vector<MotorAction>& actions,
                                std::vector<Reference>& joints) {
    if (!table.find(key)) return;
    table.need(key).for_each([&](const TomlField& action) {
      check_room(action.only({"joint", "speed"}), actions.size(), kMaxMotorActions);
      actions.push_back({.speed = action.need("speed").real(-kMaxPropSpin, kMaxPropSpin)});
      joints.push_back(reference(action.need("joint"), site));
      if (joints.back().name.empty()) action.fail("needs the name of a joint");
    });
  };
  read_actions("on", trigger.on, links.on);
  read_actions("off", trigger.off, links.off);
  declare(triggers_, table, trigger.name, {});
  trigger_links_.push_back(std::move(links));
  draft_.level.triggers.push_back(std::move(trigger));
}

void BodyReader::link() {
  for (std::size_t i = 0; i < joint_links_.size(); ++i) {
    const JointLinks& links = joint_links_[i];
    LevelJoint& joint = draft_.level.joints[i];
    joint.a = look_up(links.a, bodies_, "prop or car");
    joint.b = look_up(links.b, bodies_, "prop or car");
    if (joint.a == joint.b)
      refuse("{}: {} cannot be joined to itself", links.b.blame, in_quotes(joint.b));
    if (!links.anchored) joint.def.anchor = bodies_.at(joint.b).position;
  }
  for (std::size_t i = 0; i < trigger_links_.size(); ++i) {
    const TriggerLinks& links = trigger_links_[i];
    Trigger& trigger = draft_.level.triggers[i];
    trigger.joint = look_up_movable_joint(links.joint, false);
    for (std::size_t k = 0; k < links.on.size(); ++k)
      trigger.on[k].joint = look_up_movable_joint(links.on[k], true);
    for (std::size_t k = 0; k < links.off.size(); ++k)
      trigger.off[k].joint = look_up_movable_joint(links.off[k], true);
  }
}

void BodyReader::declare(NameTable& names, const TomlField& table, const std::string& name,
                         Named named) {
  if (name.empty()) return;
  const TomlField field = table.need("name");
  named.where = field.where();
  const auto [entry, is_new] = names.emplace(name, named);
  if (!is_new)
    field.fail(fmt::format("duplicate: {} is also at {}", in_quotes(name), entry->second.where));
}

BodyReader::Reference BodyReader::reference(const std::optional<TomlField>& field,
                                            const Site& site) {
  if (!field) return {};
  return {field->text(), site.prefix, fmt::format("{}: {}", field->where(), field->key())};
}

std::string BodyReader::look_up(const Reference& wanted, const NameTable& names,
                                std::string_view what) {
  if (wanted.name.empty()) return "";
  // From the innermost group outward.
  for (std::size_t size = wanted.prefix.size() + 1; size-- > 0;) {
    if (size > 0 && wanted.prefix[size - 1] != '.') continue;
    std::string full = wanted.prefix.substr(0, size) + wanted.name;
    if (names.contains(full)) return full;
  }
  Keys known;
  for (const auto& [name, named] : names)
    known.push_back(name.substr(name.starts_with(wanted.prefix) ? wanted.prefix.size() : 0));
  refuse("{}: no {} is named {}{}", wanted.blame, what, in_quotes(wanted.name),
         did_you_mean(wanted.name, known));
}

std::string BodyReader::look_up_movable_joint(const Reference& wanted, bool motorised) const {
  std::string name = look_up(wanted, joints_, "joint");
  if (name.empty()) return name;
  const JointDef& def = draft_.level.joints[joints_.at(name).index].def;
  if (motorised && !def.motor) {
    refuse("{}: {} has no motor; give it motor = {{ max_force = 5000 }}", wanted.blame,
           in_quotes(name));
  }
  const JointTypeInfo& type = joint_types()[static_cast<std::size_t>(def.type)];
  if (!type.limits && !type.swing && !type.linear)
    refuse("{}: {} has no angle or distance to watch", wanted.blame, in_quotes(name));
  return name;
}

}  // namespace pileup::import
