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
/// Less new damage than this, and a dent less deep in metres, wait until a second has passed. In a
/// crowd they come all the time, and would take the room of other cars' motion.
constexpr float kSlightDamage = 0.02F, kSlightDent = 0.03F;

bool only_adds_damage(const wire::CarTraits& sent, wire::CarTraits now) {
  if (now.damage < sent.damage) return false;
  now.damage = sent.damage, now.dents = sent.dents, now.crush = sent.crush;
  return now == sent;
}

bool is_slight(const wire::CarTraits& sent, const wire::CarTraits& now) {
  for (std::size_t i = 0; i < now.dents.size(); ++i) {
    if (length(now.dents[i] - sent.dents[i]) > kSlightDent) return false;
  }
  return now.damage <= sent.damage + kSlightDamage && now.crush.lost == sent.crush.lost &&
         now.crush.hanging == sent.crush.hanging;
}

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
  timings_.resize(cars);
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
    const bool revised = rows.revisions[lane] != block.revisions[lane] &&
                         (game_.tick() >= timings_[id.index].next_look ||
                          cars.resets(id) != traits_[id.index].resets);
    if (!entered && !stale && !revised) continue;
    if (read_traits(id)) block.revisions[lane] = rows.revisions[lane];
  }
  wire::pack_cars(rows, block.shapes, game_.world().tick_rate(), packed);
  for (unsigned lane = 0; lane < kBlockCars; ++lane) {
    places_[first + lane] = packed[lane]
                                ? CarMap::PlacedCar{packed[lane]->motion.position, first + lane}
                                : CarMap::PlacedCar{};
  }
}

bool PackedCars::read_traits(CarId id) {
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
  if (traits == traits_[id.index] && !retuned_) return true;
  const auto second = static_cast<std::uint64_t>(game_.world().tick_rate());
  TraitTiming& timing = timings_[id.index];
  timing.next_look = game_.tick() + second / kTraitChangesPerSecond;
  const bool blow = !retuned_ && only_adds_damage(traits_[id.index], traits);
  if (blow && game_.tick() < timing.changed + second && is_slight(traits_[id.index], traits))
    return false;
  std::uint16_t& blows = cars_[id.index].blows;
  blows = blow ? std::min<std::uint16_t>(blows + 1, INT16_MAX) : 0;
  traits_[id.index] = traits;
  timing.changed = game_.tick();
  blocks_[id.index / kBlockCars].shapes.set(
      id.index % kBlockCars, wire::dented_shape(cars.specs()[traits.spec], traits.dents));
  ++cars_[id.index].version;
  return true;
}

}  // namespace pileup::replication
