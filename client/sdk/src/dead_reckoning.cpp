#include "dead_reckoning.h"

#include <algorithm>
#include <cmath>

namespace pileup::sdk {
namespace {

constexpr Vec3 kUp{0, 1, 0};
/// In m/s. Slower than this, the direction of a coarse velocity is mostly rounding.
constexpr float kLeastTurningSpeed = 3;
/// More than tyres and wings can give, in m/s^2, was a hit, and does not go on.
constexpr float kMaxTyreAcceleration = 25;
/// A turn or a change of speed is taken to last this long.
constexpr float kManoeuvreS = 1;
/// How far above its course a car looks for rising ground, and how far from a wall it stops.
constexpr float kClimbM = 1, kWallGapM = 1;
/// A surface whose normal has less of +Y than this is a wall.
constexpr float kSteepestGround = 0.5F;

Vec3 level(Vec3 v) { return {v.x, 0, v.z}; }

}  // namespace

Trajectory::Trajectory(const InterpolationBuffer& buffer, const Ground& ground)
    : start_(buffer.newest()) {
  if (start_.velocity == Vec3{}) return;
  float bottom = 0;
  for (const Vec3 point : start_.shape) bottom = std::min(bottom, point.y);
  // The wheels hold the lowest points less than this far up.
  constexpr float kMostClearanceM = 0.8F;
  const auto below = ground.cast_ray(start_.pose.position, -kUp, kMostClearanceM - bottom);
  ride_height_ = below ? below->distance : kMostClearanceM / 2 - bottom;
  falls_ = below.has_value();

  const Keyframe* before = buffer.previous();
  if (before == nullptr) return;
  const auto gap = static_cast<float>(start_.time - before->time);
  const Vec3 change = (start_.velocity - before->velocity) / gap;
  falls_ = falls_ || change.y < -kGravity / 2;
  if (length(level(change)) > kMaxTyreAcceleration) return;
  const Vec3 was = level(before->velocity), is = level(start_.velocity);
  acceleration_ = (length(is) - length(was)) / gap;
  if (std::min(length(was), length(is)) > kLeastTurningSpeed)
    turn_rate_ = std::atan2(cross(was, is).y, dot(was, is)) / gap;
}

Keyframe Trajectory::at(double time, const Ground& ground) const {
  Keyframe ahead = start_;
  ahead.time = time;
  if (start_.velocity == Vec3{}) return ahead;
  auto seconds = static_cast<float>(std::clamp(time - start_.time, 0.0, kMostExtrapolationS));
  const Vec3 heading = normalised(level(start_.velocity));
  const float speed = length(level(start_.velocity));
  // Braking ends at a stop, not in reverse.
  const bool stops = acceleration_ * std::min(seconds, kManoeuvreS) < -speed;
  const float turning_s = stops ? speed / -acceleration_ : std::min(seconds, kManoeuvreS);
  const auto velocity_after = [&](float t) {
    return rotate(rotation_about(kUp, turn_rate_ * t), heading) * (speed + acceleration_ * t);
  };
  ahead.velocity = velocity_after(turning_s);
  // Simpson's rule, and then straight on.
  ahead.pose.position +=
      (heading * speed + velocity_after(turning_s / 2) * 4 + ahead.velocity) * (turning_s / 6) +
      ahead.velocity * (seconds - turning_s);
  ahead.pose.rotation = rotation_about(kUp, turn_rate_ * turning_s) * start_.pose.rotation;
  keep_to_ground(ahead, seconds, ground);
  return ahead;
}

void Trajectory::keep_to_ground(Keyframe& ahead, float seconds, const Ground& ground) const {
  Position& position = ahead.pose.position;
  const Position from = start_.pose.position;
  const float gravity = falls_ ? kGravity : 0;
  position.y += (start_.velocity.y - gravity * seconds / 2) * seconds;
  ahead.velocity.y = start_.velocity.y - gravity * seconds;

  const double top = from.y + std::max(0.0F, start_.velocity.y * seconds) + kClimbM;
  const float depth = static_cast<float>(top - position.y) + ride_height_;
  const auto floor = ground.cast_ray({position.x, top, position.z}, -kUp, depth);
  if (floor && floor->normal.y > kSteepestGround) {
    position.y = floor->position.y + ride_height_;
    ahead.velocity.y = -dot(level(ahead.velocity), floor->normal) / floor->normal.y;
  }

  const Vec3 way = position - from;
  if (length(way) < 1e-3F) return;
  const auto wall = ground.cast_ray(from, normalised(way), length(way));
  if (!wall || std::abs(wall->normal.y) > kSteepestGround) return;
  // It slides along the wall.
  const float gap = std::min(kWallGapM, dot(from - wall->position, wall->normal));
  position += wall->normal * (gap - dot(position - wall->position, wall->normal));
  ahead.velocity -= wall->normal * dot(ahead.velocity, wall->normal);
}

void DeadReckoner::update(const Replica& replica, double time, double elapsed_s) {
  std::erase_if(cars_, [&](const auto& entry) { return replica.find(entry.second.id) == nullptr; });
  for (const auto& [index, known] : replica.cars) {
    const auto [entry, fresh] = cars_.try_emplace(index);
    ReckonedCar& car = entry->second;
    car.smoother.fade(elapsed_s, kCorrectionHalfLifeS);
    const Keyframe &start = car.trajectory.start(), &newest = known.buffer.newest();
    if (fresh || start.time != newest.time || start.shape != newest.shape) {
      const Trajectory next(known.buffer, *ground_);
      if (fresh || start.resets != newest.resets) {
        car.smoother.clear();
      } else {
        car.smoother.absorb(car.trajectory.at(time, *ground_).pose, next.at(time, *ground_).pose);
      }
      car.id = known.traits.id;
      car.trajectory = next;
    }
  }
}

std::optional<Keyframe> DeadReckoner::sample(CarId car, double time) const {
  const auto found = cars_.find(car.index);
  if (found == cars_.end() || found->second.id != car) return std::nullopt;
  Keyframe drawn = found->second.trajectory.at(time, *ground_);
  drawn.pose = found->second.smoother.apply(drawn.pose);
  return drawn;
}

void DeadReckoner::take_over(CarId car, const Pose& drawn, double time) {
  ReckonedCar& reckoned = cars_.at(car.index);
  reckoned.smoother.clear();
  reckoned.smoother.absorb(drawn, reckoned.trajectory.at(time, *ground_).pose);
}

}  // namespace pileup::sdk
