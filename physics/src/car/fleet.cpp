#include "car/fleet.h"

#include <algorithm>
#include <utility>

#include "car/floor_walk.h"
#include "car/placement.h"
#include "damage/impairment.h"

namespace pileup::car {
namespace {

/// An empty lane is still computed, so it holds a sound car that feels no force.
void empty_lane(CarBlock& block, unsigned lane) {
  static const CarParameters kIdle(CarSpec{.drag = 0}, 60);
  for (int s = 0; s < kSettingCount; ++s) block.settings[s][lane] = kIdle.settings[s];
  block.settings[kGravityMove][lane] = block.settings[kIterations][lane] = 0;
  block.moments.set(lane, moments_of(kIdle.rest, kIdle.bottom_mass));
  damage::impair(kIdle, {}, block, lane);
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
  for (LaneSet* lanes : {&block.alive, &block.clear, &block.open, &block.strayed, &block.tall,
                         &block.uneven, &block.in_island, &block.sparse}) {
    *lanes &= ~lane_bit(lane);
  }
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
  fleet.mark_stale(car);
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

}  // namespace

CarPoints Fleet::dented_shape(std::uint32_t car) const {
  CarPoints shape = parameters_of(car).rest;
  for (int i = 0; i < 8; ++i) shape[i] += records[car].dents[i];
  return shape;
}

CarPoints Fleet::points(std::uint32_t car) const {
  return lane_values(block_of(car).points, lane_of(car));
}
CarPoints Fleet::moves(std::uint32_t car) const {
  return lane_values(block_of(car).moves, lane_of(car));
}

CarState Fleet::state(std::uint32_t car) const {
  CarState result{position(car), points(car), moves(car), records[car].dents, records[car].crush};
  const Vec3 centre = block_of(car).centre.get(lane_of(car));
  for (int i = 0; i < 8; ++i) {
    result.points[i] -= centre;
    result.velocities[i] *= static_cast<float>(environment.tick_rate);
  }
  return result;
}

std::uint32_t Fleet::add(const CarDef& def) {
  const auto [car, generation] = roster.add(def.name);
  if (car == records.size()) {
    records.emplace_back(), colliders.emplace_back(), paired.motions.emplace_back();
    if (lane_of(car) == 0) {
      blocks.emplace_back();
      for (auto* sets : {&paired.lanes, &paired.kicked, &paired.bound_for_islands})
        sets->push_back(0);
      stale_blocks_.reserve(2 * blocks.capacity());
      for (unsigned lane = 0; lane < kBlockCars; ++lane) empty_lane(blocks.back(), lane);
    }
  }
  shedding.reserve(room());
  records[car] = {.name = def.name, .home = def.spawn};
  colliders[car] = {.filter = def.filter, .spec = static_cast<std::uint16_t>(def.spec)};
  block_of(car).alive |= lane_bit(lane_of(car));
  block_of(car).generations[lane_of(car)] = generation;
  tune(car);
  set_state(car, standing_state(*this, def.spawn, def.spec, {}, def.velocity));
  --moves_by_hand_;  // A new car frees no spot.
  return car;
}

void Fleet::remove(std::uint32_t car) {
  roster.remove(car, records[car].name);
  block_of(car).generations[lane_of(car)] = 0;
  grid.remove(car);
  empty_lane(block_of(car), lane_of(car));
  ++moves_by_hand_;
}

void Fleet::note_shedding(std::uint32_t car, const Crush& before) {
  const Crush& now = records[car].crush;
  // One that hung and is now lost is a prop already, or listed.
  const auto parts =
      static_cast<PartSet>((now.hanging | now.lost) & ~(before.hanging | before.lost));
  if (parts != 0) shedding.push_back({roster.id(car), parts});
}

void Fleet::tune(std::uint32_t car) {
  const CarParameters& params = parameters_of(car);
  CarBlock& block = block_of(car);
  CarRecord& record = records[car];
  const unsigned lane = lane_of(car);
  revise(car);
  for (int s = 0; s < kSettingCount; ++s) block.settings[s][lane] = params.settings[s];
  damage::impair(params, record.crush, block, lane);
  set_membership(block.tall, lane, params.tall);
  set_membership(block.sparse, lane, params.lines != kAllLines);

  // Rest lengths follow from rest points. Shortened one by one, no shape would fit them all.
  const CarPoints rest = dented_shape(car);
  for (int line = 0; line < kLineCount; ++line) {
    const auto [a, b] = kLines[line];
    block.rest_squared[line][lane] = length_squared(rest[a] - rest[b]);
    block.has_line[line][lane] = (params.lines & line_bit(a, b)) != 0 ? 1 : 0;
  }
  block.settings[kLeastVolume][lane] = params.holds_shape ? crushed_volume(rest) : -1e30F;
  record.damage = record.crush == Crush{} ? 0 : damage_of(record.crush);

  const CarPoints own = record.dents == CarPoints{} ? rest : in_own_frame(rest, params.bottom_mass);
  const OrientedBox box = box_round(own, record.dents == CarPoints{} ? frame_of(rest) : CarFrame{});
  CarCollider& collider = colliders[car];
  collider.middle = box.axes.to_own(box.middle);
  collider.half = box.half;
  block.moments.set(lane, collider.moments = moments_of(own, params.bottom_mass));
  block.settings[kWheelbase][lane] = collider.wheelbase = wheelbase_of(own);
  block.settings[kHalfTrack][lane] = collider.half_track = half_track_of(own);
  // Crushing one corner takes the centre away from the next.
  const float radius = std::max(params.radius, params.radius_round({collider.middle, box.half}));
  if (radius > collider.radius) block.strayed |= lane_bit(lane);
  block.settings[kRadius][lane] = collider.radius = radius;
  specs.largest_radius = std::max(specs.largest_radius, radius);
}

void Fleet::set_state(std::uint32_t car, const CarState& state) {
  CarBlock& block = block_of(car);
  const unsigned lane = lane_of(car);
  const Position at = state.position,
                 whole{std::floor(at.x + 0.5), std::floor(at.y + 0.5), std::floor(at.z + 0.5)};
  block.origin.set(lane, whole - Position{});
  for (int i = 0; i < 8; ++i) {
    block.points[i].set(lane, state.points[i] + (at - whole));
    block.moves[i].set(lane, state.velocities[i] * environment.dt);
  }
  for (int wheel = 0; wheel < 4; ++wheel) {
    lose_floor(block, lane, wheel);
    block.heights[wheel][lane] = kUnknownHeight;
  }
  block.strayed |= lane_bit(lane);
  records[car].asleep = false;
  if (records[car].dents != state.dents || records[car].crush != state.crush) {
    records[car].dents = state.dents;
    records[car].crush = state.crush;
    tune(car);
  }
  refresh(car / kBlockCars);
  grid.put(car, block.origin.get(lane));
  ++moves_by_hand_;
}

std::optional<collision::ConvexHit> Fleet::cast_ray(std::uint32_t car, Position from,
                                                    Vec3 direction, float limit) const {
  const auto ground = environment.ground->cast_ray(from, direction, limit);
  const auto prop = environment.props->cast_ray(from, direction, ground ? ground->distance : limit,
                                                colliders[car].filter);
  if (prop || !ground) return prop;
  return collision::ConvexHit{ground->distance, ground->normal};
}

Vec3 Fleet::free_part(std::uint32_t car, Position from, Vec3 offset, float clearance) const {
  const float run = length(offset);
  if (run == 0) return offset;
  const auto hit = cast_ray(car, from, offset / run, run + clearance);
  return hit ? offset * std::clamp((hit->distance - clearance) / run, 0.0F, 1.0F) : offset;
}

void Fleet::mark_stale(std::uint32_t car) {
  records[car].asleep = false;
  if (!std::exchange(block_of(car).stale, true)) stale_blocks_.push_back(car / kBlockCars);
}

void Fleet::add_to_points(std::uint32_t car, const CarPoints& offsets) {
  CarPoints allowed = points(car);
  for (int i = 0; i < 8; ++i)
    allowed[i] = free_part(car, origin(car) + allowed[i], offsets[i], kSkin);
  for (int wheel = 0; wheel < 4; ++wheel)
    block_of(car).note_shift(lane_of(car), wheel, allowed[wheel]);
  add_to_lane(*this, car, block_of(car).points, allowed);
}

void Fleet::add_to_moves(std::uint32_t car, const CarPoints& changes) {
  add_to_lane(*this, car, block_of(car).moves, changes);
}

BlockSummary Fleet::summarise(std::uint32_t block) {
  const BlockSummary summary =
      environment.kernels->summarise(blocks[block], kMaxCarSpeed * environment.dt);
  for_each_lane(paired.lanes[block], [&](unsigned lane) {
    paired.motions[block * kBlockCars + lane].copy(blocks[block], lane);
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
  for (const std::uint32_t block : stale_blocks_) refresh(block);
  stale_blocks_.clear();
}

}  // namespace pileup::car
