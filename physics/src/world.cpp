#include "pileup/physics/world.h"

#include <fmt/core.h>

#include "damage/loose_parts.h"
#include "rigid/checks.h"
#include "rigid/props_for_cars.h"
#include "rigid/rigid_system.h"
#include "rigid/triggers.h"

namespace pileup {
namespace {

const WorldOptions& checked_options(const WorldOptions& options) {
  rigid::check_range("tick rate", static_cast<float>(options.tick_rate), kMinTickRate,
                     kMaxTickRate);
  rigid::check_range("threads", static_cast<float>(options.threads), 1, kMaxThreads);
  rigid::check_range("damage", options.damage, 0, 10);
  rigid::check_range("loose_parts", static_cast<float>(options.loose_parts), 0, 1024);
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
  Parts(std::shared_ptr<const Ground> shared_ground, const WorldOptions& wanted,
        std::span<const CarSpec> specs)
      : ground(std::move(shared_ground)), options(checked_options(wanted)) {
    for (const CarSpec& spec : specs) cars.add_spec(spec);
  }

  std::shared_ptr<const Ground> ground;
  WorldOptions options;
  Workers workers{options.threads};
  rigid::RigidScene scene{*ground, options.tick_rate};
  rigid::PropsForCars props_for_cars{scene};
  CarSystem car_system{*ground,           props_for_cars, workers,
                       options.tick_rate, options.simd,   options.damage};
  RigidSystem rigid_system{scene, car_system.fleet(), workers, options.sleep};
  Cars cars{car_system};
  Props props{rigid_system};
  Joints joints{rigid_system};
  damage::LooseParts loose_parts{car_system.fleet(), scene, joints,
                                 static_cast<std::size_t>(options.loose_parts)};
  rigid::SceneQueries queries{scene, &car_system.fleet()};
  rigid::Triggers triggers;
  std::vector<Contact> contacts;
};

struct SavedWorld::Contents {
  std::shared_ptr<const Ground> ground;
  WorldOptions options;
  rigid::RigidScene scene;
  rigid::WorkBudget budget;
  CarSystem::Saved cars;
  rigid::CarCoupling::CarLinks links;
  rigid::Triggers triggers;
  std::vector<Contact> contacts;
  std::vector<JointBreak> breaks;
  damage::LooseParts::PartLists loose_parts;
};

World::World(std::shared_ptr<const Ground> ground, const WorldOptions& options)
    : parts_(std::make_unique<Parts>(
          ground ? std::move(ground) : std::make_shared<const Ground>(Mesh{}), options,
          built_in_specs())) {}

World::World(const Level& level, const WorldOptions& options, std::shared_ptr<const Ground> ground)
    : parts_(std::make_unique<Parts>(
          ground ? std::move(ground) : std::make_shared<const Ground>(level.mesh), options,
          level.specs)) {
  // Props come first, since cars stand on them.
  for (const LevelProp& prop : level.props) props().add(prop.def);
  for (const ScriptedCar& car : level.cars)
    cars().add({car.name, car.spec, car.spawn, car.velocity, car.filter});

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

void World::step() { step_within(0); }

const IslandWork& World::step_within(std::uint32_t budget) {
  Parts& parts = *parts_;
  parts.contacts.clear();
  parts.loose_parts.update();
  parts.rigid_system.coupling().claim_cars();
  parts.car_system.step(parts.contacts);
  parts.loose_parts.cut_bent_hinges();
  parts.rigid_system.step(parts.car_system.island_cars(), parts.contacts, budget);
  parts.loose_parts.cut_bent_hinges();
  parts.loose_parts.cut_forced_hinges();
  parts.triggers.update(parts.queries, parts.joints);
  return parts.rigid_system.budget().report();
}

SavedWorld World::save() const {
  const Parts& parts = *parts_;
  const std::span<const JointBreak> breaks = joint_breaks();
  return SavedWorld(std::make_shared<const SavedWorld::Contents>(
      SavedWorld::Contents{parts.ground,
                           parts.options,
                           parts.scene,
                           parts_->rigid_system.budget(),
                           parts.car_system.save(),
                           parts_->rigid_system.coupling().links(),
                           parts.triggers,
                           parts.contacts,
                           {breaks.begin(), breaks.end()},
                           parts.loose_parts.lists()}));
}

void World::restore(const SavedWorld& saved) {
  Parts& parts = *parts_;
  if (!saved.contents_) rigid::refuse("saved", "it was moved from, and holds nothing");
  const SavedWorld::Contents& from = *saved.contents_;
  if (from.ground != parts.ground) {
    // An equal one serves as well: a level that is loaded twice has two.
    if (!GroundIndex::of(*from.ground).same_as(GroundIndex::of(*parts.ground)))
      rigid::refuse("saved", "it is of a world on other ground");
  }
  if (from.options.tick_rate != parts.options.tick_rate ||
      from.options.sleep != parts.options.sleep ||
      from.options.loose_parts != parts.options.loose_parts)
    rigid::refuse("saved", "it is of a world with another tick_rate, sleep or loose_parts");
  parts.scene = from.scene;
  parts.rigid_system.budget() = from.budget;
  parts.scene.ground = parts.ground.get();
  parts.car_system.restore(from.cars);
  parts.rigid_system.coupling().restore(from.links);
  parts.rigid_system.restore_breaks(from.breaks);
  parts.loose_parts.restore(from.loose_parts);
  parts.triggers = from.triggers;
  parts.contacts = from.contacts;
}

World World::copy() const {
  World other(parts_->ground, parts_->options);
  other.restore(save());
  return other;
}

std::uint64_t World::tick() const { return parts_->scene.tick; }
int World::tick_rate() const { return parts_->options.tick_rate; }
std::span<const Contact> World::contacts() const { return parts_->contacts; }
std::span<const JointBreak> World::joint_breaks() const { return parts_->rigid_system.breaks(); }
std::span<const TriggerEvent> World::trigger_events() const { return parts_->triggers.events(); }

std::span<const LoosePart> World::loose_parts() const { return parts_->loose_parts.all(); }

std::uint32_t World::add_trigger(const Trigger& trigger) {
  return parts_->triggers.add(trigger, parts_->joints);
}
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

std::string_view World::simd() const {
  return parts_->car_system.fleet().environment.kernels->name;
}

}  // namespace pileup
