#include "draw/car_instancer.h"

#include <algorithm>
#include <cmath>

namespace pileup::viewer {
namespace {

constexpr std::uint32_t kWheelSlots = 1 << 16;
/// In car lengths from the camera.
constexpr std::array<float, kCarDetails - 1> kDetailRanges{11, 42};
/// Cars this near may shade the picture from outside it.
constexpr float kCarShadowRange = 20;
constexpr float kGroundTouchRange = 70;
constexpr int kMostCarsTouchingGround = 48;
constexpr float kMarkLength = 0.5F, kLongestMark = 12;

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

}  // namespace

Colour car_colour(const Scene& scene, const SceneCar& car) {
  if (const PlayerInfo* driver = scene.player(car.owner)) return driver->colour;
  static constexpr std::array<Colour, 8> kUnowned{{{226, 52, 40},
                                                   {36, 110, 226},
                                                   {250, 196, 30},
                                                   {40, 170, 96},
                                                   {240, 240, 236},
                                                   {250, 124, 24},
                                                   {146, 72, 214},
                                                   {30, 190, 204}}};
  return kUnowned[car.id.index % kUnowned.size()];
}

void CarInstancer::add_instances(const Scene& scene, float seconds, float detail, Effects& effects,
                                 DrawList& list) {
  list.cars.resize(scene.specs.size());
  for (std::size_t spec = 0; spec < scene.specs.size(); ++spec) {
    list.cars[spec].shape = car_shape(scene.specs[spec]);
    for (auto& instances : list.cars[spec].instances) instances.clear();
  }
  list.cars_in_view = 0;
  int touching = 0;
  const float steering_response = 1 - std::exp(-14 * seconds);
  for (const SceneCar& car : scene.cars) {
    CarGroup& group = list.cars[car.spec];
    const Vec3 offset = car.pose.position - list.view.eye;
    const float range = length(offset);
    const bool seen = list.view.sees(offset, length(group.shape.size) * 0.7F);
    list.cars_in_view += seen ? 1 : 0;
    if (!seen && range > kCarShadowRange) continue;

    Wheels& wheels = wheels_of(car);
    const float ahead = dot(car.velocity, rotate(car.pose.rotation, {0, 0, 1}));
    const float lock = std::max(0.55F / (1 + std::abs(ahead) / 18), 0.2F);
    wheels.steer = std::lerp(wheels.steer, car.controls.steer * lock, steering_response);
    wheels.spin = std::remainder(wheels.spin + ahead * seconds / group.shape.wheel_radius, 2 * kPi);

    const float lengths = range * list.view.half_height / (0.6F * group.shape.size.z * detail);
    const int level = lengths < kDetailRanges[0] && seen ? 0 : lengths < kDetailRanges[1] ? 1 : 2;
    CarInstance& instance = group.instances[level].emplace_back();
    for (int i = 0; i < 8; ++i) instance.points[i] = offset + car.points[i];
    instance.steer = wheels.steer;
    instance.spin = wheels.spin;
    instance.damage = car.damage;
    instance.brake = car.controls.handbrake ? 1 : car.controls.brake;
    instance.colour = car_colour(scene, car);
    instance.livery = static_cast<std::uint8_t>((car.owner != 0 ? car.owner : car.id.index) % 4);
    instance.ghost = car.ghost ? 1 : 0;

    const bool near =
        range < kGroundTouchRange && (touching < kMostCarsTouchingGround || level == 0);
    if (!near || !scene.ground) continue;
    ++touching;
    touch_ground(scene, car, group.shape, seconds, wheels, instance, effects);
    if (!car.ghost) add_contact_shadow(scene, car, group.shape.size, list);
    if (car.damage > 0.5F) {
      effects.add_smoke(car.pose.position + skinned(car.points, {0.5F, 0.55F, 0.87F}),
                        car.velocity * 0.6F, {70, 70, 74}, (car.damage - 0.4F) * 22 * seconds);
    }
  }
}

float CarInstancer::skid(CarId car) const {
  const std::uint32_t slot = car.index % kWheelSlots;
  return slot < wheels_.size() && wheels_[slot].car == car ? wheels_[slot].skid : 0;
}

CarInstancer::Wheels& CarInstancer::wheels_of(const SceneCar& car) {
  const std::uint32_t slot = car.id.index % kWheelSlots;
  if (slot >= wheels_.size()) wheels_.resize(slot + 1);
  Wheels& wheels = wheels_[slot];
  if (wheels.car != car.id || wheels.resets != car.resets) wheels = {car.id, car.resets};
  wheels.skid = 0;
  return wheels;
}

void CarInstancer::touch_ground(const Scene& scene, const SceneCar& car, const CarShape& shape,
                                float seconds, Wheels& wheels, CarInstance& instance,
                                Effects& effects) {
  const Vec3 up = rotate(car.pose.rotation, {0, 1, 0});
  const float radius = shape.wheel_radius, travel = scene.specs[car.spec].suspension + 0.03F;
  for (int wheel = 0; wheel < 4; ++wheel) {
    const Position top =
        car.pose.position + skinned(car.points, hub_place(shape, wheel)) + up * radius;
    const auto hit = scene.ground->cast_ray(top, -up, 2 * radius + travel);
    std::optional<Position>& mark_end = wheels.mark_ends[wheel];
    if (!hit) {
      mark_end.reset();
      continue;
    }
    instance.wheel_lift[wheel] = std::min(2 * radius - hit->distance, travel);

    const Surface surface = scene.level->mesh.materials[hit->material].surface;
    const bool loose = surface == Surface::kGrass || surface == Surface::kDirt;
    const float slide = slide_of(car, wheel);
    const float mark = loose && length(car.velocity) > 3 ? std::max(slide, 0.3F) : slide;
    if (!loose) wheels.skid = std::max(wheels.skid, slide);
    if (mark <= 0) {
      mark_end.reset();
      continue;
    }
    const Position spot = hit->position + hit->normal * 0.012F;
    const float run = mark_end ? length(spot - *mark_end) : kLongestMark;
    if (run > kMarkLength && run < kLongestMark) {
      const Vec3 side =
          normalised(cross(hit->normal, spot - *mark_end)) * (shape.wheel_width * 0.6F);
      effects.add_mark(*mark_end, spot, side,
                       paint_ink(loose ? Colour{58, 42, 24} : Colour{10, 10, 12}, 0.2F + mark / 2));
    }
    if (run > kMarkLength) mark_end = spot;
    if (wheel & 2) {
      effects.add_smoke(spot + up * 0.25F, car.velocity * 0.35F,
                        loose ? Colour{186, 160, 120} : Colour{232, 232, 236},
                        (mark - 0.2F) * 26 * seconds);
    }
  }
}

}  // namespace pileup::viewer
