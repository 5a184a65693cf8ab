#include "round/shooting.h"

#include <algorithm>
#include <utility>

namespace pileup::game {
namespace {

constexpr float kBallMass = 1;

constexpr double kBallLifeS = 4;
constexpr std::size_t kMaxBalls = 512;

constexpr float kSelectionRange = 100;
constexpr float kHoverHeight = 1;  ///< Clear of the muzzle's balls.
constexpr float kPullSpeed = 8;
constexpr float kPullAcceleration = 30;
constexpr float kPullForce = 4000;

constexpr auto kGunnerOrder = [](const auto& gunner) { return gunner.car.index; };

Vec3 no_longer_than(Vec3 v, float limit) {
  return length_squared(v) > limit * limit ? normalised(v) * limit : v;
}

}  // namespace

void Shooting::allow(bool allowed) {
  allowed_ = allowed;
  if (allowed) return;
  for (Gunner& gunner : gunners_) select(gunner, {});
  for (Ball& ball : balls_) ball.shooter = {};
}

Shooting::Gunner* Shooting::gunner(CarId car) {
  const auto place = std::ranges::lower_bound(gunners_, car.index, {}, kGunnerOrder);
  return place != gunners_.end() && place->car == car ? &*place : nullptr;
}

Selection Shooting::selection(CarId car) const {
  const auto place = std::ranges::lower_bound(gunners_, car.index, {}, kGunnerOrder);
  return place != gunners_.end() && place->car == car ? place->selection : Selection{};
}

bool Shooting::pulled(PropId prop) const {
  return std::ranges::any_of(gunners_, [&](const Gunner& gunner) {
    return gunner.selection == Selection{prop, true};
  });
}

Position Shooting::roof(CarId car) const {
  float top = 0;
  for (const Vec3 point : world_.cars().points(car)) top = std::max(top, point.y);
  return world_.cars().motion(car).position + Vec3{0, top, 0};
}

void Shooting::fire(CarId car, PlayerId owner, Vec3 aim) {
  if (!allowed_) return;
  if (!gunner(car)) {
    gunners_.insert(std::ranges::lower_bound(gunners_, car.index, {}, kGunnerOrder), {.car = car});
  }
  const Position muzzle = roof(car) + Vec3{0, kMuzzleHeight, 0};
  if (!in_world(muzzle) || world_.props().all().size() >= kMaxProps ||
      !lobby_.allow(gunner(car)->shots, lobby_.rules.shot_interval_s)) {
    return;
  }
  if (balls_.size() >= kMaxBalls) {
    replicated_.remove_prop(balls_.front().prop);
    balls_.erase(balls_.begin());
  }

  const CarMotion motion = world_.cars().motion(car);
  AddedProp ball{.ball = true, .shooter = owner};
  ball.prop.colour = owner ? lobby_.roster.at(owner).info.colour : Colour{240, 120, 25};
  ball.prop.def = {.shapes = {{.type = ShapeType::kSphere, .radius = kBallRadius}},
                   .pose = {muzzle},
                   .velocity = motion.velocity + normalised(aim, motion.forward) * kBallSpeed,
                   .mass = kBallMass,
                   .restitution = 0.3F};
  balls_.push_back(
      {replicated_.add_prop(std::move(ball)), car, world_.tick() + lobby_.ticks_in(kBallLifeS)});
}

void Shooting::set_pull(CarId car, bool held) {
  if (Gunner* found = gunner(car)) found->holds_pull = held;
}

void Shooting::forget(CarId car) {
  std::erase_if(gunners_, [&](const Gunner& gunner) { return gunner.car == car; });
}

void Shooting::release(PropId prop) {
  for (Gunner& gunner : gunners_) {
    if (gunner.selection.prop == prop) select(gunner, {});
  }
}

void Shooting::select(Gunner& gunner, Selection selection) {
  if (gunner.selection == selection) return;
  gunner.selection = selection;
  events_.selections.push_back(gunner.car);
}

void Shooting::before_step() {
  for (Gunner& gunner : gunners_) {
    const PropId prop = gunner.selection.prop;
    if (!prop) continue;
    if (!world_.props().contains(prop) ||
        distance(world_.props().pose(prop).position, world_.cars().motion(gunner.car).position) >
            kSelectionRange) {
      select(gunner, {});
      continue;
    }
    // Whoever pulls first keeps the prop until they let go.
    select(gunner, {prop, gunner.holds_pull && (gunner.selection.pulling || !pulled(prop))});
    if (gunner.selection.pulling) pull(gunner.car, prop);
  }
}

void Shooting::pull(CarId car, PropId prop) {
  Props& props = world_.props();
  const PropDef& def = props.def(prop);
  const float dt = 1 / static_cast<float>(world_.tick_rate());
  const Position hover = roof(car) + Vec3{0, kHoverHeight + bounding_radius(def), 0};
  const Vec3 way = hover - props.centre_of_mass(prop);
  PropState state = props.state(prop);

  // Height has a limit of its own, so a prop rises clear of the car before it arrives.
  const Vec3 wanted = world_.cars().motion(car).velocity +
                      no_longer_than({3 * way.x, 0, 3 * way.z}, kPullSpeed) +
                      no_longer_than({0, 5 * way.y, 0}, kPullSpeed);
  const Vec3 acceleration =
      (wanted - state.velocity) * 12 + state.velocity * def.damping + Vec3{0, kGravity, 0};
  const float limit = std::min(kPullAcceleration, kPullForce / def.mass);

  world_.joints().attached_to(prop, joints_);
  if (std::ranges::all_of(joints_, [&](JointId joint) { return world_.joints().broken(joint); })) {
    state.spin *= 1 - 3 * dt;
    props.set_state(prop, state);
  }
  props.apply_impulse(prop, no_longer_than(acceleration, limit) * (def.mass * dt));
}

void Shooting::hit(PropId ball, PropId target, std::vector<JointId>& cut) {
  const AddedProp* thrown = replicated_.find_prop(ball);
  if (!thrown || !thrown->ball || !world_.props().contains(target) ||
      world_.props().def(target).motion != Motion::kMoving) {
    return;
  }
  if (const AddedProp* other = replicated_.find_prop(target); other && other->ball) return;
  Gunner* shooter =
      gunner(std::exchange(std::ranges::find(balls_, ball, &Ball::prop)->shooter, {}));
  if (!shooter) return;
  if (shooter->selection.prop != target) return select(*shooter, {target, false});

  world_.joints().attached_to(target, joints_);
  for (const JointId joint : joints_) {
    if (world_.joints().broken(joint)) continue;
    world_.joints().cut(joint);
    cut.push_back(joint);
  }
}

void Shooting::after_step(std::vector<JointId>& cut) {
  if (balls_.empty()) return;
  for (const Contact& contact : world_.contacts()) {
    if (!contact.a.prop || !contact.b.prop) continue;
    hit(contact.a.prop, contact.b.prop, cut);
    hit(contact.b.prop, contact.a.prop, cut);
  }
  std::erase_if(balls_, [&](const Ball& ball) {
    if (world_.tick() < ball.expires_tick) return false;
    replicated_.remove_prop(ball.prop);
    return true;
  });
}

}  // namespace pileup::game
