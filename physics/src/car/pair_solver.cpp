#include "car/pair_solver.h"

#include <utility>

namespace pileup::soft {
namespace {

constexpr int kPairIterations = 4;
constexpr float kPairFriction = 0.25F;
/// Cars nearer than this, in metres, get a contact, in case a third one pushes them together.
constexpr float kPairMargin = 0.03F;
constexpr float kAllowedOverlap = 0.01F;
/// An overlap is undone at this share a second, and at most this fast, in m/s.
constexpr float kPartingRate = 12, kFastestParting = 2;
/// Cars that hit faster than this, in m/s, part again at kBounce of that speed.
constexpr float kBounceSpeed = 3, kBounce = 0.15F;
/// They do so once the gap is under this share of a tick's closing.
constexpr float kBounceWithin = 0.3F;
/// A car is on top of another when the normal is within this cosine of its up.
constexpr float kOnTopCosine = 0.8F;
/// A wheel this far, in metres, beyond the edge of a roof still stands on it.
constexpr float kRoofOverhang = 0.2F;

/// A wheel that meets a roof faster than this, in m/s, is left to the hulls' contact. The step
/// takes a roof to be immovable, which in a hard hit would make energy.
constexpr float kFastestStand = 4;

/// From how the bottom points move: each axis of a turning frame moves by spin x axis.
Vec3 spin_of(const Block& block, unsigned lane, const Frame& axes) {
  const Vec3 diagonal = block.moves[0].get(lane) - block.moves[3].get(lane),
             other = block.moves[1].get(lane) - block.moves[2].get(lane);
  const Vec3 nose = (diagonal + other) / (2 * block.settings[kWheelbase][lane]);
  const Vec3 side = (diagonal - other) / (4 * block.settings[kHalfTrack][lane]);
  return axes.to_world({-dot(nose, axes.up), dot(nose, axes.left), dot(side, axes.up)});
}

}  // namespace

std::uint32_t PairSolver::body_of(std::uint32_t car) {
  std::uint32_t& index = body_indices_[car];
  if (index < bodies_.size() && bodies_[index].car == car) return index;
  index = static_cast<std::uint32_t>(bodies_.size());

  const Block& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  const Outline& outline = fleet_.outlines[car];
  const Frame axes = fleet_.frame(car);
  const Vec3 centre = block.centre.get(lane), spin = spin_of(block, lane, axes);
  Vec3 move = block.move.get(lane);
  // The step will add gravity, which only a contact can bear for a car that is off its wheels.
  if (block.grounded[lane] == 0) move.y -= block.settings[kGravityMove][lane];
  bodies_.push_back({car,
                     block.origin.get(lane),
                     centre,
                     {centre + axes.to_world(outline.middle), outline.half, axes},
                     RigidView(fleet_.kind_of(car), axes),
                     move,
                     spin,
                     length(spin) * outline.radius});
  paces_.push_back({move, spin});
  if ((block.braced & lane_bit(lane)) != 0) braces_.push_back({index, fleet_.records[car].brace});
  return index;
}

bool PairSolver::may_touch(Pair& pair) const {
  const Block &block_a = fleet_.block_of(pair.a), &block_b = fleet_.block_of(pair.b);
  const unsigned lane_a = Fleet::lane_of(pair.a), lane_b = Fleet::lane_of(pair.b);
  const float travel = block_a.travel[lane_a] + block_b.travel[lane_b];
  pair.gap -= travel;
  if (pair.gap > travel + kPairMargin) return false;

  const Outline &a = fleet_.outlines[pair.a], &b = fleet_.outlines[pair.b];
  if (a.ghost || b.ghost || !collides(a.filter, b.filter)) return false;
  const Vec3 apart = (block_a.origin.get(lane_a) - block_b.origin.get(lane_b)) +
                     (block_a.centre.get(lane_a) - block_b.centre.get(lane_b));
  pair.gap = length(apart) - a.radius - b.radius;
  return pair.gap < kPairMargin ||
         pair.gap < length(block_a.move.get(lane_a) - block_b.move.get(lane_b)) + kPairMargin;
}

void PairSolver::collide(Pair& pair) {
  const std::uint32_t index_a = body_of(pair.a), index_b = body_of(pair.b);
  const Body &a = bodies_[index_a], &b = bodies_[index_b];
  const Vec3 shift = b.origin - a.origin, move = a.first_move - b.first_move;
  const Hull hull_b{b.hull.middle + shift, b.hull.half, b.hull.axes};
  const Parting parting = part(a.hull, hull_b, move);
  const Vec3 normal = parting.normal;

  // Under a car are its wheels: the springs are the step's work, and the bump stops are solid.
  pair.gap = parting.gap;
  float wheels = 0;
  for (const bool a_on_top : {true, false}) {
    const Body& upper = a_on_top ? a : b;
    const Vec3 up = a_on_top ? normal : -normal;
    if (dot(up, upper.hull.axes.up) < kOnTopCosine) continue;
    const WheelModel& wheel = fleet_.kind_of(upper.car).wheel;
    pair.gap -= wheel.reach;
    wheels += wheel.stop + 2 * kAllowedOverlap;
    if (std::min(parting.gap, parting.end_gap) < wheel.reach) stand_on(upper, a_on_top ? b : a, up);
  }
  if (std::min(parting.gap, parting.end_gap) - wheels > kPairMargin + a.turning + b.turning) return;

  const auto [on_a, on_b] = touch_spots(a.hull, hull_b, move, a.first_spin - b.first_spin, parting);
  const Vec3 arm_a = on_a - a.centre, arm_b = on_b - shift - b.centre;
  const Vec3 slip = move + cross(a.first_spin, arm_a) - cross(b.first_spin, arm_b);
  const bool gentle = -dot(slip, normal) < kContactEventSpeed * fleet_.dt;
  const std::uint32_t bearer = gentle && bears(b, normal)    ? index_b
                               : gentle && bears(a, -normal) ? index_a
                                                             : kNoCar;
  const auto axis_along = [&](Vec3 direction) {
    Axis axis{direction, cross(arm_a, direction), cross(arm_b, direction)};
    if (bearer != index_a) axis.spin_a = a.rigid.spin_from(axis.twist_a);
    if (bearer != index_b) axis.spin_b = b.rigid.spin_from(axis.twist_b);
    axis.mass = 1 / (a.rigid.lightness() + b.rigid.lightness() + dot(axis.twist_a, axis.spin_a) +
                     dot(axis.twist_b, axis.spin_b));
    return axis;
  };

  const float gap = parting.gap - wheels, dt = fleet_.dt;
  float least =
      gap > 0 ? -gap
              : std::clamp((-gap - kAllowedOverlap) * kPartingRate, 0.0F, kFastestParting) * dt;
  // From farther off, this tick only closes the gap, and the next one bounces.
  const float closing = -dot(slip, normal);
  if (closing > kBounceSpeed * dt && gap < closing * kBounceWithin) {
    const float whole = pair.hit.is_recent(fleet_.tick, fleet_.tick_rate) ? pair.hit.speed * dt : 0;
    least = std::max(least, kBounce * std::clamp(whole, closing, closing / kBounceWithin));
  }
  pushes_.push_back({index_a, index_b, a.rigid.lightness(), b.rigid.lightness(), axis_along(normal),
                     axis_along(normalised(slip - normal * dot(slip, normal), {})), least, &pair,
                     arm_a, bearer});
}

bool PairSolver::bears(const Body& body, Vec3 outward) const {
  return dot(outward, body.hull.axes.up) > kOnTopCosine &&
         fleet_.block_of(body.car).grounded[Fleet::lane_of(body.car)] != 0;
}

void PairSolver::stand_on(const Body& upper, const Body& lower, Vec3 normal) {
  const Hull& hull = lower.hull;
  const Vec3 own = hull.axes.to_own(normal), size = absolute(own);
  const auto axis = size.y >= std::max(size.x, size.z) ? &Vec3::y
                    : size.x > size.z                  ? &Vec3::x
                                                       : &Vec3::z;
  Vec3 face;
  face.*axis = own.*axis < 0 ? -1 : 1;
  const Block& block = fleet_.block_of(upper.car);
  for (int wheel = 0; wheel < 4; ++wheel) {
    Vec3 spot = hull.axes.to_own((upper.origin - lower.origin) +
                                 block.points[wheel].get(Fleet::lane_of(upper.car)) - hull.middle);
    if (dot(spot, face) < hull.half.*axis) continue;
    spot.*axis = face.*axis * hull.half.*axis;
    if (length(spot - clamped(spot, hull.half)) > kRoofOverhang) continue;
    const Vec3 place = hull.middle + hull.axes.to_world(spot);
    const Vec3 move = fleet_.block_of(lower.car).move.get(Fleet::lane_of(lower.car)) +
                      cross(lower.first_spin, place - lower.centre);
    if (dot(move - block.moves[wheel].get(Fleet::lane_of(upper.car)), hull.axes.to_world(face)) >
        kFastestStand * fleet_.dt)
      continue;
    fleet_.support(upper.car, wheel,
                   {Position{} + lower.origin + (place + move), hull.axes.to_world(face),
                    move / fleet_.dt, 0.7F},
                   lower.car);
  }
}

inline void PairSolver::apply(const Push& push, const Axis& axis, float impulse) {
  Pace &a = paces_[push.a], &b = paces_[push.b];
  a.move += axis.direction * (impulse * push.lightness_a);
  a.spin += axis.spin_a * impulse;
  b.move -= axis.direction * (impulse * push.lightness_b);
  b.spin -= axis.spin_b * impulse;
}

inline float PairSolver::parting_along(const Push& push, const Axis& axis) const {
  const Pace &a = paces_[push.a], &b = paces_[push.b];
  return dot(axis.direction, a.move - b.move) + dot(axis.twist_a, a.spin) -
         dot(axis.twist_b, b.spin);
}

void PairSolver::iterate() {
  // A car against a wall cannot give way. The wall's own push is left to the step.
  for (Brace& brace : braces_) {
    Vec3& move = paces_[brace.body].move;
    const float needed = std::max(0.0F, brace.move - dot(brace.normal, move));
    move += brace.normal * (needed - brace.move);
    brace.move = needed;
  }
  for (Push& push : pushes_) {
    Axis &normal = push.normal, &slide = push.slide;
    const float impulse =
        std::max(0.0F, normal.impulse + (push.least - parting_along(push, normal)) * normal.mass);
    if (impulse == 0 && normal.impulse == 0) continue;
    apply(push, normal, impulse - normal.impulse);
    normal.impulse = impulse;
    const float rub = std::clamp(slide.impulse - parting_along(push, slide) * slide.mass,
                                 -kPairFriction * impulse, kPairFriction * impulse);
    apply(push, slide, rub - slide.impulse);
    slide.impulse = rub;
  }
}

void PairSolver::report(const Push& push, std::vector<Hit>& hits) {
  const Body &a = bodies_[push.a], &b = bodies_[push.b];
  const Axis& normal = push.normal;
  const auto rate = static_cast<float>(fleet_.tick_rate);
  const float speed_a =
      -(dot(normal.direction, a.first_move) + dot(normal.twist_a, a.first_spin)) * rate;
  const float speed =
      speed_a + (dot(normal.direction, b.first_move) + dot(normal.twist_b, b.first_spin)) * rate;
  // Only a steady push is a good guess at the next one.
  push.pair->impulse =
      speed < 2 * kContactEventSpeed && push.least * rate <= kFastestParting ? normal.impulse : 0;
  if (!push.pair->hit.is_new(speed, fleet_.tick, fleet_.tick_rate)) return;
  hits.push_back(
      {{fleet_.id(a.car), fleet_.id(b.car), Position{} + a.origin + (a.centre + push.arm_a),
        normal.direction, speed, std::clamp(speed_a, 0.0F, speed), speed * normal.mass}});
}

void PairSolver::solve(std::span<Pair> pairs, std::vector<Hit>& hits) {
  if (body_indices_.size() < fleet_.records.size()) {
    body_indices_.resize(fleet_.records.size());
    const std::size_t room = std::bit_ceil(std::min<std::size_t>(body_indices_.size(), 4096));
    bodies_.reserve(room), paces_.reserve(room), braces_.reserve(room), pushes_.reserve(6 * room);
  }
  bodies_.clear(), paces_.clear(), pushes_.clear(), braces_.clear();
  for (Pair& pair : pairs) {
    const float last_impulse = std::exchange(pair.impulse, 0);
    if (!may_touch(pair)) continue;
    const std::size_t before = pushes_.size();
    collide(pair);
    if (pushes_.size() == before || last_impulse == 0) continue;
    pushes_.back().normal.impulse = last_impulse;
    apply(pushes_.back(), pushes_.back().normal, last_impulse);
  }
  for (int iteration = 0; iteration < kPairIterations; ++iteration) iterate();

  touching_ = 0;
  for (const Push& push : pushes_) {
    if (push.normal.impulse == 0) continue;
    ++touching_;
    report(push, hits);
    if (push.bearer == kNoCar) continue;
    for (const Axis& axis : {push.normal, push.slide}) {
      const Vec3 twist = push.bearer == push.a ? axis.twist_a : -axis.twist_b;
      paces_[push.bearer].spin += bodies_[push.bearer].rigid.spin_from(twist * axis.impulse);
    }
  }
  for (const Brace& brace : braces_) paces_[brace.body].move -= brace.normal * brace.move;
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    const Body& body = bodies_[i];
    if (paces_[i].move == body.first_move && paces_[i].spin == body.first_spin) continue;
    Block& block = fleet_.block_of(body.car);
    const unsigned lane = Fleet::lane_of(body.car);
    block.kick.set(lane, paces_[i].move - body.first_move);
    block.kick_spin.set(lane, paces_[i].spin - body.first_spin);
    block.kicked |= lane_bit(lane);
  }
}

}  // namespace pileup::soft
