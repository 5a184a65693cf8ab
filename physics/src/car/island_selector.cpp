#include "car/island_selector.h"

#include <numeric>

#include "disjoint_sets.h"

namespace pileup::car {

IslandSelector::IslandSelector(Fleet& fleet, Workers& workers) : fleet_(fleet), workers_(workers) {
  surroundings_.reserve(workers.threads());
  for (int thread = 0; thread < workers.threads(); ++thread)
    surroundings_.emplace_back(fleet.environment);
}

void IslandSelector::select(PairContacts& contacts) {
  constexpr std::size_t kBodiesPerSearch = 256;
  const std::span<const std::uint32_t> cars = contacts.cars();
  closings_.reserve(fleet_.room()), selected_.reserve(fleet_.room()),
      parents_.reserve(fleet_.room());
  closings_.assign(cars.size(), -1);
  selected_.assign(cars.size(), 0);
  for (const PairCandidate& candidate : contacts.candidates()) {
    if (!candidate.touching) continue;
    for (const std::uint32_t body : {candidate.a, candidate.b}) {
      closings_[body] = std::max(closings_[body], candidate.closing);
      selected_[body] |= candidate.stacked ? 1 : 0;
    }
  }
  workers_.for_each(
      cars.size(), kBodiesPerSearch, [&](std::size_t begin, std::size_t end, int thread) {
        for (std::size_t i = begin; i < end; ++i) {
          if (closings_[i] >= 0 && needs_island(cars[i], closings_[i], surroundings_[thread]))
            selected_[i] = 1;
        }
      });
  if (std::ranges::count(selected_, 1) == 0) return;

  parents_.resize(cars.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  for (const PairCandidate& candidate : contacts.candidates()) {
    if (candidate.touching) disjoint_sets::unite(parents_, candidate.a, candidate.b);
  }
  for (std::uint32_t i = 0; i < cars.size(); ++i)
    selected_[disjoint_sets::root_of(parents_, i)] |= selected_[i];
  for (std::uint32_t i = 0; i < cars.size(); ++i) {
    selected_[i] = selected_[disjoint_sets::root_of(parents_, i)];
    if (selected_[i] != 0) fleet_.send_to_island(cars[i]);
  }
  for (PairCandidate& candidate : contacts.candidates()) {
    if (!candidate.touching || selected_[candidate.a] == 0) continue;
    candidate.touching = false;
    candidate.pair->forget_impulses();
  }
}

bool IslandSelector::needs_island(std::uint32_t car, float closing,
                                  CarSurroundings& surroundings) const {
  const MotionCache& motion = fleet_.paired.motions[car];
  const LaneSet lane = lane_bit(Fleet::lane_of(car));
  if (!motion.grounded || (fleet_.paired.bound_for_islands[car / kBlockCars] & lane) != 0)
    return true;
  const CarBlock& block = fleet_.block_of(car);
  const PropView& props = *fleet_.environment.props;
  const float pushed = closing + kFastestParting * fleet_.environment.dt;
  const auto reach = [&] { return fleet_.reach_box(car).grown(pushed); };
  if (((block.in_island | ~block.clear) & lane) == 0 &&
      ((block.open & lane) != 0 || !props.any_fixed_near(reach())) &&
      !(props.any_moving() && props.any_moving_near(reach())))
    return false;
  CarSweep sweep(fleet_, car);
  // Other cars push it along the road, so the road itself comes no nearer.
  const Vec3 ahead = sweep.axes.forward * pushed, aside = sweep.axes.left * pushed;
  for (int i = 0; i < 8; ++i)
    sweep.points[i] += aside * corner_side(i).x + ahead * corner_side(i).z;
  surroundings.gather(sweep);
  return surroundings.hull_meets_anything(sweep);
}

}  // namespace pileup::car
