#include "car/fleet.h"

#include <algorithm>
#include <utility>

#include "car/floor_walk.h"
#include "car/placement.h"

namespace pileup::car {
namespace {

/// An empty lane is still computed, so it holds a sound car that feels no force.
void empty_lane(CarBlock& block, unsigned lane) {
  static const CarParameters kIdle(CarSpec{.drag = 0}, 60);
  for (int s = 0; s < kSettingCount; ++s) block.settings[s][lane] = kIdle.settings[s];
  block.settings[kGravityMove][lane] = block.settings[kIterations][lane] = 0;
  block.moments.set(lane, kIdle.moments);
  for (int i = 0; i < 8; ++i) {
    block.points[i].set(lane, kIdle.rest[i]);
    block.moves[i].set(lane, {});
  }
  for (LaneVectors* rows : {&block.origin, &block.centre, &block.move, &block.bound_move})
    rows->set(lane, {});
  block.forward.set(lane, {0, 0, 1});
  block.up.set(lane, {0, 1, 0});
  for (LaneFloats& rest : block.rest_squared) rest[lane] = 1;
  for (LaneFloats* row : {&block.throttle, &block.steer, &block.brake, &block.handbrake,
                          &block.grounded, &block.travel})
    (*row)[lane] = 0;
  for (int wheel = 0; wheel < 4; ++wheel) lose_floor(block, lane, wheel);
  for (LaneSet* lanes : {&block.alive, &block.clear, &block.strayed, &block.tall, &block.supported,
                         &block.braced, &block.sparse}) {
    *lanes &= ~lane_bit(lane);
  }
}

void set_membership(LaneSet& lanes, unsigned lane, bool member) {
  lanes = member ? lanes | lane_bit(lane) : lanes & ~lane_bit(lane);
}

CarPoints lane_values(const std::array<LaneVectors, 8>& rows, unsigned lane) {
  CarPoints values;
  for (int i = 0; i < 8; ++i) values[i] = rows[i].get(lane);
  return values;
}

void add_to_lane(Fleet& fleet, std::uint32_t car, std::array<LaneVectors, 8>& rows,
                 const CarPoints& more) {
  const unsigned lane = Fleet::lane_of(car);
  for (int i = 0; i < 8; ++i) rows[i].set(lane, rows[i].get(lane) + more[i]);
  if (!std::exchange(fleet.block_of(car).stale, true))
    fleet.stale_blocks.push_back(car / kBlockCars);
}

/// A corner squeezed to this share of its volume is about to turn inside out.
constexpr float kCrushedShare = 0.15F;

/// Measures corners as least_corner() in summary-inl.h does.
float crushed_volume(const CarPoints& p) {
  float least = 1e30F;
  for (int i = 0; i < 8; ++i)
    least = std::min(least,
                     dot(cross(p[i & ~2] - p[i | 2], p[i & ~1] - p[i | 1]), p[i | 4] - p[i & ~4]));
  return least > 0 ? least * kCrushedShare : least - 1;
}

/// The dents of a wreck add up to this share of the most that all eight points could yield.
constexpr float kWreckShare = 0.6F;

}  // namespace

Fleet::Fleet(const Ground& world_ground, int rate, std::string_view simd)
    : ground(world_ground),
      ground_index(GroundIndex::of(world_ground)),
      kernels(kernels_for(simd)),
      tick_rate(rate),
      dt(1.0F / static_cast<float>(rate)) {}

CarPoints Fleet::points(std::uint32_t car) const {
  return lane_values(block_of(car).points, lane_of(car));
}
CarPoints Fleet::moves(std::uint32_t car) const {
  return lane_values(block_of(car).moves, lane_of(car));
}

CarState Fleet::state(std::uint32_t car) const {
  CarState result{position(car), points(car), moves(car), records[car].dents};
  const Vec3 centre = block_of(car).centre.get(lane_of(car));
  for (int i = 0; i < 8; ++i) {
    result.points[i] -= centre;
    result.velocities[i] *= static_cast<float>(tick_rate);
  }
  return result;
}

std::uint32_t Fleet::add(const CarDef& def) {
  auto car = static_cast<std::uint32_t>(records.size());
  if (free_indices.empty()) {
    records.emplace_back();
    colliders.emplace_back();
    motions.emplace_back();
    generations.push_back(0);
    if (lane_of(car) == 0) {
      blocks.emplace_back(), paired.push_back(0), kicked.push_back(0);
      for (unsigned lane = 0; lane < kBlockCars; ++lane) empty_lane(blocks.back(), lane);
    }
  } else {
    // The lowest, so that blocks stay full.
    std::ranges::pop_heap(free_indices, std::greater{});
    car = free_indices.back();
    free_indices.pop_back();
  }
  generations[car] = std::max(records[car].generation + 1, 1U);
  records[car] = {.name = def.name, .home = def.spawn, .generation = generations[car]};
  colliders[car] = {.filter = def.filter, .spec = static_cast<std::uint16_t>(def.spec)};
  ids.insert(std::ranges::lower_bound(ids, car, {}, &CarId::index), id(car));
  if (!def.name.empty()) names.emplace(def.name, car);
  block_of(car).alive |= lane_bit(lane_of(car));
  block_of(car).generations[lane_of(car)] = generations[car];

  std::vector<SpotSearch> searches = std::move(spot_searches);  // A new car frees no spot.
  tune(car);
  set_state(car, standing_state(*this, def.spawn, def.spec, {}, def.velocity));
  spot_searches = std::move(searches);
  return car;
}

void Fleet::remove(std::uint32_t car) {
  names.erase(records[car].name);
  ids.erase(std::ranges::lower_bound(ids, car, {}, &CarId::index));
  generations[car] = block_of(car).generations[lane_of(car)] = 0;
  grid.remove(car);
  empty_lane(block_of(car), lane_of(car));
  free_indices.push_back(car);
  std::ranges::push_heap(free_indices, std::greater{});
  spot_searches.clear();
}

void Fleet::tune(std::uint32_t car) {
  const CarParameters& params = parameters_of(car);
  CarBlock& block = block_of(car);
  CarRecord& record = records[car];
  const unsigned lane = lane_of(car);
  revise(car);
  for (int s = 0; s < kSettingCount; ++s) block.settings[s][lane] = params.settings[s];
  block.moments.set(lane, params.moments);
  set_membership(block.tall, lane, params.tall);
  set_membership(block.sparse, lane, params.lines != kAllLines);

  // Rest lengths follow from rest points. Shortened one by one, no shape would fit them all.
  CarPoints rest = params.rest;
  float yielded = 0;
  for (int i = 0; i < 8; ++i) {
    rest[i] += record.dents[i];
    yielded += length(record.dents[i]);
  }
  for (int line = 0; line < kLineCount; ++line) {
    const auto [a, b] = kLines[line];
    block.rest_squared[line][lane] = length_squared(rest[a] - rest[b]);
    block.has_line[line][lane] = (params.lines & line_bit(a, b)) != 0 ? 1 : 0;
  }
  block.settings[kLeastVolume][lane] = params.holds_shape ? crushed_volume(rest) : -1e30F;
  record.damage =
      yielded > 0 ? std::min(1.0F, yielded / (8 * kWreckShare * length(params.dent_limit))) : 0;

  const OrientedBox box = box_round(rest, frame_of(rest));
  colliders[car].middle = box.axes.to_own(box.middle - mass_mean(rest, params.bottom_mass));
  colliders[car].half = box.half;
  colliders[car].radius = params.radius;
  largest_radius = std::max(largest_radius, params.radius);
}

void Fleet::set_state(std::uint32_t car, const CarState& state) {
  CarBlock& block = block_of(car);
  const unsigned lane = lane_of(car);
  const Position at = state.position,
                 whole{std::floor(at.x + 0.5), std::floor(at.y + 0.5), std::floor(at.z + 0.5)};
  block.origin.set(lane, whole - Position{});
  for (int i = 0; i < 8; ++i) {
    block.points[i].set(lane, state.points[i] + (at - whole));
    block.moves[i].set(lane, state.velocities[i] * dt);
  }
  for (int wheel = 0; wheel < 4; ++wheel) lose_floor(block, lane, wheel);
  block.strayed |= lane_bit(lane);
  block.braced &= ~lane_bit(lane);
  if (records[car].dents != state.dents) {
    records[car].dents = state.dents;
    tune(car);
  }
  refresh(car / kBlockCars);
  grid.put(car, block.origin.get(lane));
  spot_searches.clear();
}

Vec3 Fleet::free_part(Position from, Vec3 offset) const {
  const float run = length(offset);
  if (run == 0) return offset;
  const auto hit = ground.cast_ray(from, offset / run, run + kSkin);
  return hit ? offset * std::clamp((hit->distance - kSkin) / run, 0.0F, 1.0F) : offset;
}

void Fleet::add_to_points(std::uint32_t car, const CarPoints& offsets) {
  CarPoints allowed = points(car);
  for (int i = 0; i < 8; ++i) allowed[i] = free_part(origin(car) + allowed[i], offsets[i]);
  add_to_lane(*this, car, block_of(car).points, allowed);
}

void Fleet::add_to_moves(std::uint32_t car, const CarPoints& changes) {
  add_to_lane(*this, car, block_of(car).moves, changes);
}

BlockSummary Fleet::summarise(std::uint32_t block) {
  const BlockSummary summary = kernels.summarise(blocks[block], kMaxCarSpeed * dt);
  for_each_lane(paired[block], [&](unsigned lane) {
    motions[block * kBlockCars + lane].copy(blocks[block], lane);
  });
  return summary;
}

void Fleet::refresh(std::uint32_t block) {
  const BlockSummary summary = summarise(block);
  longest_travel = std::max(longest_travel, summary.longest_travel);
  // A bad car stays in its cell until the next step resets it.
  for_each_lane(summary.left_cell & ~summary.bad, [&](unsigned lane) {
    grid.put(block * kBlockCars + lane, blocks[block].origin.get(lane));
  });
}

void Fleet::refresh_stale_blocks() {
  for (const std::uint32_t block : stale_blocks) refresh(block);
  stale_blocks.clear();
}

void Fleet::support(std::uint32_t car, int wheel, const WheelSupport& surface,
                    std::uint32_t carrier) {
  CarBlock& block = block_of(car);
  const unsigned lane = lane_of(car);
  if ((block.supported & lane_bit(lane)) == 0) {
    block.supported |= lane_bit(lane);
    records[car].stand = static_cast<std::uint32_t>(stands.size());
    stands.push_back({.car = car});
  }
  Stand::SupportedWheel& stand = stands[records[car].stand].wheels[wheel];
  const Position hub = origin(car) + (block.points[wheel].get(lane) + block.moves[wheel].get(lane));
  const auto height = [&](const WheelSupport& s) { return dot(s.normal, hub - s.point); };
  if (!stand.supported || height(surface) < height(stand.surface)) stand = {true, surface, carrier};
}

}  // namespace pileup::car
