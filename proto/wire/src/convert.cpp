#include "convert.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "pileup/physics/detail/car_settings.h"
#include "pileup/physics/error.h"

namespace pileup::wire::convert {
namespace {

/// Those that travel in pb::CarSpec's `numbers`. The first five have fields of their own.
std::span<const CarSetting> numbered_settings() { return car_settings().subspan(5); }

template <class Enum>
Enum choice(std::uint32_t value, Enum last, std::string_view what) {
  if (value > static_cast<std::uint32_t>(last)) refuse(what, "is not one that this version knows");
  return static_cast<Enum>(value);
}

void put_rotation(Quat q, Floats* to) { put({q.x, q.y, q.z, q.w}, to); }

Quat rotation(const Floats& from) {
  const std::span<const float> q = numbers(from, 4);
  return {q[0], q[1], q[2], q[3]};
}

void fill_vectors(const Floats& from, std::span<Vec3> vectors) {
  const std::span<const float> all = numbers(from, static_cast<int>(vectors.size() * 3));
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    vectors[i] = {all[3 * i], all[3 * i + 1], all[3 * i + 2]};
  }
}

Shape get_shape(const pb::Prop::Shape& from) {
  Shape shape;
  shape.type = choice(from.type(), ShapeType::kHull, "a shape's type");
  shape.size = vector(from.size());
  shape.radius = from.radius();
  shape.length = from.length();
  shape.hull.resize(static_cast<std::size_t>(from.hull_size()) / 3);
  fill_vectors(from.hull(), shape.hull);
  shape.position = vector(from.position());
  shape.rotation = rotation(from.rotation());
  return shape;
}

}  // namespace

void refuse(std::string_view what, std::string_view fault) {
  throw InputError(fmt::format("{} {}", what, fault));
}

const std::string& text(const std::string& text, std::size_t max_bytes, std::string_view what) {
  if (text.size() > max_bytes) refuse(what, fmt::format("is over {} bytes", max_bytes));
  if (!is_plain_text(text)) refuse(what, "is not plain UTF-8 text");
  return text;
}

void put(std::initializer_list<float> values, Floats* to) {
  for (const float value : values) to->Add(value);
}

void put(Vec3 vector, Floats* to) { put({vector.x, vector.y, vector.z}, to); }

void put(Position position, Doubles* to) {
  for (const double value : {position.x, position.y, position.z}) to->Add(value);
}

void put(const Pose& pose, pb::Pose* to) {
  put(pose.position, to->mutable_position());
  put_rotation(pose.rotation, to->mutable_rotation());
}

void put(const CarSpec& spec, pb::CarSpec* to) {
  to->set_name(spec.name);
  put(spec.size, to->mutable_size());
  if (spec.points) {
    for (const Vec3 point : *spec.points) put(point, to->mutable_points());
  }
  to->set_lines(spec.lines);
  to->set_iterations(static_cast<std::uint32_t>(spec.iterations));
  to->set_drive(static_cast<std::uint32_t>(spec.drive));
  to->set_turn_in_place(spec.turn_in_place);
  to->set_stabiliser(spec.stabiliser);
  to->set_dents(spec.dents);
  to->set_title(spec.title);
  to->set_model(spec.model);
  for (const CarSetting& setting : numbered_settings()) to->add_numbers(setting.get(spec));
}

void put(const LevelProp& prop, pb::Prop* to) {
  const PropDef& def = prop.def;
  to->set_name(def.name);
  for (const Shape& shape : def.shapes) {
    pb::Prop::Shape& piece = *to->add_shapes();
    piece.set_type(static_cast<std::uint32_t>(shape.type));
    put(shape.size, piece.mutable_size());
    piece.set_radius(shape.radius);
    piece.set_length(shape.length);
    for (const Vec3 point : shape.hull) put(point, piece.mutable_hull());
    put(shape.position, piece.mutable_position());
    put_rotation(shape.rotation, piece.mutable_rotation());
  }
  to->set_motion(static_cast<std::uint32_t>(def.motion));
  put(def.pose, to->mutable_pose());
  put(def.velocity, to->mutable_velocity());
  put(def.spin, to->mutable_spin());
  to->set_mass(def.mass);
  to->set_friction(def.friction);
  to->set_restitution(def.restitution);
  to->set_damping(def.damping);
  to->set_filter_self(def.filter.self);
  to->set_filter_target(def.filter.target);
  to->set_colour(colour_code(prop.colour));
  to->set_model(prop.model);
}

void put(const JointDef& joint, pb::Joint* to) {
  constexpr JointType kLastReleasedType = JointType::kUniversal;
  to->set_name(joint.name);
  if (joint.type <= kLastReleasedType) {
    to->set_type(static_cast<std::uint32_t>(joint.type));
  } else {
    to->set_later_type(static_cast<std::uint32_t>(joint.type));
  }
  if (joint.anchor_b) put(*joint.anchor_b, to->mutable_anchor_b());
  if (joint.length) to->set_length(*joint.length);
  put(joint.anchor, to->mutable_anchor());
  put(joint.axis, to->mutable_axis());
  if (joint.limits) put({joint.limits->lower, joint.limits->upper}, to->mutable_limits());
  if (joint.swing) to->set_swing(*joint.swing);
  if (joint.motor) put({joint.motor->speed, joint.motor->max_force}, to->mutable_motor());
  if (const auto& spring = joint.spring) {
    put({spring->frequency, spring->damping, spring->target}, to->mutable_spring());
  }
  if (joint.break_force) to->set_break_force(*joint.break_force);
  if (joint.break_torque) to->set_break_torque(*joint.break_torque);
  to->set_collide(joint.collide);
}

std::uint32_t colour_code(Colour colour) {
  return std::uint32_t{colour.r} << 16 | std::uint32_t{colour.g} << 8 | colour.b;
}

std::span<const float> numbers(const Floats& from, int count) {
  if (from.size() != count) refuse("a list of numbers", "has the wrong length");
  if (!std::all_of(from.begin(), from.end(), [](float value) { return std::isfinite(value); })) {
    refuse("a number", "is not finite");
  }
  return {count == 0 ? nullptr : from.data(), static_cast<std::size_t>(count)};
}

Vec3 vector(const Floats& from) {
  const std::span<const float> v = numbers(from, 3);
  return {v[0], v[1], v[2]};
}

Position position(const Doubles& from) {
  if (from.size() != 3) refuse("a position", "does not have three numbers");
  const Position place{from[0], from[1], from[2]};
  if (!in_world(place)) refuse("a position", "is outside the world");
  return place;
}

Pose get(const pb::Pose& from) { return {position(from.position()), rotation(from.rotation())}; }

CarSpec get(const pb::CarSpec& from) {
  CarSpec spec;
  spec.name = text(from.name(), kMaxLevelNameBytes, "a car's name");
  spec.size = vector(from.size());
  if (from.points_size() != 0) fill_vectors(from.points(), spec.points.emplace());
  spec.lines = from.lines();
  spec.iterations = static_cast<int>(from.iterations());
  spec.drive = choice(from.drive(), Drive::kRear, "a car's drive");
  spec.turn_in_place = from.turn_in_place();
  spec.stabiliser = from.stabiliser();
  spec.dents = from.dents();
  spec.title = text(from.title(), kMaxLevelNameBytes, "a car's title");
  spec.model = text(from.model(), kMaxLevelNameBytes, "a model's name");
  // An older peer has fewer numbers, and a newer one more.
  const std::span<const CarSetting> known = numbered_settings();
  for (int i = 0; i < std::min(from.numbers_size(), static_cast<int>(known.size())); ++i) {
    known[static_cast<std::size_t>(i)].set(spec, from.numbers(i));
  }
  return spec;
}

LevelProp get(const pb::Prop& from) {
  if (static_cast<std::size_t>(from.shapes_size()) > kMaxShapes) {
    refuse("a prop", "has too many shapes");
  }
  LevelProp prop{
      {}, colour(from.colour()), text(from.model(), kMaxLevelNameBytes, "a model's name")};
  PropDef& def = prop.def;
  def.name = text(from.name(), kMaxLevelNameBytes, "a prop's name");
  for (const pb::Prop::Shape& shape : from.shapes()) def.shapes.push_back(get_shape(shape));
  def.motion = choice(from.motion(), Motion::kKinematic, "a prop's motion");
  def.pose = get(from.pose());
  def.velocity = vector(from.velocity());
  def.spin = vector(from.spin());
  def.mass = from.mass();
  def.friction = from.friction();
  def.restitution = from.restitution();
  def.damping = from.damping();
  def.filter = {from.filter_self(), from.filter_target()};
  return prop;
}

JointDef get(const pb::Joint& from) {
  JointDef joint;
  joint.name = text(from.name(), kMaxLevelNameBytes, "a joint's name");
  joint.type = choice(from.has_later_type() ? from.later_type() : from.type(),
                      static_cast<JointType>(joint_types().size() - 1), "a joint's type");
  joint.anchor = position(from.anchor());
  joint.axis = vector(from.axis());
  if (from.anchor_b_size() != 0) joint.anchor_b = position(from.anchor_b());
  if (from.has_length()) joint.length = from.length();
  if (from.limits_size() != 0) {
    const std::span<const float> limits = numbers(from.limits(), 2);
    joint.limits = JointLimits{limits[0], limits[1]};
  }
  if (from.has_swing()) joint.swing = from.swing();
  if (from.motor_size() != 0) {
    const std::span<const float> motor = numbers(from.motor(), 2);
    joint.motor = JointMotor{motor[0], motor[1]};
  }
  if (from.spring_size() != 0) {
    const std::span<const float> spring = numbers(from.spring(), 3);
    joint.spring = JointSpring{spring[0], spring[1], spring[2]};
  }
  if (from.has_break_force()) joint.break_force = from.break_force();
  if (from.has_break_torque()) joint.break_torque = from.break_torque();
  joint.collide = from.collide();
  return joint;
}

CarPart car_part(std::uint32_t number) {
  return choice(number, CarPart::kRightDoor, "a car's part");
}

Finish finish(std::uint32_t number) { return choice(number, Finish::kTailLamp, "a finish"); }

Colour colour(std::uint32_t code) {
  return {static_cast<std::uint8_t>(code >> 16), static_cast<std::uint8_t>(code >> 8),
          static_cast<std::uint8_t>(code)};
}

}  // namespace pileup::wire::convert
