#include "rigid/car_coupling.h"

#include <algorithm>

#include "car/shape.h"

namespace pileup::rigid {
namespace {

/// Bodywork slides: against a prop of the default 0.6, this gives 0.3.
constexpr float kHullFriction = 0.15F;
/// What a car did by itself in one tick is expected of it in the next, up to this, in m/s².
constexpr float kMaxOwnAcceleration = 3 * kGravity;
/// A hit that changes the car's velocity by more than this, in m/s, squashes the hull as well, by
/// at most the second speed. More could turn it inside out.
constexpr float kLeastSquash = 0.5F;
constexpr float kMostSquash = 4;
/// A wheel stands on what faces at least this much along the car's up.
constexpr float kLeastTreadSlope = 0.35F;
/// A wheel is told of a surface this far out of its reach, in metres, in case they meet.
constexpr float kTreadMargin = 0.15F;

Vec3 shortened(Vec3 v, float most) { return length(v) > most ? normalised(v) * most : v; }

Vec3 spin_of(Vec3 momentum, const RigidBody& body) {
  const Vec3 own = rotate(inverse(body.rotation), momentum),
             inertia = body.distribution.inertia * body.mass;
  return rotate(body.rotation, {own.x / inertia.x, own.y / inertia.y, own.z / inertia.z});
}

/// The velocity and spin of the rigid body that has the car's momentum.
std::array<Vec3, 2> rigid_motion(const CarBody& car, const RigidBody& body) {
  Vec3 velocity, momentum;
  for (std::size_t i = 0; i < 8; ++i) velocity += car.velocities[i] * (car.masses[i] / body.mass);
  for (std::size_t i = 0; i < 8; ++i)
    momentum += cross(car.points[i], car.velocities[i] - velocity) * car.masses[i];
  return {velocity, spin_of(momentum, body)};
}

/// What an impulse on the hull does to the points, beyond moving them as one.
CarPoints squash(const CarBody& car, const RigidBody& body, Vec3 arm, Vec3 impulse) {
  const Basis axes(body.rotation);
  const car::Weights weights =
      car::trilinear_weights(car::box_round(car.points, {axes.x, axes.y, axes.z}), arm);
  const Vec3 spin = spin_of(cross(car::weighted(car.points, weights), impulse), body);
  CarPoints changes;
  float greatest = kMostSquash;
  for (std::size_t i = 0; i < 8; ++i) {
    changes[i] =
        impulse * (weights[i] / car.masses[i] - 1 / body.mass) - cross(spin, car.points[i]);
    greatest = std::max(greatest, length(changes[i]));
  }
  for (Vec3& change : changes) change *= kMostSquash / greatest;
  return changes;
}

}  // namespace

std::uint32_t CarCoupling::body_for(CarId car) { return stand_in_for(car).body; }

std::uint32_t CarCoupling::find_body(CarId car) const {
  if (car.index >= slots_.size() || slots_[car.index] == kNone) return kNone;
  const StandIn& stand_in = stand_ins_[slots_[car.index]];
  return stand_in.car == car ? stand_in.body : kNone;
}

CarCoupling::StandIn& CarCoupling::stand_in_for(CarId car) {
  if (car.index >= slots_.size()) slots_.resize(car.index + 1, kNone);
  if (slots_[car.index] != kNone) {
    if (stand_ins_[slots_[car.index]].car == car) return stand_ins_[slots_[car.index]];
    drop(slots_[car.index]);
  }
  const std::uint32_t index = scene_.add_body();
  scene_.add_collider(index);
  RigidBody& body = scene_.bodies[index];
  body.id = car;
  body.motion = Motion::kMoving;
  body.friction = kHullFriction;
  body.acceleration = {};
  scene_.wake(index);
  slots_[car.index] = static_cast<std::uint32_t>(stand_ins_.size());
  return stand_ins_.emplace_back(StandIn{.car = car, .body = index, .resets = cars_.resets(car)});
}

void CarCoupling::drop(std::size_t slot) {
  scene_.remove_body(stand_ins_[slot].body);
  slots_[stand_ins_.back().car.index] = static_cast<std::uint32_t>(slot);
  slots_[stand_ins_[slot].car.index] = kNone;
  stand_ins_[slot] = stand_ins_.back();
  stand_ins_.pop_back();
}

void CarCoupling::gather() {
  find_near_cars();
  for (std::size_t slot = stand_ins_.size(); slot-- > 0;) {
    const StandIn& stand_in = stand_ins_[slot];
    const bool needed = stand_in.near_at == scene_.tick || scene_.bodies[stand_in.body].first_joint;
    if (!needed || !cars_.contains(stand_in.car)) drop(slot);
  }
  wheel_loads_.clear();
  make_room(wheel_loads_, 4 * stand_ins_.size());
  for (StandIn& stand_in : stand_ins_) read_car(stand_in);
  for (StandIn& stand_in : stand_ins_) find_neighbours(stand_in);
}

void CarCoupling::find_near_cars() {
  if (scene_.tree.empty() || cars_.all().empty()) return;
  make_room(found_, cars_.all().size());
  system_.overlap(scene_.tree.whole().bounds(), found_);
  for (const std::uint32_t car : found_) {
    const Aabb box = Aabb::around(system_.position(car), system_.reach(car));
    bool near = false;
    scene_.tree.search([&](const Aabb& other) { return !near && box.touches(other); },
                       [&](std::uint32_t) { near = true; });
    if (near) stand_in_for(system_.id(car)).near_at = scene_.tick;
  }
}

void CarCoupling::read_car(StandIn& stand_in) {
  const CarBody& car = stand_in.source = system_.body(stand_in.car.index);
  RigidBody& body = scene_.bodies[stand_in.body];
  body.centre = car.position;
  body.rotation = stand_in.rotation = car_rotation(car.points);
  scene_.set_filter(stand_in.body, car.filter);
  const Basis to_own(inverse(body.rotation));
  CarPoints corners;
  Vec3 squares;
  body.mass = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    corners[i] = to_own * car.points[i];
    squares += car::scaled(corners[i], corners[i]) * car.masses[i];
    body.mass += car.masses[i];
  }
  const Vec3 inertia =
      Vec3{squares.y + squares.z, squares.x + squares.z, squares.x + squares.y} / body.mass;
  body.distribution.inertia = max(inertia, {0.001F, 0.001F, 0.001F});
  const auto [velocity, spin] = rigid_motion(car, body);
  body.velocity = stand_in.velocity = velocity;
  body.spin = stand_in.spin = spin;
  scene_.colliders[body.first_collider].solid.set_hexahedron(corners);
  scene_.measure(body.first_collider);
  scene_.update_boxes(stand_in.body);
  const std::uint32_t resets = cars_.resets(stand_in.car);
  if (std::exchange(stand_in.resets, resets) != resets) bring_towed(stand_in.body);
}

/// Puts what a car tows behind it again, after a reset, unless that is tied to something else.
void CarCoupling::bring_towed(std::uint32_t car_body) {
  found_.assign(1, car_body);
  bool tied = false;
  for (const bool placing : {false, true}) {
    found_.resize(1);
    for (std::size_t next = 0; next < found_.size() && !tied; ++next) {
      const RigidBody& leader = scene_.bodies[found_[next]];
      scene_.for_each_joint(leader.index, [&](std::uint32_t index, std::uint32_t other) {
        if (std::ranges::count(found_, other) != 0) return;
        found_.push_back(other);
        tied = tied || !scene_.bodies[other].moves() || scene_.bodies[other].id.car;
        if (!placing) return;
        const JointRecord& joint = scene_.joints[index];
        const std::size_t side = joint.bodies[1] == other ? 1 : 0;
        const Pose &led = joint.ends[side].frame, &leading = joint.ends[1 - side].frame;
        const Quat rotation =
            normalised(leader.rotation * leading.rotation * inverse(led.rotation));
        const Position anchor = leader.centre + rotate(leader.rotation, joint.arms[1 - side]);
        scene_.set_state(other, {{anchor - rotate(rotation, led.position - Position{}), rotation},
                                 leader.velocity});
      });
    }
  }
}

void CarCoupling::find_neighbours(StandIn& stand_in) {
  const std::uint32_t hull = scene_.bodies[stand_in.body].first_collider;
  const Aabb hull_box = scene_.colliders[hull].box;
  const float reach = std::ranges::max(stand_in.source.wheels, {}, &WheelModel::reach).reach;
  for (std::size_t wheel = 0; wheel < 4; ++wheel) {
    stand_in.treads[wheel].body = kNone;
    stand_in.treads[wheel].distance = stand_in.source.wheels[wheel].reach + kTreadMargin;
  }
  scene_.tree.overlap(hull_box.grown(reach + kTreadMargin), [&](std::uint32_t at) {
    const Collider& collider = scene_.colliders[at];
    if (!scene_.may_collide(stand_in.body, collider.body)) return;
    if (hull_box.touches(collider.box)) scene_.pair_up(hull, at);
    for (std::size_t wheel = 0; wheel < 4; ++wheel)
      try_tread(stand_in, wheel, collider, stand_in.treads[wheel]);
  });
  for (std::size_t wheel = 0; wheel < 4; ++wheel) load_wheel(stand_in, wheel);
}

/// A wheel is a ball about its point, where that will be at the end of the tick.
void CarCoupling::try_tread(const StandIn& stand_in, std::size_t wheel, const Collider& collider,
                            Tread& best) const {
  const CarBody& car = stand_in.source;
  const Vec3 move = car.velocities[wheel] * scene_.dt;
  const Position ahead = car.position + (car.points[wheel] + move);
  if (!Aabb::around(ahead, std::max(best.distance, 0.0F)).touches(collider.box)) return;
  const RigidBody& prop = scene_.bodies[collider.body];
  const Quat to_prop = inverse(prop.rotation);
  const Vec3 carried = prop.velocity_at(ahead - prop.centre) * scene_.dt;
  const Vec3 point = rotate(to_prop, ahead - prop.centre - carried);
  const Vec3 up = rotate(to_prop * stand_in.rotation, {0, 1, 0});
  const Separation gap = find_separation(collider.solid, point);
  if (gap.distance >= best.distance || dot(gap.normal, up) < kLeastTreadSlope) return;
  // On an edge, the tyre is lifted as the ball would be, but along the face's normal. The ball's
  // own would make a wall of a low step at speed.
  Vec3 normal = gap.normal;
  float most_alike = 0;
  for (const Plane& plane : collider.solid.planes) {
    const float alike = dot(plane.normal, gap.normal + up);
    if (alike > most_alike && dot(plane.normal, up) >= kLeastTreadSlope)
      most_alike = alike, normal = plane.normal;
  }
  // It cannot land on a surface that it starts under.
  if (gap.distance - dot(normal, rotate(to_prop, move - carried)) < -kSlop) return;
  best.body = collider.body;
  best.distance = gap.distance;
  best.normal = normal;
  best.arm = point - normal * gap.distance;
}

void CarCoupling::load_wheel(StandIn& stand_in, std::size_t wheel) {
  Tread& tread = stand_in.treads[wheel];
  const float stop_impulse = std::exchange(tread.load.stop_impulse, 0.0F);
  if (tread.body == kNone || !scene_.bodies[tread.body].moves()) return;
  const CarBody& car = stand_in.source;
  const WheelModel& model = car.wheels[wheel];
  const RigidBody& prop = scene_.bodies[tread.body];
  if (!prop.awake() && tread.distance > model.reach + kSlop) return;
  const Vec3 arm = rotate(prop.rotation, tread.arm), normal = rotate(prop.rotation, tread.normal);
  if (scene_.ground.cast_ray(prop.centre + (arm + normal * tread.distance), -normal,
                             std::max(tread.distance, 0.0F)))
    return;
  const float height = dot(normal, car.position + car.points[wheel] - prop.centre - arm);
  tread.load = {.body = tread.body,
                .arm = arm,
                .normal = normal,
                .squash = model.reach - height,
                .clearance = height - model.stop,
                .stiffness = model.stiffness,
                .damping = model.damping,
                .mass = car.masses[wheel] + car.masses[wheel + 4],
                .speed = dot(normal, car.velocities[wheel]),
                .tyre_impulse = -car.tyre_impulses[wheel],
                .stop_impulse = stop_impulse};
  wheel_loads_.push_back(&tread.load);
  scene_.wake(tread.body);
}

void CarCoupling::hand_back() {
  for (StandIn& stand_in : stand_ins_) {
    hand_back_hull(stand_in);
    for (std::size_t wheel = 0; wheel < 4; ++wheel) {
      const Tread& tread = stand_in.treads[wheel];
      if (tread.body == kNone) continue;
      const RigidBody& prop = scene_.bodies[tread.body];
      const Vec3 arm = rotate(prop.rotation, tread.arm);
      system_.support(stand_in.car.index, static_cast<int>(wheel),
                      {prop.centre + arm, rotate(prop.rotation, tread.normal),
                       prop.velocity_at(arm), std::sqrt(prop.friction / PropDef{}.friction)});
    }
  }
}

void CarCoupling::hand_back_hull(StandIn& stand_in) {
  RigidBody& body = scene_.bodies[stand_in.body];
  const CarBody& car = stand_in.source;
  Vec3 blow, moment;
  float total = 0;
  bool jointed = false, touching = false;
  scene_.for_each_joint(stand_in.body, [&](std::uint32_t, std::uint32_t) { jointed = true; });
  for_each_end(scene_.pairs, scene_.colliders[body.first_collider].first_pair,
               [&](std::uint32_t pair, std::uint32_t side) {
                 const Manifold& manifold = scene_.pair_contacts[pair].manifold;
                 if (manifold.count == 0) return;
                 touching = true;
                 blow += manifold.hit.normal *
                         (side == 1 ? manifold.hit.impulse : -manifold.hit.impulse);
                 moment += (scene_.bodies[manifold.b].centre + manifold.hit.arm - body.centre) *
                           manifold.hit.impulse;
                 total += manifold.hit.impulse;
               });
  stand_in.engaged = jointed || touching;
  if (!jointed && total == 0) return;

  // The car's own step will add its own acceleration, and move it at the velocity that results.
  const float dt = scene_.dt;
  const Vec3 push = body.velocity - body.acceleration * dt - stand_in.velocity;
  const Vec3 twist = body.spin - body.angular_acceleration * dt - stand_in.spin;
  const Quat turn = body.rotation * inverse(stand_in.rotation);
  const Vec3 slide = body.centre - car.position - body.velocity * dt;
  const Vec3 swivel = Vec3{turn.x, turn.y, turn.z} * (turn.w < 0 ? -2.0F : 2.0F) - body.spin * dt;
  stand_in.velocity += push;
  stand_in.spin += twist;
  body.rotation = stand_in.rotation;

  const float jolt = length(blow) / body.mass;
  CarPoints changes{}, offsets;
  if (jolt > kLeastSquash) changes = squash(car, body, moment / total, blow);
  for (std::size_t i = 0; i < 8; ++i) {
    changes[i] += push + cross(twist, car.points[i]);
    offsets[i] = slide + cross(swivel, car.points[i]);
  }
  if (jolt > kLeastSquash)
    system_.dent(stand_in.car.index, car.position + moment / total, normalised(blow), jolt);
  system_.push(stand_in.car.index, changes);
  shift_clear_of_ground(stand_in, offsets);
}

/// The stand-in knows nothing of the ground, and must not take the car through it.
void CarCoupling::shift_clear_of_ground(const StandIn& stand_in, CarPoints offsets) {
  constexpr float kHarmless = 0.02F;
  float share = 1;
  for (std::size_t i = 0; i < 8; ++i) {
    const float distance = length(offsets[i]);
    if (distance <= kHarmless) continue;
    const Position from = stand_in.source.position + stand_in.source.points[i];
    if (const auto hit =
            scene_.ground.cast_ray(from, offsets[i] / distance, distance + kHarmless)) {
      share = std::min(share, std::max(hit->distance - kHarmless, 0.0F) / distance);
    }
  }
  for (Vec3& offset : offsets) offset *= share;
  system_.shift(stand_in.car.index, offsets);
}

void CarCoupling::observe() {
  for (const StandIn& stand_in : stand_ins_) {
    RigidBody& body = scene_.bodies[stand_in.body];
    body.acceleration = body.angular_acceleration = {};
    if (!stand_in.engaged) continue;
    const auto [velocity, spin] = rigid_motion(system_.body(stand_in.car.index), body);
    const float lever = std::max(scene_.colliders[body.first_collider].lever, 0.1F);
    body.acceleration = shortened((velocity - stand_in.velocity) / scene_.dt, kMaxOwnAcceleration);
    body.angular_acceleration =
        shortened((spin - stand_in.spin) / scene_.dt, 2 * kMaxOwnAcceleration / lever);
  }
}

}  // namespace pileup::rigid
