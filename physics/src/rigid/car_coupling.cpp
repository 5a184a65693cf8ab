#include "rigid/car_coupling.h"

#include <algorithm>
#include <utility>

#include "rigid/towing.h"

namespace pileup::rigid {
namespace {

/// Springs and tyres take most of a landing, so only this share of it dents.
constexpr float kLandingHarshness = 0.35F;
constexpr std::size_t kCarsPerRun = 32;

// Friction alone would leave a wall as a free brake and a free banking. So a hull that scrapes one
// unloads the tyres, which then spin under throttle. At these forces, in the car's weights, they
// have lost all their drive, and all their side grip.
constexpr float kScrapeWithoutDrive = 0.6F, kScrapeWithoutGrip = 0.15F;
/// Scraping sets in between this speed, in m/s, and twice that, so a car can always crawl free.
constexpr float kScrapingSpeed = 3;
/// It is averaged over this many seconds, which bridges taps and the facets of a curved wall.
constexpr float kScrapeMemory = 0.3F;

}  // namespace

CarCoupling::CarCoupling(RigidScene& scene, car::Fleet& fleet, Workers& workers)
    : scene_(scene), fleet_(fleet), workers_(workers) {
  finders_.reserve(static_cast<std::size_t>(workers.threads()));
  for (int thread = 0; thread < workers.threads(); ++thread) finders_.emplace_back(fleet);
}

std::uint32_t CarCoupling::find_body(CarId car) const {
  if (car.index >= links_.slots.size() || links_.slots[car.index] == kNone) return kNone;
  const CarLink& link = links_.all[links_.slots[car.index]];
  return link.car == car ? link.body : kNone;
}

CarLink& CarCoupling::link_for(CarId car) {
  if (car.index >= links_.slots.size()) links_.slots.resize(fleet_.records.size(), kNone);
  if (const std::uint32_t slot = links_.slots[car.index]; slot != kNone) {
    if (links_.all[slot].car == car) return links_.all[slot];
    drop(slot);
  }
  const std::uint32_t index = scene_.add_body();
  scene_.add_collider(index);
  RigidBody& body = scene_.bodies[index];
  body.id = car;
  body.motion = Motion::kMoving;
  body.friction = kHullFriction;
  body.centre = fleet_.position(car.index);
  links_.slots[car.index] = static_cast<std::uint32_t>(links_.all.size());
  return links_.all.emplace_back(
      CarLink{.car = car, .body = index, .resets = fleet_.records[car.index].resets});
}

void CarCoupling::drop(std::size_t slot) {
  car::CarRecord& record = fleet_.records[links_.all[slot].car.index];
  record.jointed = record.tied = false;
  scene_.remove_body(links_.all[slot].body);
  links_.slots[links_.all.back().car.index] = static_cast<std::uint32_t>(slot);
  links_.slots[links_.all[slot].car.index] = kNone;
  links_.all[slot] = links_.all.back();
  links_.all.pop_back();
}

void CarCoupling::claim_cars() {
  for (std::size_t slot = links_.all.size(); slot-- > 0;) {
    if (!fleet_.roster.contains(links_.all[slot].car)) drop(slot);
  }
  make_room(guests_, 4 * scene_.loose_parts.capacity());
  find_cars_near_parts(scene_, fleet_, guests_);
  for (CarLink& link : links_.all) {
    const std::uint32_t car = link.car.index;
    bool jointed = false, tied = false;
    scene_.for_each_joint(link.body, [&](std::uint32_t, std::uint32_t other) {
      jointed = true, tied = tied || scene_.bodies[other].kind() != kPartKind;
    });
    if (jointed && link.resets != fleet_.records[car].resets) {
      for (const CarId towed : bring_towed(scene_, fleet_, link.body))
        links_.all[links_.slots[towed.index]].resets = fleet_.records[towed.index].resets;
    }
    link.resets = fleet_.records[car].resets;
    fleet_.records[car].jointed = jointed, fleet_.records[car].tied = tied;
    if (jointed) guests_.push_back(car);
    if (!tied && link.in_island_at != scene_.tick) continue;
    if (!fleet_.records[car].asleep || fleet_.controls(car) != link.controls) {
      if (!scene_.bodies[link.body].awake()) scene_.wake(link.body);
    }
    // One that pressed on something would only search its surroundings to be sent back.
    if (std::exchange(fleet_.records[car].out_of_shape, false) || tied || link.pressing ||
        !scene_.bodies[link.body].awake())
      fleet_.send_to_island(car);
  }
}

void CarCoupling::admit(std::span<const std::uint32_t> cars) {
  // Any car may be next, and a warm step must not allocate.
  const std::size_t room = std::min(fleet_.room(), kCarsExpected);
  links_.all.reserve(room);
  if (links_.expected < room) scene_.expect_cars(links_.expected = room);
  links_.slots.resize(fleet_.records.size(), kNone);
  for (const std::uint32_t car : cars) {
    CarLink& link = link_for(fleet_.roster.id(car));
    if (std::exchange(link.in_island_at, scene_.tick) + 1 != scene_.tick) link.wheels = {};
    link.solved = false;
    set_guest(link, false);
    // The cars' step may have reset or reshaped it.
    if (fleet_.records[car].asleep && !scene_.bodies[link.body].awake()) continue;
    if (!scene_.bodies[link.body].awake()) scene_.wake(link.body);
    read_car(link);
  }
  for (const std::uint32_t car : guests_) {
    CarLink& link = link_for(fleet_.roster.id(car));
    if (link.in_island_at == scene_.tick ||
        std::exchange(link.guest_at, scene_.tick) == scene_.tick)
      continue;
    set_guest(link, true);
    read_guest(scene_, fleet_, scene_.bodies[link.body], link.step);
  }
  for (std::size_t slot = links_.all.size(); slot-- > 0;) {
    CarLink& link = links_.all[slot];
    if (link.in_island_at == scene_.tick) continue;
    link.solved = false;
    if (link.guest_at == scene_.tick) continue;
    if (scene_.bodies[link.body].first_joint) {
      scene_.withdraw(link.body);
    } else {
      drop(slot);
    }
  }
  wheels_.clear();
  make_room(wheels_, 4 * links_.all.capacity());
  make_room(woken_, links_.all.capacity());
}

void CarCoupling::set_guest(const CarLink& link, bool guest) {
  if (scene_.bodies[link.body].guest == guest) return;
  scene_.withdraw(link.body);
  scene_.bodies[link.body].guest = guest;
}

/// A shape that has hardly changed is kept, and with it the body's contacts.
void CarCoupling::shape_car(CarLink& link) {
  constexpr float kSameShape = 0.001F;  // m
  const car::CarParameters& params = fleet_.parameters_of(link.car.index);
  RigidBody& body = scene_.bodies[link.body];
  Collider& collider = scene_.colliders[body.first_collider];
  const auto is_same = [](Vec3 a, Vec3 b) {
    return length_squared(a - b) < kSameShape * kSameShape;
  };
  const std::uint32_t revision = fleet_.revision(link.car.index);
  body.same_shape = std::exchange(link.step.revision, revision) == revision &&
                    collider.leaf != kNone &&
                    std::ranges::equal(link.rigid.shape, link.shaped_as, is_same);
  if (body.same_shape) return;
  link.shaped_as = link.rigid.shape;
  body.mass = params.mass;
  MassSum mass;
  for (int i = 0; i < 8; ++i)
    mass.add_point(link.rigid.shape[i], car::mass_share(i, params.bottom_mass));
  body.distribution = mass.distribution();
  body.distribution.centre = {};
  collider.solid.set_hexahedron(car::rigid_hull(params, link.rigid));
  scene_.measure(link.body);
}

void CarCoupling::read_car(CarLink& link) {
  const std::uint32_t car = link.car.index;
  const car::CarParameters& params = fleet_.parameters_of(car);
  link.rigid = car::read_rigid(fleet_, car);
  const float recovery = car::recover_shape(fleet_, car, link.rigid);
  link.reshaped = fleet_.records[car].out_of_shape = recovery > 0.001F;

  RigidBody& body = scene_.bodies[link.body];
  body.centre = link.rigid.pose.position;
  body.rotation = link.rigid.pose.rotation;
  body.velocity = link.rigid.velocity;
  body.spin = link.rigid.spin;
  body.crumples = params.limits.breaks;
  shape_car(link);
  scene_.set_filter(link.body, fleet_.colliders[car].filter, fleet_.colliders[car].ghost);
  scene_.update_boxes(link.body);

  const Controls controls = fleet_.controls(car);
  const bool driven =
      controls.throttle != 0 || (controls.steer != 0 && params.settings[car::kPivot] > 0);
  if (driven || recovery > 1e-4F) body.rest_time = 0;
  if (driven) body.hover_time = 0;
}

void CarCoupling::stand_wheels() {
  woken_.clear();
  for (CarLink& link : links_.all) {
    if (link.solved || link.in_island_at != scene_.tick) continue;
    const auto is_shaken = [&](const CarWheel& wheel) {
      return wheel.bears() && scene_.bodies[wheel.contact.body].awake();
    };
    if (!scene_.bodies[link.body].awake()) {
      if (std::ranges::none_of(link.wheels, is_shaken)) continue;
      scene_.wake(link.body);
    }
    link.solved = true;
    woken_.push_back(&link);
  }
  workers_.for_each(woken_.size(), kCarsPerRun,
                    [&](std::size_t begin, std::size_t end, int thread) {
                      for (std::size_t i = begin; i < end; ++i)
                        stand(*woken_[i], finders_[static_cast<std::size_t>(thread)]);
                    });
  for (CarLink* link : woken_) {
    for (CarWheel& wheel : link->wheels) {
      if (!wheel.contact.found) continue;
      wheels_.push_back(&wheel);
      scene_.wake_moving(wheel.contact.body);
    }
  }
}

void CarCoupling::stand(CarLink& link, car::ForceFinder& finder) {
  RigidBody& body = scene_.bodies[link.body];
  bool lying = false, pressed = false;
  float speed_share = 0;
  Vec3 tyre_force, wall_force, wall;
  for (const CarWheel& wheel : link.wheels) {
    tyre_force +=
        rotate(scene_.bodies[wheel.contact.body].rotation,
               wheel.contact.along * wheel.impulses[2] + wheel.contact.across * wheel.impulses[3]);
  }
  const StaticContacts& contacts = scene_.static_contacts[body.first_collider];
  for (const Manifold& manifold : std::span(contacts.manifolds).first(contacts.count)) {
    if (manifold.hit.impulse > 0) (manifold.normal.y > 0.8F ? lying : pressed) = true;
    if (std::abs(dot(manifold.normal, rotate(body.rotation, {0, 1, 0}))) > 0.5F) continue;
    const float sliding = length(cross(body.velocity, manifold.normal));
    wall_force += manifold.normal * (manifold.hit.impulse / scene_.dt);
    wall += manifold.normal;
    speed_share = std::max(speed_share, std::clamp(sliding / kScrapingSpeed - 1, 0.0F, 1.0F));
  }
  link.pressed_for = pressed ? kScrapeMemory : link.pressed_for - scene_.dt;
  // What the tyres themselves press on the wall is no help to the car.
  const float bearing =
      (length(wall_force) + std::min(dot(tyre_force, normalised(wall, {})), 0.0F)) * speed_share /
      (body.mass * kGravity);
  link.scraping = std::clamp(link.scraping + (bearing - link.scraping) * scene_.dt / kScrapeMemory,
                             0.0F, kScrapeWithoutDrive);
  const car::CarForces forces = finder.find(link.car.index, link.body, lying);
  body.acceleration = forces.acceleration;
  body.angular_acceleration = forces.angular_acceleration;
  link.controls = fleet_.controls(link.car.index);
  for (std::size_t i = 0; i < 4; ++i) {
    CarWheel& wheel = link.wheels[i];
    if (!wheel.contact.found || !forces.wheels[i].found) wheel.impulses = {};
    wheel.car = link.body;
    wheel.yields = link.pressed_for > 0;
    wheel.model = fleet_.parameters_of(link.car.index).wheel;
    wheel.model.reach -=
        fleet_.block_of(link.car.index).harm.drop[i][car::Fleet::lane_of(link.car.index)];
    wheel.side_grip =
        1 - std::abs(link.controls.throttle) * std::min(link.scraping / kScrapeWithoutGrip, 1.0F);
    car::WheelContact& contact = wheel.contact = forces.wheels[i];
    contact.drive *= 1 - link.scraping / kScrapeWithoutDrive;
    const RigidBody& surface = scene_.bodies[contact.body];
    const Basis to_surface(inverse(surface.rotation));
    contact.hub = rotate(inverse(body.rotation), contact.hub);
    contact.patch = contact.body == kWorldBody
                        ? Vec3{}
                        : to_surface * (body.centre + contact.patch - surface.centre);
    for (Vec3* direction : {&contact.normal, &contact.along, &contact.across})
      *direction = to_surface * *direction;
  }
}

void CarCoupling::report_landings(std::vector<BodyHit>& hits) const {
  for (const CarWheel* wheel : wheels_) {
    if (wheel->landing_speed < car::kHardLandingSpeed || !(wheel->stop_impulse > 0)) continue;
    const RigidBody& body = scene_.bodies[wheel->car];
    const Vec3 normal = rotate(scene_.bodies[wheel->contact.body].rotation, wheel->contact.normal);
    hits.push_back({wheel->contact.body,
                    wheel->car,
                    body.centre + rotate(body.rotation, wheel->contact.hub),
                    {{}, normal, wheel->landing_speed, wheel->landing_speed, wheel->stop_impulse},
                    wheel->stop_impulse * kLandingHarshness});
  }
}

void CarCoupling::write_back() {
  for (CarLink& link : links_.all) {
    const RigidBody& body = scene_.bodies[link.body];
    if (link.guest_at == scene_.tick) hand_back(fleet_, body, link.step);
    if (!link.solved) continue;
    link.rigid.pose = {body.centre, body.rotation};
    link.rigid.velocity = body.velocity;
    link.rigid.spin = body.spin;
    if (!body.awake()) link.rigid.flex = {};
    const StaticContacts& contacts = scene_.static_contacts[body.first_collider];
    link.pressing = std::ranges::any_of(std::span(contacts.manifolds).first(contacts.count),
                                        [](const Manifold& m) { return m.hit.impulse > 0; });
    car::write_rigid(fleet_, link.car.index, link.rigid,
                     link.reshaped || body.sunk > car::kLastResort ||
                         (contacts.count != 0 && contacts.found_at == scene_.tick));

    car::CarBlock& block = fleet_.block_of(link.car.index);
    const unsigned lane = car::Fleet::lane_of(link.car.index);
    block.grounded[lane] = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      const CarWheel& wheel = link.wheels[i];
      block.heights[i][lane] = wheel.contact.found ? wheel.contact.height : -car::kNoSurface;
      if (wheel.bears()) block.grounded[lane] += static_cast<float>(1 << i);
    }
  }
}

bool CarCoupling::is_new(const Contact& hit) {
  if (!hit.a.car) return true;
  CarLink& link = links_.all[links_.slots[hit.a.car.index]];
  if (std::exchange(link.hit_by, hit.b) != hit.b) link.hit = {};
  return link.hit.is_new(hit.speed, scene_.tick, fleet_.environment.tick_rate);
}

void CarCoupling::note_sleepers() {
  for (const CarLink& link : links_.all) {
    if (link.solved) fleet_.records[link.car.index].asleep = !scene_.bodies[link.body].awake();
  }
}

}  // namespace pileup::rigid
