#include "car/car_system.h"

#include "car/dents.h"

namespace pileup {
namespace {

/// About a tenth of a millisecond of work: less is not worth waking a thread for.
constexpr std::size_t kBlocksPerRun = 32;

void slow_to_limit(car::Fleet& fleet, std::uint32_t car) {
  const float excess = 1 - 0.999F * kMaxCarSpeed * fleet.environment.dt /
                               fleet.block_of(car).travel[car::Fleet::lane_of(car)];
  CarPoints changes = fleet.moves(car);
  for (Vec3& change : changes) change *= -excess;
  fleet.add_to_moves(car, changes);
}

}  // namespace

CarSystem::CarSystem(const Ground& ground, const car::PropView& props, Workers& workers,
                     int tick_rate, std::string_view simd, float damage)
    : workers_(workers),
      fleet_({&ground, &GroundIndex::of(ground), &props, &car::kernels_for(simd), tick_rate,
              1.0F / static_cast<float>(tick_rate), damage}) {
  steppers_.reserve(workers.threads());
  for (int thread = 0; thread < workers.threads(); ++thread) steppers_.emplace_back(fleet_);
}

void CarSystem::step(std::vector<Contact>& contacts) {
  summaries_.resize(fleet_.blocks.size());
  island_cars_.clear();
  island_cars_.reserve(fleet_.room());
  contacts.reserve(4 * fleet_.room());
  fleet_.refresh_stale_blocks();

  pairs_.solve(broad_phase_.update(), contacts);
  workers_.for_each(fleet_.blocks.size(), kBlocksPerRun,
                    [this](std::size_t begin, std::size_t end, int thread) {
                      for (auto block = static_cast<std::uint32_t>(begin); block < end; ++block)
                        summaries_[block] = steppers_[thread].step(block);
                    });

  fleet_.longest_travel = 0;
  for (std::uint32_t block = 0; block < fleet_.blocks.size(); ++block) {
    if (const std::size_t later = block + 8;
        later < fleet_.blocks.size() && summaries_[later].left_cell != 0) {
      __builtin_prefetch(&fleet_.blocks[later].origin.x);
      __builtin_prefetch(&fleet_.blocks[later].origin.z);
    }
    fleet_.longest_travel = std::max(fleet_.longest_travel, summaries_[block].longest_travel);
    attend(block, summaries_[block]);
  }
  for (const Contact& hit : contacts) {
    const std::uint32_t car = hit.a.car.index;
    const float kick = length(fleet_.paired.motions[car].kick) / fleet_.environment.dt;
    car::leave_dents(fleet_, hit, hit.impulse,
                     kick * fleet_.parameters_of(car).mass * hit.speed / 2);
  }
  fleet_.refresh_stale_blocks();
  ++fleet_.tick;
}

/// Mends whatever a step left wrong in a block, one car at a time.
void CarSystem::attend(std::uint32_t block, const car::BlockSummary& summary) {
  const auto each = [&](car::LaneSet lanes, const auto& visit) {
    car::for_each_lane(lanes, [&](unsigned lane) { visit(block * kBlockCars + lane); });
  };
  each(summary.left_cell & ~summary.bad, [&](std::uint32_t car) {
    fleet_.grid.put(car, fleet_.blocks[block].origin.get(car::Fleet::lane_of(car)));
  });
  each(summary.bad, [&](std::uint32_t car) {
    const Spawn home = fleet_.records[car].home;
    car::reset(fleet_, car, spots_.find(home, fleet_.colliders[car].spec, car).value_or(home));
  });
  each(summary.too_fast & ~summary.bad, [&](std::uint32_t car) { slow_to_limit(fleet_, car); });
  each(summary.crushed & ~summary.bad, [&](std::uint32_t car) { car::reshape(fleet_, car); });
  each(summary.in_island, [&](std::uint32_t car) { island_cars_.push_back(car); });
}

void CarSystem::restore(const Saved& saved) {
  const car::Environment own = fleet_.environment;
  fleet_ = saved.fleet;
  fleet_.environment = own;
  broad_phase_.restore(saved.broad_phase);
  spots_.forget();
}

void CarSystem::hash(Hasher& hasher) const {
  for (const CarId car : fleet_.roster.all()) {
    hasher.add(std::uint64_t{car.index});
    hasher.add(fleet_.origin(car.index));
    for (const CarPoints& values :
         {fleet_.points(car.index), fleet_.moves(car.index), fleet_.records[car.index].dents}) {
      for (const Vec3 value : values) hasher.add(value);
    }
    const Crush& crush = fleet_.records[car.index].crush;
    for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 6>>(crush.depths))
      hasher.add(word);
    hasher.add(std::uint64_t{crush.hanging} << 16 | crush.lost);
  }
}

}  // namespace pileup
