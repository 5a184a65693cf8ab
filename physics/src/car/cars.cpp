// The checks at every entrance to the cars.
#include "pileup/physics/cars.h"

#include <fmt/core.h>

#include <utility>

#include "car/dents.h"

#include "car/car_system.h"
#include "pileup/physics/error.h"

namespace pileup {
namespace {

using car::Fleet;

constexpr std::size_t kLongestCarName = 256;
constexpr float kFarthestCarPoint = 100;

[[noreturn, gnu::noinline]] void refuse_car_input(const char* why) { throw InputError(why); }

std::uint32_t index_of(const Fleet& fleet, CarId car) {
  if (!fleet.roster.contains(car))
    refuse_car_input("car: the handle is null, or its car was removed");
  return car.index;
}

void check_spec(const Fleet& fleet, std::uint32_t spec) {
  if (spec >= fleet.specs.parameters.size())
    throw InputError(fmt::format("spec: there is no spec {}; the world has {}", spec,
                                 fleet.specs.parameters.size()));
}

void check_car_position(Position position) {
  if (!in_world(position))
    throw InputError(fmt::format("position: not a place within {} m of the origin", kWorldLimit));
}

void check_car_spawn(const Spawn& spawn) {
  check_car_position(spawn.position);
  if (!(std::abs(spawn.heading) <= 1e6F)) refuse_car_input("heading: not an angle");
}

void check_car_velocity(Vec3 velocity) {
  if (!(length(velocity) <= kMaxCarSpeed))
    throw InputError(fmt::format("velocity: not a speed of at most {} m/s", kMaxCarSpeed));
}

std::uint32_t index_or_none(const Fleet& fleet, CarId car) {
  return fleet.roster.contains(car) ? car.index : car::kNoCar;
}

Crush with_known_parts(const CrushLimits& limits, Crush crush) {
  const unsigned known = limits.breaks ? (1U << kCarParts) - 1 : 0;
  crush.lost &= static_cast<PartSet>(known);
  crush.hanging &= static_cast<PartSet>(known & ~unsigned{kWheelParts} & ~unsigned{crush.lost});
  return crush;
}

void give_crush(Fleet& fleet, std::uint32_t car, const Crush& crush) {
  const CrushLimits& limits = fleet.parameters_of(car).limits;
  car::reshape(fleet, car, with_known_parts(limits, crush), dents_of(limits, crush));
}

/// To within the rounding of a snapshot.
bool goes_with(const CrushLimits& limits, const Crush& crush, const CarPoints& dents) {
  return std::ranges::equal(crush == Crush{} ? CarPoints{} : dents_of(limits, crush), dents,
                            [](Vec3 a, Vec3 b) { return length(a - b) < 0.002F; });
}

}  // namespace

std::uint32_t Cars::add_spec(const CarSpec& spec) {
  Fleet& fleet = system_->fleet();
  validate(spec);
  if (fleet.specs.all.size() == kMaxCarSpecs)
    throw InputError(fmt::format("spec: a world holds at most {} specs", kMaxCarSpecs));
  fleet.specs.parameters.emplace_back(spec, fleet.environment.tick_rate);
  fleet.specs.all.push_back(spec);
  return static_cast<std::uint32_t>(fleet.specs.all.size() - 1);
}

void Cars::set_spec(std::uint32_t index, const CarSpec& spec) {
  Fleet& fleet = system_->fleet();
  check_spec(fleet, index);
  validate(spec);
  fleet.specs.all[index] = spec;
  const car::CarParameters old = std::exchange(
      fleet.specs.parameters[index], car::CarParameters(spec, fleet.environment.tick_rate));
  const car::CarParameters& params = fleet.specs.parameters[index];
  for (const CarId car : fleet.roster.all()) {
    if (fleet.colliders[car.index].spec != index) continue;
    if (old.rest != params.rest || old.limits != params.limits)
      give_crush(fleet, car.index, fleet.records[car.index].crush);
    fleet.tune(car.index);
    fleet.block_of(car.index).strayed |= car::lane_bit(Fleet::lane_of(car.index));
  }
}

std::span<const CarSpec> Cars::specs() const { return system_->fleet().specs.all; }

CarId Cars::add(const CarDef& def) {
  Fleet& fleet = system_->fleet();
  check_spec(fleet, def.spec);
  check_car_spawn(def.spawn);
  check_car_velocity(def.velocity);
  if (def.name.size() > kLongestCarName)
    throw InputError(fmt::format("name: longer than {} bytes", kLongestCarName));
  if (find(def.name))
    throw InputError(fmt::format("name: there is already a car called '{}'", def.name));
  if (fleet.roster.all().size() == kMaxCars)
    throw InputError(fmt::format("car: a world holds at most {} cars", kMaxCars));
  return fleet.roster.id(fleet.add(def));
}

void Cars::remove(CarId car) { system_->fleet().remove(index_of(system_->fleet(), car)); }

bool Cars::contains(CarId car) const { return system_->fleet().roster.contains(car); }

CarId Cars::find(std::string_view name) const { return system_->fleet().roster.find(name); }

std::span<const CarId> Cars::all() const { return system_->fleet().roster.all(); }

void Cars::set_controls(CarId car, const Controls& controls) {
  Fleet& fleet = system_->fleet();
  car::CarBlock& block = fleet.block_of(index_of(fleet, car));
  if (!is_finite({controls.throttle, controls.steer, controls.brake}))
    refuse_car_input("controls: throttle, steer and brake must be finite numbers");
  const unsigned lane = Fleet::lane_of(car.index);
  // Callers tend to go through the cars in order, and blocks are far apart in memory.
  constexpr std::uint32_t kAhead = 4 * kBlockCars;
  if (lane == 0 && car.index + kAhead < fleet.records.size()) {
    const car::CarBlock& later = fleet.block_of(car.index + kAhead);
    for (const LaneFloats* row : {&later.throttle, &later.steer, &later.brake, &later.handbrake})
      __builtin_prefetch(row, 1);
  }
  block.throttle[lane] = std::min(std::max(controls.throttle, -1.0F), 1.0F);
  block.steer[lane] = std::min(std::max(controls.steer, -1.0F), 1.0F);
  block.brake[lane] = std::min(std::max(controls.brake, 0.0F), 1.0F);
  block.handbrake[lane] = controls.handbrake ? 1 : 0;
}

Controls Cars::controls(CarId car) const {
  return system_->fleet().controls(index_of(system_->fleet(), car));
}

void Cars::change_spec(CarId car, std::uint32_t spec) {
  Fleet& fleet = system_->fleet();
  const std::uint32_t index = index_of(fleet, car);
  check_spec(fleet, spec);
  if (spec == fleet.colliders[index].spec) return;
  const auto centre_height = [&] {
    return fleet.parameters_of(index).ride_height - fleet.parameters_of(index).rest[0].y;
  };
  const float before = centre_height();
  const Vec3 up = motion(car).up;
  fleet.colliders[index].spec = static_cast<std::uint16_t>(spec);
  // Its wheels stay on the road.
  CarPoints lift;
  lift.fill(up * (centre_height() - before));
  fleet.add_to_points(index, lift);
  fleet.refresh_stale_blocks();
  give_crush(fleet, index, fleet.records[index].crush);
  fleet.tune(index);
}

void Cars::set_filter(CarId car, Filter filter) {
  system_->fleet().colliders[index_of(system_->fleet(), car)].filter = filter;
  system_->fleet().revise(car.index);
}
Filter Cars::filter(CarId car) const {
  return system_->fleet().colliders[index_of(system_->fleet(), car)].filter;
}
void Cars::set_ghost(CarId car, bool ghost) {
  system_->fleet().colliders[index_of(system_->fleet(), car)].ghost = ghost;
  system_->fleet().revise(car.index);
}
bool Cars::ghost(CarId car) const {
  return system_->fleet().colliders[index_of(system_->fleet(), car)].ghost;
}
std::uint32_t Cars::spec_index(CarId car) const {
  return system_->fleet().colliders[index_of(system_->fleet(), car)].spec;
}
std::string_view Cars::name(CarId car) const {
  return system_->fleet().records[index_of(system_->fleet(), car)].name;
}

CarMotion Cars::motion(CarId car) const {
  const Fleet& fleet = system_->fleet();
  const car::CarBlock& block = fleet.block_of(index_of(fleet, car));
  const unsigned lane = Fleet::lane_of(car.index);
  return {fleet.position(car.index),
          block.move.get(lane) * static_cast<float>(fleet.environment.tick_rate),
          block.forward.get(lane), block.up.get(lane)};
}

CarPoints Cars::points(CarId car) const {
  const Fleet& fleet = system_->fleet();
  CarPoints result = fleet.points(index_of(fleet, car));
  const Vec3 centre = fleet.block_of(car.index).centre.get(Fleet::lane_of(car.index));
  for (Vec3& point : result) point -= centre;
  return result;
}

CarPoints Cars::dents(CarId car) const {
  return system_->fleet().records[index_of(system_->fleet(), car)].dents;
}

CarState Cars::state(CarId car) const {
  return system_->fleet().state(index_of(system_->fleet(), car));
}

void Cars::set_state(CarId car, const CarState& state) {
  Fleet& fleet = system_->fleet();
  const std::uint32_t index = index_of(fleet, car);
  check_car_position(state.position);
  for (int i = 0; i < 8; ++i) {
    check_car_velocity(state.velocities[i]);
    if (length(state.points[i]) <= kFarthestCarPoint && length(state.dents[i]) <= kFarthestCarPoint)
      continue;
    throw InputError(fmt::format("points: point {} or its dent is not within {} m of the car", i,
                                 kFarthestCarPoint));
  }
  CarState bounded = state;
  const CrushLimits& limits = fleet.parameters_of(index).limits;
  bounded.dents = bounded_dents(limits, state.dents);
  if (!goes_with(limits, state.crush, bounded.dents))
    bounded.crush = crush_for(limits, bounded.dents);
  bounded.crush = with_known_parts(limits, bounded.crush);
  fleet.set_state(index, bounded);
}

unsigned Cars::grounded_wheels(CarId car) const {
  const Fleet& fleet = system_->fleet();
  return static_cast<unsigned>(
      fleet.block_of(index_of(fleet, car)).grounded[Fleet::lane_of(car.index)]);
}

void Cars::apply_impulse(CarId car, Vec3 impulse) {
  Fleet& fleet = system_->fleet();
  const Vec3 change = impulse / fleet.parameters_of(index_of(fleet, car)).mass;
  if (!(length(change) <= kMaxCarSpeed))
    throw InputError(fmt::format("impulse: must change the speed by at most {} m/s", kMaxCarSpeed));
  CarPoints changes;
  changes.fill(change * fleet.environment.dt);
  fleet.add_to_moves(car.index, changes);
  fleet.refresh_stale_blocks();
}

Crush Cars::crush(CarId car) const {
  return system_->fleet().records[index_of(system_->fleet(), car)].crush;
}

float Cars::damage(CarId car) const {
  return system_->fleet().records[index_of(system_->fleet(), car)].damage;
}

void Cars::set_damage(CarId car, float damage) {
  Fleet& fleet = system_->fleet();
  const std::uint32_t index = index_of(fleet, car);
  if (!(damage >= 0 && damage <= 1)) refuse_car_input("damage: must be from 0 to 1");
  Crush crush = even_crush(damage);
  loosen_parts(crush);
  const Crush before = fleet.records[index].crush;
  crush.lost |= static_cast<PartSet>(crush.hanging & before.lost);
  give_crush(fleet, index, crush);
  fleet.note_shedding(index, before);
}

void Cars::repair(CarId car) {
  if (crush(car) != Crush{}) give_crush(system_->fleet(), car.index, {});
}

void Cars::reset(CarId car, const Spawn& spawn) {
  check_car_spawn(spawn);
  car::reset(system_->fleet(), index_of(system_->fleet(), car), spawn);
}

std::uint32_t Cars::resets(CarId car) const {
  return system_->fleet().records[index_of(system_->fleet(), car)].resets;
}

bool Cars::has_room(const Spawn& spawn, std::uint32_t spec, CarId ignored) const {
  const Fleet& fleet = system_->fleet();
  check_spec(fleet, spec);
  check_car_spawn(spawn);
  return car::has_room(fleet, spawn, spec, index_or_none(fleet, ignored));
}

std::optional<Spawn> Cars::free_spot(const Spawn& wanted, std::uint32_t spec, CarId ignored) const {
  Fleet& fleet = system_->fleet();
  check_spec(fleet, spec);
  check_car_spawn(wanted);
  return system_->spots().find(wanted, spec, index_or_none(fleet, ignored));
}

bool Cars::overlaps_another(CarId car) const {
  const Fleet& fleet = system_->fleet();
  const Position centre = fleet.position(index_of(fleet, car));
  return car::overlaps_a_car(fleet, centre, fleet.hull(car.index, centre), car.index);
}

std::size_t Cars::touching_pairs() const { return system_->fleet().paired.touching; }

void Cars::near(Position centre, float radius, std::vector<CarId>& found) const {
  const Fleet& fleet = system_->fleet();
  found.clear();
  if (!is_finite(centre - Position{}) || std::isnan(radius))
    refuse_car_input("near: the centre and radius must be numbers");
  // Whole metres, from which the cars' origins differ exactly.
  const Position whole{std::floor(centre.x), std::floor(centre.y), std::floor(centre.z)};
  const Vec3 origin = whole - Position{}, rest = centre - whole;
  fleet.grid.visit_near(centre.x, centre.z, std::max(radius, 0.0F), [&](std::uint32_t car) {
    const car::CarBlock& block = fleet.block_of(car);
    const unsigned lane = Fleet::lane_of(car);
    if (length_squared((block.origin.get(lane) - origin) + (block.centre.get(lane) - rest)) <=
        radius * radius)
      found.push_back(fleet.roster.id(car));
  });
}

std::size_t CarRows::count(const Cars& cars) { return cars.system_->fleet().blocks.size(); }

const CarRows& CarRows::of(const Cars& cars, std::size_t block) {
  return cars.system_->fleet().blocks[block];
}

}  // namespace pileup
