#include "car/broad_phase.h"

#include <algorithm>
#include <utility>

#include "car/surroundings.h"
#include "pileup/physics/detail/counting_sort.h"
#include "pileup/physics/detail/fastest.h"

namespace pileup::car {
namespace {

/// About a twentieth of a millisecond of work.
constexpr std::size_t kRenewalsPerRun = 128;
/// Covers the rounding of world floats at the world's edge.
constexpr float kRounding = 0.15F;

}  // namespace

BroadPhase::BroadPhase(Fleet& fleet, Workers& workers)
    : fleet_(fleet),
      workers_(workers),
      bound_ticks_(std::bit_floor(static_cast<std::uint32_t>(fleet.environment.tick_rate) / 3)),
      finds_(workers.threads()) {}

/// Blocks take turns, so that every tick has the same share of renewals.
std::uint32_t BroadPhase::ticks_left(std::uint32_t block) const {
  return bound_ticks_ - ((static_cast<std::uint32_t>(fleet_.tick) + block) & (bound_ticks_ - 1));
}

std::span<CarPair> BroadPhase::update() {
  renewing_.resize(fleet_.blocks.size());
  paired_.resize(fleet_.blocks.size());
  if (bounds_.size() < fleet_.records.size()) {
    bounds_.resize(fleet_.records.size());
    const std::size_t room = fleet_.room() * kPairsPerCar;
    pairs_.reserve(room);
    merged_.reserve(room);
    sorted_.reserve(2 * room), starts_.reserve(fleet_.room() + 1);
    for (FoundPairs& finds : finds_) finds.list.reserve(2 * room);
  }
  if (const std::uint64_t changes = fleet_.environment.props->fixed_changes();
      std::exchange(fixed_changes_, changes) != changes) {
    for (CarBlock& block : fleet_.blocks) block.open = 0;
  }
  workers_.for_each(renewing_.size(), kRenewalsPerRun,
                    [&](std::size_t begin, std::size_t end, int) {
                      for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
                        CarBlock& block = fleet_.blocks[index];
                        const LaneSet strayed = std::exchange(block.strayed, 0);
                        renewing_[index] =
                            ticks_left(index) == bound_ticks_ ? block.alive : strayed & block.alive;
                      }
                      for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index)
                        renew_bounds(index);
                    });
  workers_.for_each(
      renewing_.size(), kRenewalsPerRun, [&](std::size_t begin, std::size_t end, int thread) {
        for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
          for_each_lane(renewing_[index], [&](unsigned lane) {
            fastest([&] { find_pairs(index * kBlockCars + lane, finds_[thread].list); });
          });
        }
      });
  merge_finds();
  keep_motions();
  return pairs_;
}

void BroadPhase::keep_motions() {
  std::ranges::fill(paired_, 0);
  for (const CarPair& pair : pairs_) {
    for (const std::uint32_t car : {pair.a, pair.b})
      paired_[car / kBlockCars] |= lane_bit(Fleet::lane_of(car));
  }
  workers_.for_each(
      paired_.size(), 4 * kRenewalsPerRun, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin; index < end; ++index) {
          for_each_lane(paired_[index] & ~fleet_.paired.lanes[index], [&](unsigned lane) {
            fleet_.paired.motions[index * kBlockCars + lane].copy(fleet_.blocks[index], lane);
          });
        }
      });
  fleet_.paired.lanes.swap(paired_);
}

void BroadPhase::renew_bounds(std::uint32_t index) {
  CarBlock& block = fleet_.blocks[index];
  const auto ticks = static_cast<float>(ticks_left(index));
  for_each_lane(renewing_[index], [&](unsigned lane) {
    const std::uint32_t car = index * kBlockCars + lane;
    const Vec3 centre = block.centre.get(lane), move = block.move.get(lane);
    const float radius = fleet_.colliders[car].radius + kSlack;
    block.expected.set(lane, centre);
    block.bound_move.set(lane, move);
    bounds_[car] = {block.origin.get(lane) + centre, move, radius,
                    static_cast<std::uint32_t>(fleet_.tick)};
    const Position from = fleet_.position(car);
    set_membership(block.clear, lane,
                   is_clear_course(*fleet_.environment.index, from, move * ticks, radius));
    set_membership(
        block.open, lane,
        !fleet_.environment.props->any_fixed_near(Aabb::around(from, radius).swept(move * ticks)));
  });
}

void BroadPhase::find_pairs(std::uint32_t car, std::vector<FoundPair>& found) const {
  const SweptBound& own = bounds_[car];
  const std::uint32_t own_ticks = ticks_left(car / kBlockCars);
  const auto ticks = static_cast<float>(own_ticks);
  const Vec3 midway = own.start + own.move * (ticks / 2);
  const float reach =
      own.radius + fleet_.specs.largest_radius + 2 * kSlack + kRounding +
      (std::max(std::abs(own.move.x), std::abs(own.move.z)) / 2 + fleet_.longest_travel) * ticks;
  fleet_.grid.visit_near(midway.x, midway.z, reach, [&](std::uint32_t other) {
    const SweptBound& theirs = bounds_[other];
    const auto age = static_cast<float>(own.tick - theirs.tick);
    const float range = own.radius + theirs.radius + kRounding;
    const Vec3 apart = (theirs.start - own.start) + theirs.move * age,
               drift = theirs.move - own.move;
    const float spare = std::max(std::abs(apart.x) - std::abs(drift.x) * ticks,
                                 std::abs(apart.z) - std::abs(drift.z) * ticks);
    if (spare > range) return;
    const std::uint32_t shared = std::min(own_ticks, ticks_left(other / kBlockCars));
    const float when = std::clamp(-dot(apart, drift) / (length_squared(drift) + 1e-12F), 0.0F,
                                  static_cast<float>(shared));
    if (length_squared(apart + drift * when) > range * range || other == car) return;
    found.push_back(
        {CarPair{std::min(car, other), std::max(car, other)}.key(), fleet_.tick + shared});
  });
}

/// Equal keys are equal entries. In a crowd, each car has many finds, and comparing them all is
/// slow.
void BroadPhase::sort_finds(std::vector<FoundPair>& found) {
  const std::size_t cars = bounds_.size();
  if (4 * found.size() < cars) {
    std::ranges::sort(found, {}, &FoundPair::key);
    return;
  }
  for (const int shift : {0, 32}) {
    sorted_.resize(found.size());
    counting_sort(
        found.size(), cars, starts_,
        [&](std::size_t i) { return static_cast<std::uint32_t>(found[i].key >> shift); },
        [&](std::uint32_t i, std::uint32_t at) { sorted_[at] = found[i]; });
    found.swap(sorted_);
  }
}

void BroadPhase::merge_finds() {
  std::vector<FoundPair>& found = finds_[0].list;
  for (std::size_t thread = 1; thread < finds_.size(); ++thread) {
    found.insert(found.end(), finds_[thread].list.begin(), finds_[thread].list.end());
    finds_[thread].list.clear();
  }
  sort_finds(found);

  merged_.clear();
  auto old = pairs_.begin();
  const auto keep_old_before = [&](std::uint64_t key) {
    for (; old != pairs_.end() && old->key() < key; ++old) {
      if (old->until > fleet_.tick && fleet_.roster.id(old->a) && fleet_.roster.id(old->b))
        merged_.push_back(*old);
    }
  };
  for (const auto [key, until] : found) {
    if (!merged_.empty() && merged_.back().key() == key) continue;
    keep_old_before(key);
    const bool known = old != pairs_.end() && old->key() == key;
    merged_.push_back(
        known ? *old++
              : CarPair{static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key)});
    merged_.back().until = until;
    merged_.back().gap = 0;  // A car may have been put somewhere else.
  }
  keep_old_before(UINT64_MAX);
  found.clear();
  pairs_.swap(merged_);
}

}  // namespace pileup::car
