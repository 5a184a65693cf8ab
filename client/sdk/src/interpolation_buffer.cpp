#include "interpolation_buffer.h"

#include <algorithm>
#include <cmath>

namespace pileup::sdk {
namespace {

/// Enough for the longest drawing delay at the highest snapshot rate.
constexpr std::size_t kMaxKeyframes = 48;

/// Acceleration and spin are carried on for only this many times the gap that they were measured
/// over: across a short one they are mostly rounding.
constexpr double kCurvingGaps = 3;
/// Keyframes farther apart than this say nothing of acceleration or spin.
constexpr double kMaxMotionGapS = 1.6;
/// More than tyres can give, in m/s^2, was a hit, and does not go on.
constexpr float kMaxSteadyAcceleration = 15;

/// A body at rest is not updated. It is taken to have started this long before the news of it.
constexpr double kWakeS = 0.1;

constexpr float kMaxHiddenJumpM = 8;
/// In m/s: a faster slide is seen as a jump. Only an error too large to put right in about
/// kLongestSlideS goes faster.
constexpr float kMaxSlideSpeed = 4, kLongestSlideS = 0.5F;
constexpr double kErrorHalfLifeS = 0.12;

/// The cubic that meets both keyframes' positions and velocities.
Keyframe interpolate(const Keyframe& from, const Keyframe& to, double time) {
  if (from.resets != to.resets) return from;
  const auto span = static_cast<float>(to.time - from.time);
  const auto u = static_cast<float>(time - from.time) / span;
  Keyframe between = blend(from, to, u);
  const Vec3 chord = to.pose.position - from.pose.position;
  Vec3 bulge = (from.velocity * span - chord) * (1 - u) - (to.velocity * span - chord) * u;
  // Velocities that disagree with the distance covered would swing the body to and fro.
  const float most = length(chord);
  if (length_squared(bulge) > most * most) bulge = normalised(bulge) * most;
  between.pose.position += bulge * (u * (1 - u));
  return between;
}

}  // namespace

Keyframe blend(const Keyframe& from, const Keyframe& to, float share) {
  Keyframe between = share < 0.5F ? from : to;
  between.time = from.time + (to.time - from.time) * share;
  between.pose = {lerp(from.pose.position, to.pose.position, share),
                  slerp(from.pose.rotation, to.pose.rotation, share)};
  between.velocity = lerp(from.velocity, to.velocity, share);
  for (std::size_t i = 0; i < between.shape.size(); ++i) {
    between.shape[i] = lerp(from.shape[i], to.shape[i], share);
  }
  between.controls.steer = from.controls.steer + (to.controls.steer - from.controls.steer) * share;
  return between;
}

Quat turn_by(Vec3 spin, float seconds) {
  const float rate = length(spin);
  return rate > 1e-6F ? rotation_about(spin / rate, rate * seconds) : Quat{};
}

Vec3 spin_between(Quat from, Quat to, float seconds) {
  const Quat turn = to * inverse(from);
  const Vec3 axis = Vec3{turn.x, turn.y, turn.z} * (turn.w < 0 ? -1.0F : 1.0F);
  return normalised(axis) * (2 * std::atan2(length(axis), std::abs(turn.w)) / seconds);
}

void ErrorSmoother::absorb(const Pose& before, const Pose& after) {
  shift_ += before.position - after.position;
  turn_ = normalised(turn_ * before.rotation * inverse(after.rotation));
  if (length(shift_) > kMaxHiddenJumpM) clear();
}

void ErrorSmoother::fade(double elapsed_s, double half_life_s) {
  if (shift_ == Vec3{} && turn_ == Quat{}) return;
  const auto kept = static_cast<float>(std::exp2(-elapsed_s / half_life_s));
  const float hidden = length(shift_);
  const float most =
      std::max(kMaxSlideSpeed, hidden / kLongestSlideS) * static_cast<float>(elapsed_s);
  shift_ *= hidden * (1 - kept) > most ? 1 - most / hidden : kept;
  const float side = turn_.w < 0 ? -kept : kept;
  const Vec3 axis = Vec3{turn_.x, turn_.y, turn_.z} * side;
  turn_ = {axis.x, axis.y, axis.z, std::sqrt(std::max(0.0F, 1 - length_squared(axis)))};
  if (length_squared(shift_) + length_squared(axis) < 1e-10F) clear();
}

Pose ErrorSmoother::apply(const Pose& pose) const {
  return {pose.position + shift_, turn_ * pose.rotation};
}

void InterpolationBuffer::add(const Keyframe& keyframe) {
  const bool smooth = drawn_ && !empty();
  const Keyframe before = smooth ? at(drawn_time_) : Keyframe{};

  if (!empty() && newest().velocity == Vec3{} && keyframe.time > newest().time + 2 * kWakeS) {
    keyframes_.push_back(newest());
    keyframes_.back().time = keyframe.time - kWakeS;
  }
  const auto place =
      std::partition_point(keyframes_.begin(), keyframes_.end(),
                           [&](const Keyframe& other) { return other.time < keyframe.time; });
  if (place != keyframes_.end() && place->time == keyframe.time) {
    *place = keyframe;
  } else {
    keyframes_.insert(place, keyframe);
  }
  while (keyframes_.size() > kMaxKeyframes ||
         (drawn_ && keyframes_.size() > 2 && keyframes_[1].time <= drawn_time_)) {
    keyframes_.erase(keyframes_.begin());
  }

  if (!smooth) return;
  const Keyframe after = at(drawn_time_);
  if (after.resets == before.resets) {
    smoother_.absorb(before.pose, after.pose);
  } else {
    smoother_.clear();
  }
}

Keyframe InterpolationBuffer::sample(double time) {
  if (drawn_) smoother_.fade(std::max(0.0, time - drawn_time_), kErrorHalfLifeS);
  drawn_ = true;
  drawn_time_ = time;
  Keyframe drawn = at(time);
  drawn.pose = smoother_.apply(drawn.pose);
  return drawn;
}

Keyframe InterpolationBuffer::at(double time) const {
  if (time >= newest().time) return extrapolate(time);
  const auto next = std::partition_point(keyframes_.begin(), keyframes_.end(),
                                         [&](const Keyframe& other) { return other.time <= time; });
  if (next != keyframes_.begin()) return interpolate(next[-1], *next, time);
  // A body that has just come into view was moving before it did.
  Keyframe earlier = *next;
  earlier.pose.position +=
      next->velocity * static_cast<float>(std::max(time - next->time, -kMostExtrapolationS));
  earlier.time = time;
  return earlier;
}

const Keyframe* InterpolationBuffer::previous() const {
  if (keyframes_.size() < 2) return nullptr;
  const Keyframe& before = keyframes_.end()[-2];
  const bool unbroken =
      before.resets == newest().resets && newest().time - before.time <= kMaxMotionGapS;
  return unbroken ? &before : nullptr;
}

Vec3 InterpolationBuffer::spin() const {
  const Keyframe* before = previous();
  if (before == nullptr || newest().velocity == Vec3{}) return {};
  return spin_between(before->pose.rotation, newest().pose.rotation,
                      static_cast<float>(newest().time - before->time));
}

Keyframe InterpolationBuffer::extrapolate(double time) const {
  Keyframe ahead = newest();
  ahead.time = time;
  if (ahead.velocity == Vec3{}) return ahead;

  auto seconds = static_cast<float>(std::min(time - newest().time, kMostExtrapolationS));
  float curving_s = 0;
  Vec3 acceleration;
  if (const Keyframe* before = previous()) {
    const double gap = newest().time - before->time;
    curving_s = std::min(seconds, static_cast<float>(kCurvingGaps * gap));
    acceleration = (ahead.velocity - before->velocity) / static_cast<float>(gap);
    acceleration.y = 0;  // Or a bump would be carried on into the ground.
    if (length(acceleration) > kMaxSteadyAcceleration) acceleration = {};
  }
  // Braking ends at a stop, not in reverse.
  const float slowing = -dot(acceleration, ahead.velocity);
  if (slowing * curving_s > length_squared(ahead.velocity)) {
    seconds = curving_s = length_squared(ahead.velocity) / slowing;
  }

  ahead.pose.position +=
      ahead.velocity * seconds + acceleration * (curving_s * (seconds - curving_s / 2));
  ahead.pose.rotation = normalised(turn_by(spin(), curving_s) * ahead.pose.rotation);
  ahead.velocity += acceleration * curving_s;
  return ahead;
}

}  // namespace pileup::sdk
