#include "car/car_system.h"

#include "car/block_stepper.h"
#include "car/dents.h"
#include "car/pair_solver.h"
#include "car/placement.h"

namespace pileup {
namespace car {
namespace {

/// About a tenth of a millisecond of work: less is not worth waking a thread for.
constexpr std::size_t kBlocksPerRun = 32;
/// The most that one wheel loads the car under it, in multiples of that car's weight.
constexpr float kHeaviestWheel = 3;

void slow_to_limit(Fleet& fleet, std::uint32_t car) {
  const float excess =
      1 - 0.999F * kMaxCarSpeed * fleet.dt / fleet.block_of(car).travel[Fleet::lane_of(car)];
  CarPoints changes = fleet.moves(car);
  for (Vec3& change : changes) change *= -excess;
  fleet.add_to_moves(car, changes);
}

/// Mends whatever a step left wrong in a block, one car at a time.
void attend(Fleet& fleet, std::uint32_t block, const BlockSummary& summary) {
  const std::uint32_t first = block * kBlockCars;
  for_each_lane(summary.left_cell & ~summary.bad, [&](unsigned lane) {
    fleet.grid.put(first + lane, fleet.blocks[block].origin.get(lane));
  });
  for_each_lane(summary.bad, [&](unsigned lane) {
    const std::uint32_t car = first + lane;
    const Spawn home = fleet.records[car].home;
    reset(fleet, car, free_spot(fleet, home, fleet.colliders[car].spec, car).value_or(home));
  });
  for_each_lane(summary.too_fast & ~summary.bad,
                [&](unsigned lane) { slow_to_limit(fleet, first + lane); });
  for_each_lane(summary.crushed & ~summary.bad, [&](unsigned lane) {
    reshape(fleet, first + lane, fleet.records[first + lane].dents);
  });
}

/// A car bears the wheels that stood on it in the last tick.
void load_carriers(Fleet& fleet) {
  for (const Stand& stand : fleet.last_stands) {
    for (const Stand::SupportedWheel& wheel : stand.wheels) {
      if (!wheel.supported || wheel.carrier == kNoCar || fleet.generations[wheel.carrier] == 0 ||
          !is_finite(wheel.impulse))
        continue;
      const CarParameters& params = fleet.parameters_of(wheel.carrier);
      const Position centre = fleet.position(wheel.carrier);
      const Weights weights =
          trilinear_weights(fleet.hull(wheel.carrier, centre), wheel.surface.point - centre);
      // A far heavier car would fling its carrier away; the hulls' contact bears the rest.
      const Vec3 impulse =
          wheel.impulse * std::min(1.0F, kHeaviestWheel * kGravity * fleet.dt * params.mass /
                                             (length(wheel.impulse) + 1e-9F));
      CarPoints changes;
      for (int i = 0; i < 8; ++i)
        changes[i] =
            impulse * (-weights[i] * fleet.dt / (params.mass * mass_share(i, params.bottom_mass)));
      fleet.add_to_moves(wheel.carrier, changes);
    }
  }
}

void retire_stands(Fleet& fleet) {
  fleet.last_stands.swap(fleet.stands);
  fleet.stands.clear();
  for (std::uint32_t i = 0; i < fleet.last_stands.size(); ++i)
    fleet.records[fleet.last_stands[i].car].last_stand = i;
}

void leave_dents(Fleet& fleet, const CarHit& hit) {
  const Contact& contact = hit.contact;
  const auto strike = [&](CarId car, Vec3 normal) {
    if (car)
      dent(fleet, car.index, contact.position, normal,
           contact.impulse * hit.harshness / fleet.parameters_of(car.index).mass);
  };
  strike(contact.a.car, contact.normal);
  strike(contact.b.car, -contact.normal);
}

}  // namespace
}  // namespace car

struct CarSystem::Stages {
  Workers& workers;
  car::BroadPhase broad_phase;
  car::PairSolver pairs;
  std::vector<car::BlockStepper> steppers;   ///< By thread.
  std::vector<car::BlockSummary> summaries;  ///< By block.
  std::vector<car::CarHit> hits;
};

CarSystem::CarSystem(const Ground& ground, Workers& workers, int tick_rate, std::string_view simd)
    : fleet_(std::make_unique<car::Fleet>(ground, tick_rate, simd)),
      stages_(new Stages{workers, {*fleet_, workers}, {*fleet_, workers}}) {
  stages_->steppers.reserve(workers.threads());
  for (int thread = 0; thread < workers.threads(); ++thread)
    stages_->steppers.emplace_back(*fleet_);
}

CarSystem::~CarSystem() = default;

void CarSystem::step(std::vector<Contact>& contacts) {
  car::Fleet& fleet = *fleet_;
  auto& [workers, broad_phase, pairs, steppers, summaries, hits] = *stages_;
  if (summaries.size() < fleet.blocks.size()) {
    summaries.resize(fleet.blocks.size());
    const std::size_t room = std::max<std::size_t>(fleet.room(), kBlockCars);
    hits.reserve(4 * room), fleet.stands.reserve(room), fleet.last_stands.reserve(room);
    fleet.stale_blocks.reserve(2 * fleet.blocks.capacity());
  }
  fleet.spot_searches.clear();
  car::load_carriers(fleet);
  fleet.refresh_stale_blocks();

  hits.clear();
  pairs.solve(broad_phase.update(), hits);
  workers.for_each(fleet.blocks.size(), car::kBlocksPerRun,
                   [this](std::size_t begin, std::size_t end, int thread) {
                     for (auto block = static_cast<std::uint32_t>(begin); block < end; ++block)
                       stages_->summaries[block] = stages_->steppers[thread].step(block);
                   });

  const auto between_cars = static_cast<std::ptrdiff_t>(hits.size());
  for (car::BlockStepper& stepper : steppers) {
    hits.insert(hits.end(), stepper.hits.begin(), stepper.hits.end());
    stepper.hits.clear();
  }
  std::sort(hits.begin() + between_cars, hits.end(),
            [](const car::CarHit& a, const car::CarHit& b) {
              return a.contact.a.car.index < b.contact.a.car.index;
            });

  fleet.longest_travel = 0;
  for (std::uint32_t block = 0; block < fleet.blocks.size(); ++block) {
    if (const std::size_t later = block + 8;
        later < fleet.blocks.size() && summaries[later].left_cell != 0) {
      __builtin_prefetch(&fleet.blocks[later].origin.x);
      __builtin_prefetch(&fleet.blocks[later].origin.z);
    }
    fleet.longest_travel = std::max(fleet.longest_travel, summaries[block].longest_travel);
    car::attend(fleet, block, summaries[block]);
  }
  car::retire_stands(fleet);
  for (const car::CarHit& hit : hits) {
    car::leave_dents(fleet, hit);
    contacts.push_back(hit.contact);
  }
  fleet.refresh_stale_blocks();
  ++fleet.tick;
}

CarId CarSystem::id(std::uint32_t car) const { return fleet_->id(car); }

Position CarSystem::position(std::uint32_t car) const { return fleet_->position(car); }

float CarSystem::reach(std::uint32_t car) const {
  return fleet_->colliders[car].radius + fleet_->block_of(car).travel[car::Fleet::lane_of(car)];
}

CarBody CarSystem::body(std::uint32_t car) const {
  const car::CarParameters& params = fleet_->parameters_of(car);
  const CarState state = fleet_->state(car);
  CarBody body{.position = state.position,
               .points = state.points,
               .velocities = state.velocities,
               .filter = fleet_->colliders[car].filter};
  for (int i = 0; i < 8; ++i) body.masses[i] = params.mass * car::mass_share(i, params.bottom_mass);
  body.wheels.fill(params.wheel);
  const std::uint32_t stand = fleet_->records[car].last_stand;
  if (stand < fleet_->last_stands.size() && fleet_->last_stands[stand].car == car) {
    for (int i = 0; i < 4; ++i)
      body.tyre_impulses[i] = fleet_->last_stands[stand].wheels[i].tyre_impulse;
  }
  return body;
}

void CarSystem::overlap(const Bounds& box, std::vector<std::uint32_t>& found) const {
  found.clear();
  const Position middle = lerp(box.min, box.max, 0.5);
  const Vec3 half = box.max - middle;
  fleet_->grid.visit_near(
      middle.x, middle.z,
      std::max(half.x, half.z) + fleet_->largest_radius + fleet_->longest_travel,
      [&](std::uint32_t car) {
        const Vec3 apart = position(car) - middle;
        if (length_squared(apart - car::clamped(apart, half)) <= reach(car) * reach(car))
          found.push_back(car);
      });
}

void CarSystem::push(std::uint32_t car, const CarPoints& velocity_changes) {
  CarPoints changes = velocity_changes;
  for (Vec3& change : changes)
    change = is_finite(change)
                 ? car::clamped(change, {kMaxCarSpeed, kMaxCarSpeed, kMaxCarSpeed}) * fleet_->dt
                 : Vec3{};
  fleet_->add_to_moves(car, changes);
}

void CarSystem::shift(std::uint32_t car, const CarPoints& offsets) {
  if (std::ranges::all_of(offsets, [](Vec3 offset) { return length(offset) < car::kCellSize; }))
    fleet_->add_to_points(car, offsets);
}

void CarSystem::support(std::uint32_t car, int wheel, const WheelSupport& surface) {
  fleet_->support(car, wheel, surface, car::kNoCar);
}

void CarSystem::dent(std::uint32_t car, Position where, Vec3 normal, float speed) {
  car::dent(*fleet_, car, where, normal, speed);
}

void CarSystem::set_prop_probes(PropProbes probes) { fleet_->props = std::move(probes); }

std::size_t CarSystem::touching_pairs() const { return stages_->pairs.touching(); }

void CarSystem::hash(Hasher& hasher) const {
  for (const CarId car : fleet_->ids) {
    hasher.add(std::uint64_t{car.index});
    hasher.add(fleet_->origin(car.index));
    for (const CarPoints& values :
         {fleet_->points(car.index), fleet_->moves(car.index), fleet_->records[car.index].dents}) {
      for (const Vec3 value : values) hasher.add(value);
    }
  }
}

std::string_view CarSystem::simd() const { return fleet_->kernels.name; }

}  // namespace pileup
