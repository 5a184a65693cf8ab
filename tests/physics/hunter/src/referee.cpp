#include "pileup/hunter/referee.h"

#include <fmt/format.h>

#include <algorithm>

namespace pileup::hunter {
namespace {

constexpr std::array<Vec3, 3> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

Vec3 times(const std::array<Vec3, 3>& columns, Vec3 v) {
  return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z;
}

float point_mass(const CarSpec& spec, int point) {
  return spec.mass * (point < 4 ? spec.bottom_mass : 1 - spec.bottom_mass) / 4;
}

Vec3 middle_of(const Shape& shape) {
  Vec3 sum;
  for (const Vec3 point : shape.hull) sum += point / static_cast<float>(shape.hull.size());
  return shape.position + rotate(shape.rotation, sum);
}

}  // namespace

Referee::Referee(const Level& level, const WorldOptions& options, const Confines& confines)
    : level_(level), world_(level, options), solids_(nullptr), arena_(confines.arena) {
  for (const PropDef& solid : confines.solids) solids_.props().add(solid);
  float heaviest = 0;
  for (const LevelProp& prop : level.props) {
    if (prop.def.motion == Motion::kFixed) solids_.props().add(prop.def);
    driven_ |= prop.def.motion == Motion::kKinematic &&
               (prop.def.velocity != Vec3{} || prop.def.spin != Vec3{});
    if (prop.def.motion == Motion::kMoving)
      mass_ += prop.def.mass, heaviest = std::max(heaviest, prop.def.mass);
  }
  for (const ScriptedCar& car : level.cars)
    mass_ += level.specs[car.spec].mass, heaviest = std::max(heaviest, level.specs[car.spec].mass);
  for (const PropId prop : world_.props().all()) weigh(prop);

  for (const JointId joint : world_.joints().all()) {
    if (world_.joints().def(joint).spring) springs_.emplace_back(joint, spring_stiffness(joint));
    for (const JointEnd& end : world_.joints().ends(joint)) {
      if (!end.body.prop) continue;
      const PropDef& def = world_.props().def(end.body.prop);
      if (def.motion == Motion::kMoving && def.mass * kMaxJointMassRatio < heaviest)
        gap_limit_ = 1e9F;
    }
  }
  if (driven_) gap_limit_ = 1e9F;
  const Energy start = energy();
  allowed_ = start.kinetic * (1 + kKineticTolerance) + start.potential + suspension_energy();
}

/// Finds a prop's inertia from how it answers impulses.
void Referee::weigh(PropId id) {
  PropDef def = world_.props().def(id);
  if (def.motion != Motion::kMoving) return;
  def.name.clear(), def.pose = {};
  const PropId twin = scales_.props().add(def);
  constexpr float kTap = 1e-6F;
  std::array<Vec3, 3> spins;
  for (std::size_t i = 0; i < 3; ++i) {
    scales_.props().set_state(twin, {});
    scales_.props().apply_angular_impulse(twin, kAxes[i] * (kTap * def.mass));
    spins[i] = scales_.props().state(twin).spin / kTap;
  }
  scales_.props().remove(twin);
  const auto [x, y, z] = spins;
  const float scale = def.mass / dot(x, cross(y, z));
  PropMass& prop = props_.emplace_back(
      PropMass{id, {cross(y, z) * scale, cross(z, x) * scale, cross(x, y) * scale}});
  for (const Shape& shape : def.shapes) prop.middles.push_back(middle_of(shape));
}

/// A part that comes off brings the energy that it starts with, and takes away what it has left.
void Referee::follow_loose_parts() {
  std::erase_if(props_, [&](const PropMass& prop) {
    if (world_.props().contains(prop.id)) return false;
    work_ -= prop.last_energy;
    return true;
  });
  for (const LoosePart& part : world_.loose_parts()) {
    const PropDef& def = world_.props().def(part.prop);
    if (std::ranges::count(props_, part.prop, &PropMass::id) == 0) {
      weigh(part.prop);
      const Energy start = energy_of(props_.back(), {def.pose, def.velocity, def.spin});
      work_ += start.kinetic + start.potential;
    }
    PropMass& prop = *std::ranges::find(props_, part.prop, &PropMass::id);
    prop.last_energy = energy_of(prop, world_.props().state(part.prop)).potential;
  }
}

/// Its frequency is that of the two props alone.
float Referee::spring_stiffness(JointId joint) const {
  const JointDef& def = world_.joints().def(joint);
  const Vec3 axis = normalised(def.axis);
  float inverse_mass = 0;
  for (const JointEnd& end : world_.joints().ends(joint)) {
    const auto prop = std::ranges::find(props_, end.body.prop, &PropMass::id);
    if (prop == props_.end()) continue;
    const PropDef& body = world_.props().def(prop->id);
    const Vec3 own = rotate(inverse(body.pose.rotation), axis);
    const Vec3 arm = def.anchor - world_.props().centre_of_mass(prop->id);
    inverse_mass +=
        1 / (def.type == JointType::kSlider ? body.mass
                                            : dot(own, times(prop->inertia, own)) +
                                                  body.mass * length_squared(cross(axis, arm)));
  }
  const float rate = 2 * kPi * def.spring->frequency;
  return rate * rate / inverse_mass;
}

Referee::Energy Referee::energy_of(const PropMass& prop, const PropState& state) const {
  const double mass = world_.props().def(prop.id).mass;
  const Vec3 spin = rotate(inverse(state.pose.rotation), state.spin);
  const Pose now = world_.props().pose(prop.id);
  const Vec3 centre = rotate(state.pose.rotation * inverse(now.rotation),
                             world_.props().centre_of_mass(prop.id) - now.position);
  return {(mass * length_squared(state.velocity) + dot(spin, times(prop.inertia, spin))) / 2,
          mass * kGravity * (state.pose.position + centre).y};
}

Referee::Energy Referee::energy() const {
  Energy sum;
  for (const PropMass& prop : props_) {
    const Energy own = energy_of(prop, world_.props().state(prop.id));
    sum.kinetic += own.kinetic, sum.potential += own.potential;
  }
  for (const CarId car : world_.cars().all()) {
    const CarSpec& spec = level_.specs[world_.cars().spec_index(car)];
    const CarState state = world_.cars().state(car);
    for (int i = 0; i < 8; ++i)
      sum.kinetic += point_mass(spec, i) * length_squared(state.velocities[i]) / 2;
    sum.potential += spec.mass * kGravity * state.position.y;
  }
  for (const auto& [joint, stiffness] : springs_) {
    if (world_.joints().broken(joint)) continue;
    const double stretch =
        world_.joints().position(joint) - world_.joints().def(joint).spring->target;
    sum.potential += stiffness * stretch * stretch / 2;
  }
  return sum;
}

/// The most that the cars' springs and lines can hold, as they stand.
double Referee::suspension_energy() const {
  double sum = 0;
  for (const CarId car : world_.cars().all()) {
    const CarSpec& spec = level_.specs[world_.cars().spec_index(car)];
    const CarMotion motion = world_.cars().motion(car);
    const CarPoints points = world_.cars().points(car), dents = world_.cars().dents(car),
                    rest = rest_points(spec);
    const float rate = 2 * kPi * spec.spring_rate, sag = kGravity / (rate * rate);
    for (int i = 0; i < 4 && spec.suspension > 0; ++i) {
      const auto hit = world_.cast_ray(motion.position + points[i], -motion.up,
                                       2 * (spec.wheel_radius + sag), {.ignored = car});
      if (!hit) continue;
      const float squash =
          std::clamp(spec.wheel_radius + sag - hit->distance * dot(hit->normal, motion.up), 0.0F,
                     sag + spec.suspension);
      sum += spec.mass / 4 * rate * rate * squash * squash / 2;
    }
    // A line undoes this share of its error in a sixtieth of a second, as a spring would.
    const double share = 1 - exact::pow(1 - 2.0 * spec.stiffness, spec.iterations);
    for (int a = 0; a < 8 && share < 0.5; ++a) {
      for (int b = 0; b < a; ++b) {
        const double error =
            length(points[a] - points[b]) - length(rest[a] + dents[a] - rest[b] - dents[b]);
        sum += spec.mass / 16 * 3600 * share / (1 - share) * error * error / 2;
      }
    }
  }
  return sum;
}

/// The most that engines, downforce, stabilisers and motors can do in a second, as things now move.
double Referee::most_work() const {
  double power = 0;
  for (const CarId car : world_.cars().all()) {
    const CarSpec& spec = level_.specs[world_.cars().spec_index(car)];
    const CarMotion motion = world_.cars().motion(car);
    const CarState state = world_.cars().state(car);
    float wheel_speed = 0, heave = 0;
    for (int i = 0; i < 4; ++i) {
      wheel_speed = std::max(wheel_speed, length(state.velocities[i]));
      heave = std::max(heave, -dot(state.velocities[i], motion.up));
    }
    // What a wheel stands on may slip back under it.
    constexpr float kSlip = 2;
    power +=
        std::abs(world_.cars().controls(car).throttle) * spec.drive_force * (wheel_speed + kSlip);
    power += (spec.downforce_front + spec.downforce_rear) * length_squared(motion.velocity) * heave;
    if (spec.stabiliser) {
      constexpr float kStabiliser = 22;  // rad/s²
      const float roll =
          std::abs(dot(state.velocities[0] - state.velocities[1], motion.up)) / spec.size.x;
      power += spec.mass * (spec.size.x * spec.size.x + spec.size.y * spec.size.y) / 4 *
               kStabiliser * roll;
    }
  }
  for (const JointId joint : world_.joints().all()) {
    if (const auto& motor = world_.joints().def(joint).motor)
      power += motor->max_force * std::abs(motor->speed);
  }
  return power;
}

std::optional<std::string> Referee::check_energy() {
  if (driven_) return std::nullopt;
  const Energy now = energy();
  const double gain = now.kinetic + now.potential - work_ - allowed_;
  if (!(gain <= kHeightTolerance * mass_ * kGravity + 1e-3))
    return fmt::format("energy rose by {:.0f} J, as if all were lifted {:.2f} m", gain,
                       gain / (mass_ * kGravity));
  // What it has lost, it may not have back.
  if (world_.tick() % 4 == 0)
    allowed_ = std::min(allowed_, now.kinetic * (1 + kKineticTolerance) + now.potential +
                                      suspension_energy() - work_);
  return std::nullopt;
}

bool Referee::is_astray(Position place) {
  if (arena_) {
    const auto [low, high] = *arena_;
    if (!(place.x > low.x && place.x < high.x && place.y > low.y && place.y < high.y &&
          place.z > low.z && place.z < high.z))
      return true;
    // Hills rise from the arena's bottom to as far above 0.
    if (place.y < -low.y && !world_.ground().cast_ray(place, {0, -1, 0}, 100)) return true;
  }
  if (solids_.props().all().empty()) return false;
  solids_.overlap({.type = ShapeType::kSphere, .radius = kMinShapeSize}, {place}, found_);
  return !found_.empty();
}

std::optional<std::string> Referee::check_sides() {
  for (const PropMass& prop : props_) {
    if (world_.props().asleep(prop.id) || !collides(world_.props().def(prop.id).filter, {}))
      continue;
    const Pose pose = world_.props().pose(prop.id);
    for (const Vec3 middle : prop.middles) {
      if (is_astray(pose.position + rotate(pose.rotation, middle)))
        return fmt::format("prop {} is inside or beyond something fixed",
                           world_.props().def(prop.id).name);
    }
  }
  for (const CarId car : world_.cars().all()) {
    const Position centre = world_.cars().motion(car).position;
    for (const Vec3 point : world_.cars().points(car)) {
      if (is_astray(centre + (point - normalised(point) * 0.02F)) || world_.cars().resets(car) != 0)
        return fmt::format("a corner of car {} is inside or beyond something fixed",
                           world_.cars().name(car));
    }
  }
  return std::nullopt;
}

float Referee::widest_gap() const {
  float widest = 0;
  const Joints& joints = world_.joints();
  for (const JointId joint : joints.all()) {
    if (joints.broken(joint)) continue;
    const JointDef& def = joints.def(joint);
    const auto [a, b] = joints.frames(joint);
    Vec3 gap = rotate(inverse(a.rotation), b.position - a.position);
    if (def.type == JointType::kSlider) {
      gap.z = def.limits ? gap.z - std::clamp(gap.z, def.limits->lower, def.limits->upper) : 0;
    } else if (def.type == JointType::kRope || def.type == JointType::kDistance) {
      const float over =
          length(gap) - def.length.value_or(length(def.anchor_b.value_or(def.anchor) - def.anchor));
      gap = {0, 0, def.type == JointType::kRope ? std::max(over, 0.0F) : over};
    }
    if (!(length(gap) <= widest)) widest = length(gap);
  }
  return widest;
}

void Referee::advance(World& world) const {
  const double now = static_cast<double>(world.tick()) / world.tick_rate();
  for (std::size_t i = 0; i < level_.cars.size(); ++i) {
    Controls controls;
    for (const ScriptStep& step : level_.cars[i].script) {
      if (step.at > now) break;
      controls = {step.throttle.value_or(controls.throttle), step.steer.value_or(controls.steer),
                  step.brake.value_or(controls.brake), step.handbrake.value_or(controls.handbrake)};
    }
    world.cars().set_controls(world.cars().all()[i], controls);
  }
  world.step();
}

std::optional<Foul> Referee::step() {
  const double power = most_work();
  advance(world_);
  follow_loose_parts();
  work_ += std::max(power, most_work()) / world_.tick_rate();
  if (auto what = check_sides()) return Foul{Rule::kSide, world_.tick(), std::move(*what)};
  if (auto what = check_energy()) return Foul{Rule::kEnergy, world_.tick(), std::move(*what)};
  if (const float gap = widest_gap(); !(gap < gap_limit_))
    return Foul{Rule::kGap, world_.tick(), fmt::format("a joint opened {:.3f} m", gap)};
  return std::nullopt;
}

}  // namespace pileup::hunter
