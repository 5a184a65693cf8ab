#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "car/car_parameters.h"
#include "car/car_system.h"
#include "car/grid.h"
#include "car/kernels.h"
#include "car/motion_cache.h"
#include "ground/ground_index.h"
#include "large_vector.h"
#include "pileup/physics/cars.h"

namespace pileup::car {

/// Keeps one blow from counting again while it plays out over the next few ticks.
struct HitMemory {
  std::uint64_t tick = 0;
  float speed = 0;

  bool is_recent(std::uint64_t now, int tick_rate) const {
    return (now - tick) * 4 < static_cast<std::uint64_t>(tick_rate);
  }
  bool is_new(float closing, std::uint64_t now, int tick_rate) {
    if (closing < kContactEventSpeed || (is_recent(now, tick_rate) && closing < 1.5F * speed))
      return false;
    *this = {now, closing};
    return true;
  }
};

/// What contacts between cars need to know of one.
struct CarCollider {
  Vec3 middle, half;  ///< The box round its dented rest shape, in its own frame.
  float radius = 0;
  Filter filter;
  std::uint16_t spec = 0;
  bool ghost = false;
};

/// The rest of a car, which a quiet tick does not read.
struct CarRecord {
  std::string name;
  Spawn home;  ///< Where it goes if its state goes bad.
  CarPoints dents{};
  float damage = 0;
  std::uint32_t generation = 0;
  std::uint32_t resets = 0;
  std::uint32_t stand = 0, last_stand = 0;  ///< Indices, if the Stand there is this car's.
  HitMemory ground_hit;
  Vec3 brace;  ///< The normal of the ground that its hull touches, if CarBlock::braced.
};

/// The wheels of one car that have something other than the ground under them, for one tick.
struct Stand {
  struct SupportedWheel {
    bool supported = false;
    WheelSupport surface;
    std::uint32_t carrier = kNoCar;  ///< The car beneath, which bears the load.
    Vec3 impulse, tyre_impulse;      ///< Out, in N s.
  };
  std::uint32_t car = kNoCar;
  std::array<SupportedWheel, 4> wheels;
};

/// A Contact, and how much of it dents.
struct CarHit {
  Contact contact;
  float harshness = 1;
};

/// Lets a run of searches round one place, with nothing moving between them, resume and not
/// restart.
struct SpotSearch {
  Spawn wanted;
  std::uint32_t spec = 0;
  int ring = 1, step = 0;
};

/// The state of all cars. A car's index gives its block and lane.
struct Fleet {
  Fleet(const Ground& world_ground, int rate, std::string_view simd);

  static unsigned lane_of(std::uint32_t car) { return car % kBlockCars; }
  CarBlock& block_of(std::uint32_t car) { return blocks[car / kBlockCars]; }
  const CarBlock& block_of(std::uint32_t car) const { return blocks[car / kBlockCars]; }
  const CarParameters& parameters_of(std::uint32_t car) const {
    return parameters[colliders[car].spec];
  }
  CarId id(std::uint32_t car) const { return {car, generations[car]}; }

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
  /// From the origin.
  CarPoints points(std::uint32_t car) const;
  CarPoints moves(std::uint32_t car) const;
  CarState state(std::uint32_t car) const;

  std::uint32_t add(const CarDef& def);
  void remove(std::uint32_t car);
  /// Tells readers of CarRows that something other than its motion has changed.
  void revise(std::uint32_t car) { ++block_of(car).revisions[lane_of(car)]; }
  /// Writes the car's spec and dents into its lane.
  void tune(std::uint32_t car);
  void set_state(std::uint32_t car, const CarState& state);
  /// As much of `offset` as stops short of the ground.
  Vec3 free_part(Position from, Vec3 offset) const;
  /// These leave the block stale. No point is put through the ground.
  void add_to_points(std::uint32_t car, const CarPoints& offsets);
  void add_to_moves(std::uint32_t car, const CarPoints& changes);
  /// Brings a block's summary and motions up to date. Threads may do so for different blocks.
  BlockSummary summarise(std::uint32_t block);
  /// The same, and its cars' cells.
  void refresh(std::uint32_t block);
  void refresh_stale_blocks();
  void support(std::uint32_t car, int wheel, const WheelSupport& surface, std::uint32_t carrier);

  const Ground& ground;
  const GroundIndex& ground_index;
  const Kernels& kernels;
  const int tick_rate;
  const float dt;
  std::uint64_t tick = 0;
  PropProbes props;

  std::vector<CarSpec> specs;
  std::vector<CarParameters> parameters;
  float largest_radius = 0;

  LargeVector<CarBlock> blocks;
  std::vector<std::uint32_t> generations;  ///< 0 for an empty lane.
  std::vector<LaneSet> paired;  ///< By block: the cars whose motions are kept up to date.
  std::vector<LaneSet> kicked;  ///< By block.
  LargeVector<MotionCache> motions;
  LargeVector<CarCollider> colliders;
  LargeVector<CarRecord> records;
  std::vector<CarId> ids;
  std::vector<std::uint32_t> free_indices;
  std::map<std::string, std::uint32_t, std::less<>> names;
  SpatialHash grid;
  float longest_travel = 0;  ///< No point of any car moves farther in a tick.

  std::vector<std::uint32_t> stale_blocks;
  std::vector<Stand> stands, last_stands;
  std::vector<SpotSearch> spot_searches;
  std::mutex spot_search_mutex;
};

}  // namespace pileup::car
