#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "car/car_parameters.h"
#include "car/grid.h"
#include "car/kernels.h"
#include "car/motion_cache.h"
#include "car/prop_view.h"
#include "car/roster.h"
#include "ground/ground_index.h"
#include "pileup/physics/cars.h"
#include "pileup/physics/events.h"

namespace pileup::car {

/// What a world's cars drive among. It never changes.
struct Environment {
  const Ground* ground;
  const GroundIndex* index;
  const PropView* props;
  const Kernels* kernels;
  int tick_rate;
  float dt;
  float damage;  ///< WorldOptions::damage.
};

struct SpecTable {
  std::vector<CarSpec> all;
  std::vector<CarParameters> parameters;
  float largest_radius = 0;  ///< Of those in use.
};

/// What contacts between cars need to know of one.
struct CarCollider {
  Vec3 middle, half;  ///< The box round its dented rest shape, in its own frame.
  Vec3 moments;       ///< Per unit of mass, about its own axes.
  float wheelbase = 0, half_track = 0;
  float radius = 0;
  Filter filter;
  std::uint16_t spec = 0;
  bool ghost = false;
};

/// The rest of a car, which a quiet tick does not read.
struct CarRecord {
  std::string name;
  Spawn home;  ///< Where it goes if its state goes bad.
  Crush crush;
  CarPoints dents{};
  float damage = 0;
  std::uint32_t resets = 0;
  /// The change in speed of its latest hit, and its tick. One hit may straddle two ticks.
  float hit_speed = 0;
  std::uint64_t hit_tick = 0;
  std::uint64_t crushed_tick = 0;
  /// Its points are out of place, and it stays in an island until they are back: lines would turn
  /// that into speed.
  bool out_of_shape = false;
  bool jointed = false;
  bool tied = false;    ///< It is jointed to more than loose parts, and so always in an island.
  bool asleep = false;  ///< In a sleeping island, and not changed since.
};

/// Parts that have just come loose, and are not props yet.
struct Shedding {
  CarId car;
  PartSet parts = 0;
  bool fresh = true;  ///< The blow may go on in the next tick.
};

/// The state of all cars. A car's index gives its block and lane.
struct Fleet {
  explicit Fleet(const Environment& surrounded_by) : environment(surrounded_by) {}

  static unsigned lane_of(std::uint32_t car) { return car % kBlockCars; }
  CarBlock& block_of(std::uint32_t car) { return blocks[car / kBlockCars]; }
  const CarBlock& block_of(std::uint32_t car) const { return blocks[car / kBlockCars]; }
  const CarParameters& parameters_of(std::uint32_t car) const {
    return specs.parameters[colliders[car].spec];
  }

  /// Working lists are made ready for this many cars, so that a warm step does not allocate. Only
  /// a larger world's can grow later.
  std::size_t room() const { return std::bit_ceil(std::min<std::size_t>(records.size(), 4096)); }

  Position origin(std::uint32_t car) const {
    return Position{} + block_of(car).origin.get(lane_of(car));
  }
  Position position(std::uint32_t car) const {
    return origin(car) + block_of(car).centre.get(lane_of(car));
  }
  CarFrame frame(std::uint32_t car) const {
    const Vec3 up = block_of(car).up.get(lane_of(car)),
               forward = block_of(car).forward.get(lane_of(car));
    return {cross(up, forward), up, forward};
  }
  /// From `from`.
  OrientedBox hull(std::uint32_t car, Position from) const {
    const CarFrame axes = frame(car);
    return {(position(car) - from) + axes.to_world(colliders[car].middle), colliders[car].half,
            axes};
  }
  /// No point or wheel of the car leaves this in the next tick.
  Aabb reach_box(std::uint32_t car) const {
    const CarBlock& block = block_of(car);
    const unsigned lane = lane_of(car);
    const Vec3 middle = block.origin.get(lane) + block.centre.get(lane);
    const float rounding = 2.4e-7F * (std::abs(middle.x) + std::abs(middle.y) + std::abs(middle.z));
    return Aabb{middle, middle}.grown(block.settings[kRadius][lane] + block.travel[lane] +
                                      rounding);
  }
  /// In its own frame.
  CarPoints dented_shape(std::uint32_t car) const;
  /// From the origin.
  CarPoints points(std::uint32_t car) const;
  CarPoints moves(std::uint32_t car) const;
  CarState state(std::uint32_t car) const;
  Controls controls(std::uint32_t car) const {
    const CarBlock& block = block_of(car);
    const unsigned lane = lane_of(car);
    return {block.throttle[lane], block.steer[lane], block.brake[lane], block.handbrake[lane] != 0};
  }

  std::uint32_t add(const CarDef& def);
  void remove(std::uint32_t car);
  /// Tells readers of CarRows that something other than its motion has changed.
  void revise(std::uint32_t car) {
    ++block_of(car).revisions[lane_of(car)];
    records[car].asleep = false;
  }
  std::uint32_t revision(std::uint32_t car) const { return block_of(car).revisions[lane_of(car)]; }
  /// The coming step leaves the car to an island.
  void send_to_island(std::uint32_t car) {
    paired.bound_for_islands[car / kBlockCars] |= lane_bit(lane_of(car));
  }
  /// Lists the parts that have come loose since its crush was `before`.
  void note_shedding(std::uint32_t car, const Crush& before);
  /// Writes the car's spec and damage into its lane.
  void tune(std::uint32_t car);
  void set_state(std::uint32_t car, const CarState& state);
  /// The first ground, or fixed prop that the car collides with. `direction` has unit length.
  std::optional<collision::ConvexHit> cast_ray(std::uint32_t car, Position from, Vec3 direction,
                                               float limit) const;
  /// As much of `offset` as stops `clearance` short of those.
  Vec3 free_part(std::uint32_t car, Position from, Vec3 offset, float clearance) const;
  void mark_stale(std::uint32_t car);
  /// These leave the block stale. No point is put through the ground.
  void add_to_points(std::uint32_t car, const CarPoints& offsets);
  void add_to_moves(std::uint32_t car, const CarPoints& changes);
  /// Brings a block's summary and motions up to date. Threads may do so for different blocks.
  BlockSummary summarise(std::uint32_t block);
  /// The same, and its cars' cells.
  void refresh(std::uint32_t block);
  void refresh_stale_blocks();
  /// Changes whenever a spot that had no room may have some.
  std::array<std::uint64_t, 2> layout() const { return {tick, moves_by_hand_}; }

  Environment environment;
  SpecTable specs;
  CarRoster roster;
  LargeVector<CarBlock> blocks;
  LargeVector<CarCollider> colliders;
  LargeVector<CarRecord> records;
  PairedCars paired;
  SpatialHash grid;
  std::vector<Shedding> shedding;
  std::uint64_t tick = 0;
  float longest_travel = 0;  ///< No point of any car moves farther in a tick.

 private:
  std::vector<std::uint32_t> stale_blocks_;
  std::uint64_t moves_by_hand_ = 0;
};

}  // namespace pileup::car
