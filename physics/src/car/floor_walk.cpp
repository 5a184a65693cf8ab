#include "car/floor_walk.h"

namespace pileup::car {
namespace {

/// Inside every edge, so that a lost wheel does not walk, and far below, so that it is noticed.
constexpr ground::Floor kNoFloor{
    .height = {0, 0, kNoSurface}, .u = {0, 0, 0.3F}, .v = {0, 0, 0.3F}, .grip = 0};

/// `shift` is the car's origin from the floor's.
void copy_floor(CarBlock& block, unsigned lane, int wheel, const ground::Floor& floor, Vec3 shift) {
  const auto copy = [&](LinearRows& rows, const ground::Linear& from, float less) {
    rows.a[lane] = from.a;
    rows.b[lane] = from.b;
    rows.c[lane] = from.at(shift.x, shift.z) - less;
  };
  FloorRows& rows = block.floors[wheel];
  copy(rows.height, floor.height, shift.y);
  copy(rows.u, floor.u, 0);
  copy(rows.v, floor.v, 0);
  rows.grip[lane] = floor.grip;
  block.next_floors[lane][wheel] = floor.next;
}

struct Walk {
  unsigned lane;
  int wheel;
  float x, z;
  std::uint32_t triangle;
};

void finish_walk(const GroundIndex& ground, CarBlock& block, Walk walk) {
  const Vec3 origin = block.origin.get(walk.lane);
  const auto found = ground.walk(walk.triangle, [&](const ground::Floor& floor) {
    return Vec3{walk.x, 0, walk.z} + (origin - floor.origin);
  });
  if (!found) return lose_floor(block, walk.lane, walk.wheel);
  const ground::Floor& floor = ground.floors[found->triangle];
  copy_floor(block, walk.lane, walk.wheel, floor, origin - floor.origin);
}

}  // namespace

void set_floor(const GroundIndex& ground, CarBlock& block, unsigned lane, int wheel,
               std::uint32_t triangle) {
  const ground::Floor& floor = ground.floors[triangle];
  if (floor.grip < 0) return lose_floor(block, lane, wheel);
  copy_floor(block, lane, wheel, floor, block.origin.get(lane) - floor.origin);
}

void lose_floor(CarBlock& block, unsigned lane, int wheel) {
  copy_floor(block, lane, wheel, kNoFloor, {});
}

void walk_floors(const GroundIndex& ground, CarBlock& block,
                 const std::array<LaneSet, 4>& crossing) {
  // All first steps are taken before any is followed, so that their cache misses overlap.
  std::array<Walk, 4 * std::size_t{kBlockCars}> walks;
  std::size_t count = 0;
  for (int wheel = 0; wheel < 4; ++wheel) {
    const FloorRows& floor = block.floors[wheel];
    for_each_lane(crossing[wheel], [&](unsigned lane) {
      const float x = block.points[wheel].x[lane] + block.moves[wheel].x[lane];
      const float z = block.points[wheel].z[lane] + block.moves[wheel].z[lane];
      const auto at = [&](const LinearRows& rows) {
        return rows.a[lane] * x + rows.b[lane] * z + rows.c[lane];
      };
      const std::uint32_t next =
          block.next_floors[lane][wheel][ground::edge_to_cross(at(floor.u), at(floor.v))];
      if (next != ground::kNoTriangle) __builtin_prefetch(&ground.floors[next]);
      walks[count++] = {lane, wheel, x, z, next};
    });
  }
  for (std::size_t i = 0; i < count; ++i) finish_walk(ground, block, walks[i]);
}

}  // namespace pileup::car
