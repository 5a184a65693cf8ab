#include "rigid/guests.h"

#include <utility>

#include "rigid/wide_math.h"

namespace pileup::rigid {
namespace {

/// More than forces add to a car's move in a tick, in metres.
constexpr float kUnforeseenMove = 0.02F;
/// A guest wakes when a corner has moved this far, in metres.
constexpr float kWakingMove = 0.002F;
/// Being pushed less than this, in metres, is not handed back: each point that moves costs a ray.
constexpr float kLeastPush = 0.0005F;
/// Of a float at the world's edge, in metres.
constexpr float kRounding = 0.1F;

/// The box round a loose part's shape.
struct PartBox {
  PartBox(const RigidScene& scene, const RigidBody& part)
      : axes(part.rotation),
        middle(part.centre + axes * scene.colliders[part.first_collider].middle),
        half(scene.colliders[part.first_collider].half),
        move(part.velocity * scene.dt),
        margin(scene.colliders[part.first_collider].margin) {}

  Vec3 to_own(Vec3 v) const { return {dot(axes.x, v), dot(axes.y, v), dot(axes.z, v)}; }
  float extent_along(Vec3 way) const { return dot(car::absolute(to_own(way)), half); }

  Basis axes;
  Position middle;
  Vec3 half, move;
  float margin;
};

/// `offset` is the part's middle from the car's origin.
bool may_meet_hull(const car::Fleet& fleet, std::uint32_t car, const PartBox& part, Vec3 offset) {
  const car::CarBlock& block = fleet.block_of(car);
  const unsigned lane = car::Fleet::lane_of(car);
  const car::CarCollider& hull = fleet.colliders[car];
  const Vec3 move = block.move.get(lane), from_centre = offset - block.centre.get(lane);
  const float margin = part.margin + kUnforeseenMove + (block.travel[lane] - length(move));
  const auto may_meet_along = [&](Vec3 axis, float middle, float half) {
    const float start = dot(from_centre, axis) - middle, run = dot(part.move - move, axis);
    return std::abs(start + run / 2) < half + part.extent_along(axis) + std::abs(run) / 2 + margin;
  };
  const car::CarFrame axes = fleet.frame(car);
  return may_meet_along(axes.up, hull.middle.y, hull.half.y) &&
         may_meet_along(axes.left, hull.middle.x, hull.half.x) &&
         may_meet_along(axes.forward, hull.middle.z, hull.half.z);
}

bool may_bear_wheel(const car::CarBlock& block, unsigned lane, const PartBox& part, Vec3 offset) {
  const auto end = [&](int wheel) {
    return block.points[wheel].get(lane) + block.moves[wheel].get(lane);
  };
  const Vec3 drop = block.up.get(lane) * ((block.settings[car::kReach][lane] + car::kHop) / 2);
  const simd::Vec3x4 wheels = simd::Vec3x4::of(end(0), end(1), end(2), end(3)) - (offset + drop);
  const Vec3 reach = part.half + car::absolute(part.to_own(drop));
  return simd::bits((simd::abs(wheels.along(part.axes.x)) < reach.x + car::kWidestSeam) &
                    (simd::abs(wheels.along(part.axes.y)) < reach.y + car::kWidestSeam) &
                    (simd::abs(wheels.along(part.axes.z)) < reach.z + car::kWidestSeam)) != 0;
}

void shape_guest(RigidScene& scene, const car::Fleet& fleet, RigidBody& body) {
  const std::uint32_t car = body.id.car.index;
  const car::CarCollider& hull = fleet.colliders[car];
  CarPoints corners;
  for (int i = 0; i < 8; ++i)
    corners[i] = hull.middle + car::scaled(car::corner_side(i), hull.half);
  scene.colliders[body.first_collider].solid.set_hexahedron(corners);
  scene.measure(body.index);
  scene.set_filter(body.index, hull.filter, hull.ghost);
  body.mass = fleet.parameters_of(car).mass;
  body.distribution = {.inertia = hull.moments};
  body.acceleration = body.angular_acceleration = {};
}

/// A guest has no wheels, so a wedged part could push it into the road. Gives the share of `pushes`
/// that takes no wheel past its bump stop.
float share_within_travel(const car::Fleet& fleet, std::uint32_t car, const CarPoints& pushes) {
  const car::CarBlock& block = fleet.block_of(car);
  const unsigned lane = car::Fleet::lane_of(car);
  float share = 1;
  for (int i = 0; i < 4; ++i) {
    const float down = -dot(pushes[i], block.up.get(lane)),
                travel = std::max(block.heights[i][lane] - block.settings[car::kStop][lane], 0.0F);
    if (down * share > travel) share = travel / down;
  }
  return share;
}

/// The small turn from one rotation to another.
Vec3 turn_between(Quat from, Quat to) {
  const Quat turn = to * inverse(from);
  return Vec3{turn.x, turn.y, turn.z} * std::copysign(2.0F, turn.w);
}

}  // namespace

void find_cars_near_parts(const RigidScene& scene, car::Fleet& fleet,
                          std::vector<std::uint32_t>& near) {
  near.clear();
  for (const std::uint32_t index : scene.loose_parts) {
    const RigidBody& body = scene.bodies[index];
    if (!body.is_dynamic()) continue;
    const PartBox part(scene, body);
    const float reach = body.extent + length(part.move) + part.margin;
    const float farthest = reach + fleet.specs.largest_radius + fleet.longest_travel;
    const Vec3 rough = part.middle - Position{};
    const auto try_car = [&](std::uint32_t car) {
      car::CarBlock& block = fleet.block_of(car);
      const unsigned lane = car::Fleet::lane_of(car);
      // Most of those in its cells are far, which their origins show.
      if (std::max(std::abs(block.origin.x[lane] - rough.x),
                   std::abs(block.origin.z[lane] - rough.z)) >
          farthest + car::kOriginLag + kRounding)
        return;
      const Vec3 offset = part.middle - fleet.origin(car);
      const float range = reach + block.settings[car::kRadius][lane] + block.travel[lane];
      if (length_squared(offset - block.centre.get(lane)) > range * range ||
          (body.passes && body.passes.index == car) ||
          !collides(body.filter, fleet.colliders[car].filter))
        return;
      if (may_meet_hull(fleet, car, part, offset)) near.push_back(car);
      if (is_underfoot(scene, body, car) && may_bear_wheel(block, lane, part, offset))
        block.uneven |= car::lane_bit(lane);
    };
    fleet.grid.visit_near(part.middle.x, part.middle.z, farthest, try_car);
  }
}

void read_guest(RigidScene& scene, const car::Fleet& fleet, RigidBody& body, GuestStep& step) {
  const std::uint32_t car = body.id.car.index;
  const car::CarBlock& block = fleet.block_of(car);
  const unsigned lane = car::Fleet::lane_of(car);
  car::MotionCache motion;
  motion.copy(block, lane);
  const Pose end{fleet.position(car), rotation_facing(motion.forward, motion.up)};
  body.same_shape = std::exchange(step.revision, fleet.revision(car)) == fleet.revision(car) &&
                    scene.colliders[body.first_collider].leaf != kNone;
  if (!body.same_shape) {
    shape_guest(scene, fleet, body);
  } else if (!body.awake() &&
             length(end.position - body.centre) +
                     length(turn_between(body.rotation, end.rotation)) * body.extent <
                 kWakingMove) {
    step.end = {body.centre, body.rotation}, step.velocity = step.spin = {};
    return;
  }
  if (!body.awake()) scene.wake(body.index);
  const Vec3 turn = motion.spin(fleet.colliders[car].wheelbase, fleet.colliders[car].half_track);
  step.end = end;
  body.centre = end.position - motion.move;
  body.rotation = narrow(turned_by(wide(end.rotation), wide(-turn)));
  body.velocity = step.velocity = motion.move / scene.dt;
  body.spin = step.spin = turn / scene.dt;
  scene.update_boxes(body.index);
}

void hand_back(car::Fleet& fleet, const RigidBody& body, const GuestStep& step) {
  if (!body.awake() || (body.velocity == step.velocity && body.spin == step.spin)) return;
  const std::uint32_t car = body.id.car.index;
  const Vec3 centre = fleet.block_of(car).centre.get(car::Fleet::lane_of(car));
  const auto of_points = [&, points = fleet.points(car)](Vec3 move, Vec3 turn) {
    CarPoints moves;
    for (int i = 0; i < 8; ++i) moves[i] = move + cross(turn, points[i] - centre);
    return moves;
  };
  const float dt = fleet.environment.dt;
  fleet.add_to_moves(car,
                     of_points((body.velocity - step.velocity) * dt, (body.spin - step.spin) * dt));
  const Vec3 push = body.centre - step.end.position,
             turn = turn_between(step.end.rotation, body.rotation);
  if (length(push) + length(turn) * body.extent < kLeastPush) return;
  const float share = share_within_travel(fleet, car, of_points(push, turn));
  if (share > 0) fleet.add_to_points(car, of_points(push * share, turn * share));
}

}  // namespace pileup::rigid
