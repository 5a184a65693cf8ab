#include "pileup/replication/packed_cars.h"

#include <utility>

#include "pileup/physics/detail/prefetch.h"
#include "pileup/physics/workers.h"

namespace pileup::replication {
namespace {

constexpr std::size_t kBlocksPerJob = 128;
/// A car's traits change at most this often, but for a reset. Until a new dent is seen, the wobble
/// carries it.
constexpr int kTraitChangesPerSecond = 10;

}  // namespace

void PackedCars::note_events() {
  const game::TickEvents& events = game_.events();
  if (events.new_world) resize(0);
  retuned_ = retuned_ || !events.specs.empty();
  for (const CarId id : events.selections) {
    if (id.index < cars_.size()) blocks_[id.index / kBlockCars].stale = true;
  }
}

void PackedCars::resize(std::size_t blocks) {
  const std::size_t cars = blocks * kBlockCars;
  blocks_.resize(blocks);
  generations_.resize(cars);
  cars_.resize(cars);
  traits_.resize(cars);
  next_change_.resize(cars);
  places_.resize(cars);
}

void PackedCars::pack(Workers& workers) {
  resize(CarRows::count(game_.world().cars()));
  workers.for_each(blocks_.size(), kBlocksPerJob, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t block = begin; block < end; ++block) {
      if (block + 1 < end) prefetch_block(block + 1);
      pack_block(block);
    }
  });
  retuned_ = false;
  map_.build(places_);
}

void PackedCars::prefetch_block(std::size_t index) const {
  prefetch_whole(CarRows::of(game_.world().cars(), index));
  prefetch_whole(blocks_[index]);
  for (std::size_t lane = 0; lane < kBlockCars; ++lane)
    __builtin_prefetch(&cars_[index * kBlockCars + lane], 1);
}

void PackedCars::pack_block(std::size_t index) {
  const Cars& cars = game_.world().cars();
  const CarRows& rows = CarRows::of(cars, index);
  PackedBlock& block = blocks_[index];
  const auto first = static_cast<std::uint32_t>(index * kBlockCars);
  const bool stale = std::exchange(block.stale, false) || retuned_;
  std::array<wire::PackedCar*, kBlockCars> packed{};
  for (unsigned lane = 0; lane < kBlockCars; ++lane) {
    const CarId id{first + lane, rows.generations[lane]};
    const bool entered = std::exchange(generations_[id.index], id.generation) != id.generation;
    if (!id) continue;
    packed[lane] = &cars_[id.index].packed;
    const bool revised =
        rows.revisions[lane] != block.revisions[lane] &&
        (game_.tick() >= next_change_[id.index] || cars.resets(id) != traits_[id.index].resets);
    if (!entered && !stale && !revised) continue;
    block.revisions[lane] = rows.revisions[lane];
    read_traits(id);
  }
  wire::pack_cars(rows, block.shapes, game_.world().tick_rate(), packed);
  for (unsigned lane = 0; lane < kBlockCars; ++lane) {
    places_[first + lane] = packed[lane]
                                ? CarMap::PlacedCar{packed[lane]->motion.position, first + lane}
                                : CarMap::PlacedCar{};
  }
}

void PackedCars::read_traits(CarId id) {
  const Cars& cars = game_.world().cars();
  const game::Selection selection = game_.selection(id);
  wire::CarTraits traits{id,
                         game_.owner(id),
                         cars.spec_index(id),
                         cars.resets(id),
                         cars.ghost(id),
                         cars.filter(id),
                         selection.prop,
                         selection.pulling,
                         cars.damage(id),
                         cars.dents(id),
                         cars.crush(id)};
  wire::round_damage(traits);
  if (traits == traits_[id.index] && !retuned_) return;
  traits_[id.index] = traits;
  next_change_[id.index] =
      game_.tick() + static_cast<std::uint64_t>(game_.world().tick_rate() / kTraitChangesPerSecond);
  blocks_[id.index / kBlockCars].shapes.set(
      id.index % kBlockCars, wire::dented_shape(cars.specs()[traits.spec], traits.dents));
  ++cars_[id.index].version;
}

}  // namespace pileup::replication
