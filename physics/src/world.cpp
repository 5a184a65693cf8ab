#include "pileup/physics/world.h"

#include <fmt/core.h>

#include "rigid/checks.h"
#include "rigid/rigid_system.h"
#include "rigid/triggers.h"

namespace pileup {
namespace {

const WorldOptions& checked_options(const WorldOptions& options) {
  rigid::check_range("tick rate", static_cast<float>(options.tick_rate), kMinTickRate,
                     kMaxTickRate);
  rigid::check_range("threads", static_cast<float>(options.threads), 1, kMaxThreads);
  return options;
}

BodyId body_named(const World& world, std::string_view key, const std::string& name) {
  if (name.empty()) return {};
  if (const PropId prop = world.props().find(name)) return prop;
  if (const CarId car = world.cars().find(name)) return car;
  rigid::refuse(key, fmt::format("there is no prop or car named \"{}\"", name));
}

}  // namespace

struct World::Parts {
  Parts(std::shared_ptr<const Ground> shared_ground, const WorldOptions& options,
        std::span<const CarSpec> specs)
      : ground(std::move(shared_ground)),
        tick_rate(checked_options(options).tick_rate),
        workers(options.threads),
        car_system(*ground, workers, tick_rate, options.simd),
        rigid_system(*ground, workers, car_system, cars, tick_rate, options.sleep) {
    for (const CarSpec& spec : specs) cars.add_spec(spec);
    car_system.set_prop_probes(
        {[this](Position from, float depth) { return floor_below(from, depth); },
         [this](const Pose& pose, Vec3 size) { return overlaps_prop(pose, size); }});
  }

  std::optional<float> floor_below(Position from, float depth) {
    const auto hit = queries.cast_ray(from, {0, -1, 0}, depth,
                                      {.ground = false, .moving_props = false, .cars = false});
    return hit ? std::optional(hit->distance) : std::nullopt;
  }
  bool overlaps_prop(const Pose& pose, Vec3 size) {
    if (props.all().empty()) return false;
    thread_local std::vector<BodyId> found;
    queries.overlap({.size = size}, pose, {.ground = false, .cars = false}, found);
    return !found.empty();
  }

  std::shared_ptr<const Ground> ground;
  int tick_rate;
  Workers workers;
  CarSystem car_system;
  Cars cars{car_system};
  RigidSystem rigid_system;
  Props props{rigid_system};
  Joints joints{rigid_system};
  rigid::SceneQueries queries{rigid_system.scene(), car_system, cars};
  rigid::Triggers triggers{queries, joints};
  std::vector<Contact> contacts;
};

World::World(std::shared_ptr<const Ground> ground, const WorldOptions& options)
    : parts_(std::make_unique<Parts>(
          ground ? std::move(ground) : std::make_shared<const Ground>(Mesh{}), options,
          built_in_specs())) {}

World::World(const Level& level, const WorldOptions& options, std::shared_ptr<const Ground> ground)
    : parts_(std::make_unique<Parts>(
          ground ? std::move(ground) : std::make_shared<const Ground>(level.mesh), options,
          level.specs)) {
  for (const ScriptedCar& car : level.cars)
    cars().add({car.name, car.spec, car.spawn, car.velocity, car.filter});
  for (const LevelProp& prop : level.props) props().add(prop.def);
  for (const LevelJoint& joint : level.joints) {
    const BodyId a = body_named(*this, "a", joint.a);
    joints().add(joint.def, a, body_named(*this, "b", joint.b));
  }
  for (const Trigger& trigger : level.triggers) add_trigger(trigger);
}

World::~World() = default;
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;

Cars& World::cars() { return parts_->cars; }
const Cars& World::cars() const { return parts_->cars; }
Props& World::props() { return parts_->props; }
const Props& World::props() const { return parts_->props; }
Joints& World::joints() { return parts_->joints; }
const Joints& World::joints() const { return parts_->joints; }
const Ground& World::ground() const { return *parts_->ground; }
Workers& World::workers() { return parts_->workers; }

void World::step() {
  Parts& parts = *parts_;
  parts.contacts.clear();
  parts.rigid_system.step(parts.contacts);
  parts.car_system.step(parts.contacts);
  parts.rigid_system.after_cars();
  parts.triggers.update();
}

std::uint64_t World::tick() const { return parts_->rigid_system.scene().tick; }
int World::tick_rate() const { return parts_->tick_rate; }
std::span<const Contact> World::contacts() const { return parts_->contacts; }
std::span<const JointBreak> World::joint_breaks() const { return parts_->rigid_system.breaks(); }
std::span<const TriggerEvent> World::trigger_events() const { return parts_->triggers.events(); }

std::uint32_t World::add_trigger(const Trigger& trigger) { return parts_->triggers.add(trigger); }
std::span<const Trigger> World::triggers() const { return parts_->triggers.all(); }
bool World::trigger_on(std::uint32_t trigger) const { return parts_->triggers.on(trigger); }

std::optional<RayHit> World::cast_ray(Position from, Vec3 direction, float max_distance,
                                      const QueryFilter& filter) const {
  rigid::check_position("from", from);
  rigid::check_length("direction", direction, 1e9F);
  if (length(direction) < 1e-9F) rigid::refuse("direction", "is zero");
  if (!(max_distance >= 0)) rigid::refuse("max_distance", "must be 0 or more");
  const float limit = std::min(max_distance, static_cast<float>(4 * kWorldLimit));
  return parts_->queries.cast_ray(from, normalised(direction), limit, filter);
}

void World::overlap(const Shape& shape, const Pose& pose, std::vector<BodyId>& found,
                    const QueryFilter& filter) const {
  rigid::check_shape(shape);
  rigid::check_pose(pose);
  parts_->queries.overlap(shape, pose, filter, found);
}

std::uint64_t World::hash() const {
  Hasher hasher;
  parts_->car_system.hash(hasher);
  parts_->rigid_system.hash(hasher);
  return hasher.value();
}

std::string_view World::simd() const { return parts_->car_system.simd(); }

}  // namespace pileup
