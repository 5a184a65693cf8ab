#include "draw/car_instancer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "draw/wreck.h"
#include "pileup/physics/detail/crush_map.h"

namespace pileup::viewer {
namespace {

constexpr std::uint32_t kTrackSlots = 1 << 16;
/// In car lengths from the camera.
constexpr std::array<float, kCarDetails - 1> kDetailRanges{11, 42};
/// Cars this near may shade the picture from outside it.
constexpr float kCarShadowRange = 20;
constexpr float kGroundTouchRange = 70;
constexpr int kMostCarsTouchingGround = 48;
constexpr float kMarkLength = 0.5F, kLongestMark = 12;
constexpr float kLoosePartRange = 250;
/// A hub with no wheel is drawn at this share of its size, as car.glsl has it too.
constexpr float kHubShare = 0.45F;

/// From 0 to 1.
float slide_of(const SceneCar& car, int wheel) {
  const float sideways = std::abs(dot(car.velocity, rotate(car.pose.rotation, {1, 0, 0})));
  const float speed = length(car.velocity);
  const bool locked = car.controls.handbrake && (wheel & 2) != 0;
  const float braking = locked ? 0.9F : car.controls.brake > 0.9F ? 0.35F : 0;
  return std::clamp(std::max((sideways - 1.2F - speed * 0.05F) / 4, speed > 3 ? braking : 0), 0.0F,
                    1.0F);
}

void add_contact_shadow(const Scene& scene, const SceneCar& car, Vec3 size, DrawList& list) {
  const auto hit = scene.ground->cast_ray(car.pose.position, {0, -1, 0}, size.y + 1);
  if (!hit) return;
  const Vec3 left = normalised(cross(hit->normal, rotate(car.pose.rotation, {0, 0, 1})));
  list.overlay.add_blot(hit->position - list.view.eye + hit->normal * 0.02F, left * (size.x * 0.8F),
                        cross(left, hit->normal) * (size.z * 0.72F),
                        paint_ink({0, 0, 0}, 1.1F - hit->distance / (size.y + 1)));
}

const CarArt& art_of(const Scene& scene, std::uint32_t spec, DrawList& list) {
  std::shared_ptr<const CarArt>& art = list.cars[spec].art;
  if (!art) {
    const CarSpec& own = scene.specs[spec];
    art = std::make_shared<const CarArt>(
        car_art(own, scene.level ? find_model(*scene.level, own.model) : nullptr));
  }
  return *art;
}

std::uint8_t livery_of(const CarArt& art, CarId car, PlayerId owner) {
  return art.built_in ? static_cast<std::uint8_t>((owner != 0 ? owner : car.index) % 4) : 0;
}

/// Throws paint and glass from each place that has just gone deeper.
void shed_debris(const Scene& scene, const SceneCar& car, const Crush& before,
                 Particles& particles) {
  const auto below = scene.ground->cast_ray(car.pose.position, {0, -1, 0}, 20);
  const double floor = below ? below->position.y : -kWorldLimit;
  for (const CrushFace& face : kCrushFaces) {
    for (int index = 0; index < face.count() && face.room > 0; ++index) {
      const float deeper = depth_share(car.crush.depths[face.first + index]) -
                           depth_share(before.depths[face.first + index]);
      if (deeper <= 0) continue;
      particles.add_debris(car.pose.position + skinned(car.points, face.place(index)), car.velocity,
                           floor, car_colour(scene, car), deeper);
    }
  }
}

void add_engine_smoke(const CarSpec& spec, const SceneCar& car, float seconds,
                      Particles& particles) {
  const float harm =
      can_break(spec) && car.crush != Crush{} ? engine_harm(car.crush) : 2 * car.damage - 1;
  if (harm <= 0) return;
  const auto grey =
      static_cast<std::uint8_t>(std::lerp(215.0F, 40.0F, std::min(harm * 1.4F, 1.0F)));
  particles.add_smoke(car.pose.position + skinned(car.points, {0.5F, 0.75F, 0.85F}),
                      car.velocity * 0.6F + Vec3{0.4F, 2.4F, 0.2F}, {grey, grey, grey},
                      (4 + 7 * harm) * seconds);
}

}  // namespace

Colour car_colour(const Scene& scene, CarId car, PlayerId owner) {
  if (const PlayerInfo* driver = scene.player(owner)) return driver->colour;
  static constexpr std::array<Colour, 8> kUnowned{{{226, 52, 40},
                                                   {36, 110, 226},
                                                   {250, 196, 30},
                                                   {40, 170, 96},
                                                   {240, 240, 236},
                                                   {250, 124, 24},
                                                   {146, 72, 214},
                                                   {30, 190, 204}}};
  return kUnowned[car.index % kUnowned.size()];
}

void CarInstancer::start_frame(const Scene& scene, DrawList& list) {
  list.cars.resize(scene.specs.size());
  specs_.resize(scene.specs.size());
  for (std::size_t spec = 0; spec < scene.specs.size(); ++spec) {
    const CarSpec& now = scene.specs[spec];
    if (now != specs_[spec]) {
      if (now.model != specs_[spec].model || car_shape(now) != car_shape(specs_[spec]))
        list.cars[spec].art.reset();
      specs_[spec] = now;
    }
    for (auto& instances : list.cars[spec].instances) instances.clear();
  }
  list.wrecks.clear();
  list.cars_in_view = 0;
}

void CarInstancer::add_instances(const Scene& scene, float seconds, float detail,
                                 Particles& particles, DrawList& list) {
  start_frame(scene, list);
  add_loose_parts(scene, list);
  int touching = 0;
  const float steering_response = 1 - std::exp(-14 * seconds);
  for (const SceneCar& car : scene.cars) {
    const CarSpec& spec = scene.specs[car.spec];
    const Vec3 offset = car.pose.position - list.view.eye;
    const float range = length(offset);
    const bool seen = list.view.sees(offset, length(cage_size(spec)) * 0.7F);
    list.cars_in_view += seen ? 1 : 0;
    CarTrack& track = track_of(car);
    const Crush before = std::exchange(track.crush, car.crush);
    const PartSet loose = std::exchange(track.loose, 0);
    track.skid = 0;
    if (!seen && range > kCarShadowRange) continue;

    const CarArt& art = art_of(scene, car.spec, list);
    const float ahead = dot(car.velocity, rotate(car.pose.rotation, {0, 0, 1}));
    const float lock = std::max(0.55F / (1 + std::abs(ahead) / 18), 0.2F);
    track.steer = std::lerp(track.steer, car.controls.steer * lock, steering_response);
    track.spin = std::remainder(track.spin + ahead * seconds / art.shape.wheel_radius, 2 * kPi);

    const float lengths = range * list.view.half_height / (0.6F * art.shape.size.z * detail);
    const int level = lengths < kDetailRanges[0] && seen ? 0 : lengths < kDetailRanges[1] ? 1 : 2;
    const bool hit =
        (car.crush != Crush{} || car.damage > 0) && level < 2 && list.wrecks.size() < kMostWrecks;
    const bool crumpled = hit && level == 0 && car.damage > 0;
    CarInstance& instance =
        list.cars[car.spec].instances[crumpled ? kWreckVariant : level].emplace_back();
    for (int i = 0; i < 8; ++i) instance.points[i] = offset + car.points[i];
    instance.steer = track.steer;
    instance.spin = track.spin;
    instance.brake = car.controls.handbrake ? 1 : car.controls.brake;
    instance.ghost = car.ghost ? 1 : 0;
    instance.missing = static_cast<float>(car.crush.lost | (car.crush.hanging & loose));
    instance.colour = car_colour(scene, car);
    instance.livery = livery_of(art, car.id, car.owner);
    if (hit) {
      instance.wreck = static_cast<float>(list.wrecks.size());
      list.wrecks.push_back(wreck_of(spec, car));
    }

    const bool near =
        range < kGroundTouchRange && (touching < kMostCarsTouchingGround || level == 0);
    if (!near || !scene.ground) continue;
    ++touching;
    touch_ground(scene, car, art.shape, seconds, track, instance, particles);
    if (!car.ghost) add_contact_shadow(scene, car, art.shape.size, list);
    if (car.damage > 0) add_engine_smoke(spec, car, seconds, particles);
    if (car.crush != before) shed_debris(scene, car, before, particles);
  }
}

void CarInstancer::add_loose_parts(const Scene& scene, DrawList& list) {
  for (const SceneProp& prop : scene.props) {
    if (!prop.origin) continue;
    const auto [car_id, owner, spec, part] = *prop.origin;
    const SceneCar* car = scene.find(car_id);
    const bool hangs = car != nullptr && (car->crush.hanging & part_bit(part)) != 0;
    if (hangs) track_of(*car).loose |= part_bit(part);
    const Vec3 offset = prop.pose.position - list.view.eye;
    if (length(offset) > kLoosePartRange) continue;

    // On its hinge it lines up with the body, and once off, with the box that it collides as.
    const CarArt& art = art_of(scene, spec, list);
    const PartBox solid = part_box(scene.specs[spec], part),
                  drawn = art.parts[static_cast<std::size_t>(part)];
    const bool lid_on_end = !hangs && part == CarPart::kBoot && drawn.size.y < drawn.size.z;
    const Quat rotation = prop.pose.rotation * rotation_about({1, 0, 0}, lid_on_end ? kPi / 2 : 0);
    const CarPoints rest = rest_points(scene.specs[spec]);
    const Vec3 middle = skinned(rest, hangs ? solid.middle : drawn.middle);
    CarInstance& instance =
        list.cars[spec].instances[kFirstPartVariant + static_cast<int>(part)].emplace_back();
    for (int i = 0; i < 8; ++i) instance.points[i] = offset + rotate(rotation, rest[i] - middle);
    instance.sort = CarInstance::kLoosePart;
    instance.colour = car_colour(scene, car_id, owner);
    instance.livery = livery_of(art, car_id, owner);
  }
}

float CarInstancer::skid(CarId car) const {
  const std::uint32_t slot = car.index % kTrackSlots;
  return slot < tracks_.size() && tracks_[slot].car == car ? tracks_[slot].skid : 0;
}

CarInstancer::CarTrack& CarInstancer::track_of(const SceneCar& car) {
  const std::uint32_t slot = car.id.index % kTrackSlots;
  if (slot >= tracks_.size()) tracks_.resize(slot + 1);
  CarTrack& track = tracks_[slot];
  if (track.car != car.id || track.resets != car.resets) track = {car.id, car.resets, car.crush};
  return track;
}

void CarInstancer::touch_ground(const Scene& scene, const SceneCar& car, const CarShape& shape,
                                float seconds, CarTrack& track, CarInstance& instance,
                                Particles& particles) {
  const Vec3 up = rotate(car.pose.rotation, {0, 1, 0});
  const float radius = shape.wheel_radius, travel = scene.specs[car.spec].suspension + 0.03F;
  for (int wheel = 0; wheel < 4; ++wheel) {
    const Position top = car.pose.position + skinned(car.points, shape.hubs[wheel]) + up * radius;
    const auto hit = scene.ground->cast_ray(top, -up, 2 * radius + travel);
    std::optional<Position>& mark_end = track.mark_ends[wheel];
    if (!hit) {
      mark_end.reset();
      continue;
    }
    instance.wheel_lift[wheel] = std::min(2 * radius - hit->distance, travel);
    if ((car.crush.lost >> wheel & 1) != 0) {
      instance.wheel_lift[wheel] =
          std::max(instance.wheel_lift[wheel] - radius * (1 - kHubShare), -travel);
      particles.add_grinding(hit->position, car.velocity, seconds);
      continue;
    }

    const Surface surface = scene.level->mesh.materials[hit->material].surface;
    const bool loose = surface == Surface::kGrass || surface == Surface::kDirt;
    const float slide = slide_of(car, wheel);
    const float mark = loose && length(car.velocity) > 3 ? std::max(slide, 0.3F) : slide;
    if (!loose) track.skid = std::max(track.skid, slide);
    if (mark <= 0) {
      mark_end.reset();
      continue;
    }
    const Position spot = hit->position + hit->normal * 0.012F;
    const float run = mark_end ? length(spot - *mark_end) : kLongestMark;
    if (run > kMarkLength && run < kLongestMark) {
      const Vec3 side =
          normalised(cross(hit->normal, spot - *mark_end)) * (shape.wheel_width * 0.6F);
      particles.add_mark(
          *mark_end, spot, side,
          paint_ink(loose ? Colour{58, 42, 24} : Colour{10, 10, 12}, 0.2F + mark / 2));
    }
    if (run > kMarkLength) mark_end = spot;
    if (wheel & 2) {
      particles.add_smoke(spot + up * 0.25F, car.velocity * 0.35F,
                          loose ? Colour{186, 160, 120} : Colour{232, 232, 236},
                          (mark - 0.2F) * 26 * seconds);
    }
  }
}

}  // namespace pileup::viewer
