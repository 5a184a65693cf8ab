// Cars as the vector code holds them: sixteen to a block, one to a lane.
// Lengths are metres from the car's own origin, and time is counted in ticks.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "car/shape.h"
#include "pileup/physics/detail/car_rows.h"

namespace pileup::car {

/// One bit for each car of a block.
using LaneSet = std::uint32_t;

constexpr LaneSet lane_bit(unsigned lane) { return LaneSet{1} << lane; }

inline void set_membership(LaneSet& lanes, unsigned lane, bool member) {
  lanes = member ? lanes | lane_bit(lane) : lanes & ~lane_bit(lane);
}

template <class Visit>
void for_each_lane(LaneSet lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// A centre is never farther than this from its origin, along any axis.
inline constexpr float kOriginLag = 0.6F;
/// The least height of a bottom point above the road.
inline constexpr float kSkin = 0.02F;
/// A point that nothing else has stopped is held this far short of the ground.
inline constexpr float kLastResort = kSkin / 8;
/// A wheel that meets its bump stop faster than this, in m/s, has crashed.
inline constexpr float kHardLandingSpeed = 2;
/// A wheel that is farther than this beyond its reach no longer trusts the floor that it walked.
inline constexpr float kHop = 0.25F;
/// How far a car may stray from its swept bound before it must look around again.
inline constexpr float kSlack = 0.5F;
/// A wheel rolls on a surface whose normal is within this cosine of the car's up.
inline constexpr float kRollingCosine = 0.5F;
/// Drive and brakes are served first from a tyre's grip, but only up to this share, as traction
/// control and anti-lock brakes would have it. The rest keeps the car steerable.
inline constexpr float kLengthwiseGrip = 0.92F;
/// The friction and the restitution between two cars.
inline constexpr float kPairFriction = 0.25F, kBounce = 0.15F;
/// Crumpling soaks up the rest: where either car breaks, they part no faster than this, in m/s.
inline constexpr float kFastestRebound = 1.2F;
/// The offset of the plane under a wheel that has nothing under it.
inline constexpr float kNoSurface = -1e4F;
/// The height of a wheel that has just been put where it is.
inline constexpr float kUnknownHeight = -1e4F;

/// a x + b z + c
struct LinearRows {
  LaneFloats a, b, c;
};

/// The triangle under a wheel: a ground::Floor, moved to the car's origin.
struct FloorRows {
  LinearRows height, u, v;
  LaneFloats grip;
};

/// A spec's settings, as the step uses them. Pushes are the move that they give a bottom point.
enum Setting : std::uint8_t {
  kBottomShare,  ///< Of the car's mass, on one bottom point.
  kGravityMove,  ///< 0 in an empty lane, which keeps it still.
  kInertia,
  kDrag,
  kDownforceFront,
  kDownforceRear,
  kIterations,
  kGain,  ///< The stiffness of one iteration.
  kDriveForce,
  kPower,
  kReverse,
  kFrontDrive,  ///< The share of the drive on one front wheel.
  kBrake,
  kHandbrake,
  kRolling,
  kCurvature,
  kCornering,
  kPivot,  ///< The sideways move of an axle that turns in place.
  kWheelbase,
  kHalfTrack,
  kFrontGrip,
  kRearGrip,
  kReach,
  kStop,
  kSpring,
  kDamper,
  kStabiliser,
  kRadius,
  kMargin,  ///< How near a surface must be to a point's path to count: more than forces add in a
            ///< tick.

  kLeastVolume,  ///< Below this, the car is taken to be turning inside out.
  kSettingCount,
};

/// What damage does to a car's wheels.
struct HarmRows {
  LaneFloats pull;  ///< Added to the steering.
  /// A drag is a share of the load, and a drop in metres of the spring's reach.
  std::array<LaneFloats, 4> drag, lost_grip, drop;
};

struct CarBlock : CarRows {
  // Follow from the points and moves, as do `centre` and `move`; see Kernels::summarise.
  LaneVectors forward, up;
  LaneFloats travel;  ///< The longest of the moves.

  // The swept bound: for a few ticks the centre stays within kSlack of a straight, steady course.
  LaneVectors expected, bound_move;

  LaneFloats grounded;  ///< Cars::grounded_wheels, as a float.
  std::array<LaneFloats, 4>
      heights;  ///< Of each wheel above its surface, when the last tick ended.
  std::array<FloorRows, 4> floors;
  std::array<LaneFloats, kSettingCount> settings;
  std::array<LaneFloats, kLineCount> rest_squared;
  LaneVectors moments;  ///< Per unit of mass, about the car's own axes.

  LaneSet alive = 0;
  LaneSet clear = 0;      ///< No obstacle is near the swept bound.
  LaneSet open = 0;       ///< Nor is any fixed prop.
  LaneSet strayed = 0;    ///< Needs a new swept bound.
  LaneSet tall = 0;       ///< Could reach an upper floor that is no obstacle.
  LaneSet uneven = 0;     ///< A wheel is still climbing a step, or is over a loose part.
  LaneSet wary = 0;       ///< Has just met an obstacle, and so searches without asking.
  LaneSet in_island = 0;  ///< Was left to an island in the last tick.
  LaneSet sparse = 0;     ///< Lacks some lines.
  LaneSet lame = 0;       ///< Has something in `harm`.
  bool stale = false;     ///< The summary is out of date.

  // Read seldom, so kept out of the way.
  std::array<std::array<std::array<std::uint32_t, 3>, 4>, kBlockCars> next_floors;
  std::array<LaneFloats, kLineCount> has_line;
  HarmRows harm;

  /// For a wheel that is moved outside a step, lest it take that for a kerb, and sink.
  void note_shift(unsigned lane, int wheel, Vec3 shift) {
    if (heights[wheel][lane] != kUnknownHeight) heights[wheel][lane] += dot(shift, up.get(lane));
  }
};

/// A block without `has_line` and `harm`: the part that is prefetched.
inline constexpr std::size_t kBusyBlockBytes =
    sizeof(CarBlock) - sizeof(CarBlock::has_line) - sizeof(HarmRows);

/// What other cars add to the moves and turns of a block's cars in one tick.
struct KickRows {
  LaneSet lanes = 0;
  LaneVectors move{}, spin{};
  LaneVectors shift{};  ///< Undoes an overlap, and leaves no speed.
};

/// What a wheel stands on in this tick: the plane where dot(normal, p) = offset.
struct WheelRows {
  LaneVectors normal;
  LaneFloats offset;
  LaneFloats grip;

  void set(unsigned lane, Vec3 to_normal, float to_offset, float to_grip) {
    normal.set(lane, to_normal), offset[lane] = to_offset, grip[lane] = to_grip;
  }
};

/// What one block meets in one tick. Each thread has one.
struct BlockContacts {
  std::array<WheelRows, 4> wheels;
  std::array<LaneVectors, 8> starts;  ///< Out: where the points began the tick.
};

/// As in Tyre.
struct TyreRows {
  LaneVectors along, across;
  LaneFloats swing, drive, brake, friction;
};

/// What a step would do to a car, but for its lines, springs and grip.
struct ForceRows {
  std::array<LaneVectors, 8> pulls;  ///< Added to each point's move.
  std::array<TyreRows, 4> tyres;
};

/// Tells which cars of a block need attention after a step.
struct BlockSummary {
  LaneSet left_cell = 0;  ///< Its origin is in another cell of the grid.
  LaneSet crushed = 0;
  LaneSet too_fast = 0;
  LaneSet bad = 0;  ///< Not a number, or outside the world.
  float longest_travel = 0;
  LaneSet in_island = 0;
};

/// The side of a cell of the broad phase's grid, in metres.
inline constexpr float kCellSize = 16;

}  // namespace pileup::car
