#include "draw/camera.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "art/car_model.h"
#include "art/level_model.h"
#include "draw/pick.h"

namespace pileup::viewer {
namespace {

constexpr Vec3 kSkyward{0, 1, 0};
/// Keeps the corners of the near plane out of a wall.
constexpr float kWallClearance = 0.45F;
constexpr float kFlySpeed = 18, kFastFlySpeed = 110;

/// The share of a gap that closes in `seconds`, whatever the frame rate.
float closing(float rate, float seconds) { return 1 - std::exp(-rate * seconds); }

/// How far the camera can go that way.
float free_run(const Scene& scene, Position from, Vec3 direction, float wanted) {
  const auto hit = pick(scene, from, direction, wanted + kWallClearance, Obstacles::kFixed);
  return hit ? std::max(*hit - kWallClearance, 0.0F) : wanted;
}

/// A ray that only grazes a wall stops close beside it, so the sides need feeling too.
Position clear_of_walls(const Scene& scene, const CameraView& view) {
  Position eye = view.eye;
  for (const Vec3 side : {view.right(), -view.right(), view.up, -view.up}) {
    if (const auto hit = pick(scene, eye, side, kWallClearance, Obstacles::kFixed)) {
      eye += side * (*hit - kWallClearance);
    }
  }
  return eye;
}

Vec3 levelled(Vec3 direction, Vec3 up, Vec3 fallback) {
  return normalised(direction - up * dot(direction, up), fallback);
}

}  // namespace

void Camera::update(const Scene& scene, const SceneCar* subject, const CameraInput& input,
                    float seconds) {
  if (scene.level.get() != level_) {
    if (level_ != nullptr || mode_ != CameraMode::kFree || cut_) survey(scene);
    level_ = scene.level.get();
  }
  if (subject && (subject->id != followed_ || subject->resets != resets_)) {
    followed_ = subject->id;
    resets_ = subject->resets;
    cut_ = true;
  }
  if (mode_ == CameraMode::kFree || !subject) {
    fly(scene, input, seconds);
  } else if (mode_ == CameraMode::kChase) {
    chase(scene, *subject, input, seconds);
  } else if (mode_ == CameraMode::kBonnet) {
    ride(scene, *subject, input);
  } else {
    spectate(scene, *subject, seconds);
  }
  cut_ = !subject;
}

void Camera::set_mode(CameraMode mode) {
  mode_ = mode;
  cut_ = true;
}

void Camera::place(Position eye, Position target) {
  mode_ = CameraMode::kFree;
  cut_ = false;
  view_.eye = eye;
  view_.look(target - eye, kSkyward);
}

void Camera::orbit(float turn, float tilt) {
  turn_ = std::remainder(turn_ + turn, 2 * kPi);
  tilt_ = std::clamp(tilt_ + tilt, -1.1F, 0.3F);
}

void Camera::set_lens(float field_of_view_deg, float aspect) {
  lens_ = std::tan(field_of_view_deg * kPi / 360);
  view_.aspect = aspect;
}

void Camera::chase(const Scene& scene, const SceneCar& car, const CameraInput& input,
                   float seconds) {
  const Vec3 size = car_shape(scene.specs[car.spec]).size;
  const Vec3 nose = rotate(car.pose.rotation, {0, 0, 1}),
             roof = rotate(car.pose.rotation, kSkyward);
  const float speed = length(car.velocity);
  // The view rolls with a car that drives round a loop, but not with one that tumbles.
  const bool upright = roof.y > 0.8F;
  const bool looping = !upright && dot(car.velocity, nose) > 8 &&
                       pick(scene, car.pose.position, -roof, size.y + 1, Obstacles::kFixed);
  const Vec3 up = looping ? roof : kSkyward;
  Vec3 heading = levelled(speed > 3 ? car.velocity : heading_, kSkyward, heading_);
  if (upright || looping || cut_) heading = looping ? nose : nose - kSkyward * (nose.y * 0.4F);
  const auto follow = [&](float rate) { return cut_ ? 1 : closing(rate, seconds); };
  up_ = normalised(lerp(up_, up, follow(6)));
  heading_ = normalised(lerp(heading_, heading, follow(looping ? 9 : 5)), nose);
  rush_ = std::lerp(rush_, std::min(speed / 60, 1.0F), follow(2));

  orbit(input.turn, input.tilt);
  if (!input.looking && speed > 2) orbit(-turn_ * follow(3), -tilt_ * follow(3));
  distance_scale_ = std::clamp(distance_scale_ * std::pow(0.88F, input.zoom), 0.6F, 8.0F);

  const Vec3 ahead = rotate(rotation_about(up_, input.look_back ? kPi : -turn_), heading_);
  const auto back_at = [&](float lift) {
    const float elevation = std::min(0.23F - tilt_ + lift, 1.45F);
    return normalised(up_ * std::sin(elevation) - ahead * std::cos(elevation));
  };
  const Position pivot =
      car.pose.position + up_ * free_run(scene, car.pose.position, up_, size.y * 0.6F + 0.35F);
  const float wanted = (size.z * 0.9F + size.y + 2.3F) * distance_scale_;
  // Sooner than close in on the car, the camera ducks under a roof or climbs over a slope.
  float best_lift = 0, most_room = 0;
  for (const float lift : {0.0F, -0.25F, 0.25F, 0.55F, 0.95F}) {
    const float run = free_run(scene, pivot, back_at(lift), wanted);
    if (run > most_room * 1.25F) std::tie(best_lift, most_room) = std::pair(lift, run);
    if (most_room > wanted * 0.6F) break;
  }
  lift_ = std::lerp(lift_, best_lift, follow(4));
  const Vec3 back = back_at(lift_);
  const float room = free_run(scene, pivot, back, wanted);
  boom_ = std::min(room, std::lerp(boom_, room, follow(4)));
  view_.eye = pivot + back * boom_;
  view_.look(up_ * 0.08F - back, up_);
  view_.eye = clear_of_walls(scene, view_);
  view_.half_height = lens_ * (1 + 0.22F * rush_);
}

void Camera::ride(const Scene& scene, const SceneCar& car, const CameraInput& input) {
  Vec3 seat = car_shape(scene.specs[car.spec]).bonnet;
  if (input.look_back) seat.z = 0;
  const Vec3 offset = skinned(car.points, seat), direction = normalised(offset);
  view_.eye =
      car.pose.position + direction * free_run(scene, car.pose.position, direction, length(offset));
  view_.look(rotate(car.pose.rotation, {0, -0.04F, input.look_back ? -1.0F : 1.0F}),
             rotate(car.pose.rotation, kSkyward));
  view_.half_height = lens_ * 1.05F;
}

void Camera::spectate(const Scene& scene, const SceneCar& car, float seconds) {
  const Position target = car.pose.position + kSkyward * 0.4F;
  const Vec3 to_eye = view_.eye - target;
  const float range = length(to_eye), speed = length(car.velocity);
  const float lead = std::clamp(speed * 2, 9.0F, 70.0F);
  shot_age_ += seconds;
  const bool leaving = range > lead + 12 && dot(to_eye, car.velocity) <= 0;
  const bool hidden = pick(scene, target, normalised(to_eye), range, Obstacles::kFixed).has_value();
  if (cut_ || range > 150 || (shot_age_ > 0.7F && (leaving || hidden))) {
    const Vec3 way = speed > 2 ? car.velocity : rotate(car.pose.rotation, {0, 0, 1});
    const Vec3 ahead = levelled(way, kSkyward, {0, 0, 1});
    shot_side_ = -shot_side_;
    const Vec3 spot = ahead * lead + cross(kSkyward, ahead) * (shot_side_ * 6) +
                      kSkyward * (1.6F + lead * 0.05F + std::max(normalised(way).y, 0.0F) * lead);
    view_.eye = target + normalised(spot) * free_run(scene, target, normalised(spot), length(spot));
    shot_age_ = 0;
  }
  view_.look(target - view_.eye, kSkyward);
  view_.eye = clear_of_walls(scene, view_);
  view_.half_height = std::clamp(5 / std::max(length(target - view_.eye), 1.0F), 0.1F, lens_);
}

void Camera::fly(const Scene& scene, const CameraInput& input, float seconds) {
  const float heading = heading_of(view_.forward) - input.turn;
  const float pitch =
      std::clamp(std::asin(std::clamp(view_.forward.y, -1.0F, 1.0F)) + input.tilt, -1.5F, 1.5F);
  view_.look(heading_direction(heading) * std::cos(pitch) + kSkyward * std::sin(pitch), kSkyward);
  view_.half_height = lens_;
  const Vec3 step =
      (view_.right() * input.move.x + kSkyward * input.move.y + view_.forward * input.move.z) *
          ((input.fast ? kFastFlySpeed : kFlySpeed) * seconds) +
      view_.forward * (input.zoom * 3);
  // One axis at a time, so that the camera slides along what it meets.
  for (const Vec3 part : {Vec3{step.x, 0, 0}, Vec3{0, step.y, 0}, Vec3{0, 0, step.z}}) {
    if (part == Vec3{}) continue;
    const Position next =
        view_.eye + normalised(part) * free_run(scene, view_.eye, normalised(part), length(part));
    if (in_world(next)) view_.eye = next;
  }
}

void Camera::survey(const Scene& scene) {
  const Bounds box = level_bounds(*scene.level);
  Spawn start{lerp(box.min, box.max, 0.5)};
  auto range = static_cast<float>(std::clamp(distance(box.min, box.max) * 0.6, 5.0, 500.0));
  if (!scene.level->spawns.empty()) std::tie(start, range) = std::pair(scene.level->spawns[0], 16);
  view_.eye = start.position + (kSkyward * 0.5F - heading_direction(start.heading)) * range;
  view_.look(start.position - view_.eye, kSkyward);
  cut_ = true;
}

}  // namespace pileup::viewer
