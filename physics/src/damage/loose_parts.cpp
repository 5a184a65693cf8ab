#include "damage/loose_parts.h"

#include <utility>

#include "car/rigid_car.h"
#include "hasher.h"
#include "pileup/physics/detail/car_parts.h"

namespace pileup::damage {
namespace {

constexpr float kHangingSeconds = 12, kLyingSeconds = 20;
/// A hanging part makes its car a guest in every tick, so only one part in this many may hang.
constexpr std::size_t kPartsPerHinge = 8;
/// A hinge bears this many times its part's weight.
constexpr float kHingeStrength = 150;
constexpr float kWidestHinge = 0.015F;  // m
/// A part flies off at this share of the blow's speed, within these bounds in m/s.
constexpr float kTossShare = 0.2F, kLeastToss = 1.5F, kMostToss = 7;
constexpr float kOpeningSpin = 3;  // rad/s

/// From -1 to 1 along each axis, and the same for the same part at the same tick.
Vec3 scatter(std::uint64_t tick, CarId car, CarPart part) {
  Hasher hasher;
  hasher.add(tick), hasher.add(std::uint64_t{car.index}),
      hasher.add(static_cast<std::uint64_t>(part));
  const auto share = [&](int shift) { return static_cast<float>(hasher.value() >> shift & 255); };
  return Vec3{share(8), share(24), share(40)} / 127.5F - Vec3{1, 1, 1};
}

}  // namespace

LooseParts::LooseParts(car::Fleet& fleet, rigid::RigidScene& scene, Joints& joints,
                       std::size_t most)
    : fleet_(fleet), scene_(scene), joints_(joints), most_(most) {
  lists_.parts.reserve(most), lists_.tethers.reserve(most), scene.loose_parts.reserve(most);
}

void LooseParts::cut_bent_hinges() {
  for (std::size_t slot = 0; slot < lists_.parts.size(); ++slot) {
    const Tether& tether = lists_.tethers[slot];
    if (tether.hinge && joints_.contains(tether.hinge) &&
        fleet_.records[lists_.parts[slot].car.index].dents != tether.dents)
      joints_.cut(tether.hinge);
  }
}

void LooseParts::cut_forced_hinges() {
  for (const Tether& tether : lists_.tethers) {
    if (!tether.hinge || !joints_.contains(tether.hinge)) continue;
    const auto [on_car, on_part] = joints_.frames(tether.hinge);
    if (distance(on_car.position, on_part.position) > kWidestHinge) joints_.cut(tether.hinge);
  }
}

void LooseParts::update() {
  cut_bent_hinges();
  for (std::size_t slot = lists_.parts.size(); slot-- > 0;) {
    if (!keep(lists_.parts[slot], lists_.tethers[slot])) erase(slot);
  }
  std::erase_if(fleet_.shedding, [&](car::Shedding& shedding) {
    return most_ == 0 || !fleet_.roster.contains(shedding.car) || shed(shedding);
  });
}

bool LooseParts::keep(const LoosePart& part, Tether& tether) {
  if (!scene_.props.contains(part.prop)) {
    if (tether.hinge && fleet_.roster.contains(part.car)) lose(part.car, part.part);
    return false;
  }
  rigid::RigidBody& body = scene_.bodies[scene_.props[part.prop.index].body];
  const bool has_car = fleet_.roster.contains(part.car);
  if (!tether.hinge) {
    // It began inside the hull, and meets its own car only once it has got clear.
    if (body.passes && (!has_car || distance(body.centre, fleet_.position(part.car.index)) >
                                        fleet_.colliders[part.car.index].radius + body.extent))
      body.passes = {};
    return fleet_.tick < tether.ends_at;
  }
  if (!has_car) return break_away(tether), true;
  const car::CarRecord& record = fleet_.records[part.car.index];
  if (((record.crush.hanging | record.crush.lost) & part_bit(part.part)) == 0) return false;
  if (fleet_.colliders[part.car.index].ghost) return lose(part.car, part.part), false;
  if ((record.crush.lost & part_bit(part.part)) != 0 || fleet_.tick >= tether.ends_at ||
      !joints_.contains(tether.hinge) || joints_.broken(tether.hinge)) {
    lose(part.car, part.part);
    break_away(tether);
  }
  return true;
}

void LooseParts::break_away(Tether& tether) {
  if (joints_.contains(tether.hinge)) joints_.remove(tether.hinge);
  tether = {.ends_at = tick_after(kLyingSeconds)};
}

void LooseParts::erase(std::size_t slot) {
  const PropId prop = lists_.parts[slot].prop;
  if (scene_.props.contains(prop)) scene_.remove_prop(prop.index);
  lists_.parts.erase(lists_.parts.begin() + static_cast<std::ptrdiff_t>(slot));
  lists_.tethers.erase(lists_.tethers.begin() + static_cast<std::ptrdiff_t>(slot));
}

bool LooseParts::shed(car::Shedding& shedding) {
  if (std::exchange(shedding.fresh, false)) return false;
  const CarId car = shedding.car;
  const car::CarRecord& record = fleet_.records[car.index];
  const bool ghost = fleet_.colliders[car.index].ghost;
  // A hinge is tied to the car's shape, which a blow may change for two ticks running.
  const bool settled = fleet_.tick > record.crushed_tick + 2;
  for (int index = 0; index < kCarParts; ++index) {
    const auto part = static_cast<CarPart>(index);
    const bool lost = (record.crush.lost & part_bit(part)) != 0;
    if ((shedding.parts & part_bit(part)) == 0 || (!lost && !settled)) continue;
    shedding.parts &= static_cast<PartSet>(~part_bit(part));
    if ((!lost && (record.crush.hanging & part_bit(part)) == 0) || hangs(car, part)) continue;
    const auto hinges = std::ranges::count_if(
        lists_.tethers, [](const Tether& tether) { return static_cast<bool>(tether.hinge); });
    if (!lost && !ghost && static_cast<std::size_t>(hinges) < most_ / kPartsPerHinge) {
      hang(car, part);
    } else {
      lose(car, part);
      if (!ghost) throw_off(car, part);
    }
  }
  return shedding.parts == 0;
}

bool LooseParts::hangs(CarId car, CarPart part) const {
  for (std::size_t slot = 0; slot < lists_.parts.size(); ++slot) {
    const LoosePart& loose = lists_.parts[slot];
    if (loose.car == car && loose.part == part && lists_.tethers[slot].hinge) return true;
  }
  return false;
}

void LooseParts::lose(CarId car, CarPart part) {
  Crush& crush = fleet_.records[car.index].crush;
  crush.hanging &= static_cast<PartSet>(~part_bit(part));
  crush.lost |= part_bit(part);
  fleet_.revise(car.index);
}

void LooseParts::throw_off(CarId car, CarPart part) {
  const CarSpec& spec = fleet_.specs.all[fleet_.colliders[car.index].spec];
  const car::RigidCar body = car::read_rigid(fleet_, car.index);
  const Vec3 own = part_offset(spec, fleet_.records[car.index].dents, part);
  const Vec3 arm = fleet_.free_part(car.index, body.pose.position, rotate(body.pose.rotation, own),
                                    part_box(spec, part).size.y / 4);
  const Vec3 chance = scatter(fleet_.tick, car, part);
  const float toss =
      std::clamp(fleet_.records[car.index].hit_speed * kTossShare, kLeastToss, kMostToss);
  const Vec3 way = is_wheel(part) ? Vec3{std::copysign(0.8F, own.x), 0.4F, chance.z * 0.4F}
                                  : normalised(own) * 0.3F + Vec3{chance.x * 0.6F, 0.8F, 0};
  add(car, part,
      {{body.pose.position + arm, body.pose.rotation},
       body.velocity + cross(body.spin, arm) + rotate(body.pose.rotation, way) * toss,
       body.spin + chance * toss},
      kLyingSeconds);
}

void LooseParts::hang(CarId car, CarPart part) {
  const CarSpec& spec = fleet_.specs.all[fleet_.colliders[car.index].spec];
  const CarPoints dents = fleet_.records[car.index].dents;
  const car::RigidCar body = car::read_rigid(fleet_, car.index);
  const PartHinge hinge(spec, dents, part);
  const Pose pose = hinge.pose_at(body.pose, 0);
  const Vec3 arm = pose.position - body.pose.position;
  if (fleet_.free_part(car.index, body.pose.position, arm, car::kSkin) != arm)
    return lose(car, part), throw_off(car, part);

  const Vec3 opening = rotate(body.pose.rotation * hinge.on_car.rotation, {0, 0, kOpeningSpin});
  const Vec3 from_hinge = rotate(pose.rotation, Position{} - hinge.on_part.position);
  const PropId prop = add(car, part,
                          {pose, body.velocity + cross(body.spin, arm) + cross(opening, from_hinge),
                           body.spin + opening},
                          kHangingSeconds);
  if (!prop) return lose(car, part);
  const float strength = scene_.props[prop.index].def.mass * kGravity * kHingeStrength;
  lists_.tethers.back().dents = dents;
  lists_.tethers.back().hinge = joints_.add({.type = JointType::kHinge,
                                             .limits = hinge.limits,
                                             .spring = hinge.spring,
                                             .break_force = strength,
                                             .break_torque = strength * length(from_hinge)},
                                            {{{car, hinge.on_car}, {prop, hinge.on_part}}});
  scene_.joints[lists_.tethers.back().hinge.index].parted = false;
}

PropId LooseParts::add(CarId car, CarPart part, const PropState& state, float seconds) {
  if (lists_.parts.size() == most_) {
    const auto oldest = std::ranges::find(lists_.tethers, JointId{}, &Tether::hinge);
    erase(static_cast<std::size_t>(oldest - lists_.tethers.begin()));
  }
  if (scene_.props.all().size() >= kMaxProps || joints_.all().size() >= kMaxJoints ||
      !in_world(state.pose.position))
    return {};
  const car::CarCollider& collider = fleet_.colliders[car.index];
  PropDef def = part_def(fleet_.specs.all[collider.spec], part);
  def.pose = state.pose;
  def.velocity = state.velocity * std::min(1.0F, kMaxCarSpeed / length(state.velocity));
  def.spin = state.spin * std::min(1.0F, kMaxPropSpin / 2 / length(state.spin));
  def.filter = collider.filter;
  const PropId prop = scene_.add_prop(def);
  const std::uint32_t body = scene_.props[prop.index].body;
  scene_.bodies[body].passes = car;
  scene_.make_loose_part(body);
  lists_.parts.push_back({prop, car, collider.spec, part});
  lists_.tethers.push_back({.ends_at = tick_after(seconds)});
  return prop;
}

std::uint64_t LooseParts::tick_after(float seconds) const {
  return fleet_.tick + static_cast<std::uint64_t>(seconds / fleet_.environment.dt);
}

}  // namespace pileup::damage
