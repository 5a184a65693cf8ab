#include "autopilot/ground_probe.h"

#include <algorithm>

#include "autopilot/handling.h"

namespace pileup::autopilot {
namespace {

constexpr float kWhiskerHeight = 0.35F;  ///< Anything lower is a kerb to climb.
constexpr float kSteepestProbed = 0.7F;  ///< Rise over run.

}  // namespace

Position GroundProbe::ground_under(Position middle) const {
  const auto hit = ground_ ? ground_->cast_ray(middle, {0, -1, 0}, 6) : std::nullopt;
  return hit ? hit->position : middle;
}

std::optional<GroundHit> GroundProbe::floor_at(Position from, Vec3 offset,
                                               float min_normal_y) const {
  const float run = length(offset), reach = kSteepestProbed * run + kWhiskerHeight;
  const auto hit = ground_->cast_ray(from + offset + Vec3{0, reach, 0}, {0, -1, 0}, 2 * reach);
  if (!hit || hit->normal.y < min_normal_y) return {};
  // A change of height that the slope there does not explain is a ledge.
  const float slope = length(flat(hit->normal)) / hit->normal.y;
  if (std::abs((hit->position - from).y) > (slope + 0.2F) * run + 0.2F) return {};
  return hit;
}

bool GroundProbe::walled_off(Position from, Vec3 way, float min_normal_y) const {
  const auto hit =
      ground_->cast_ray(from + Vec3{0, kWhiskerHeight, 0}, normalised(way), length(way));
  return hit && hit->normal.y < min_normal_y;
}

std::optional<ProbedPlace> GroundProbe::step(const ProbedPlace& from, Vec3 move,
                                             const GroundLimits& limits) const {
  if (!ground_) return ProbedPlace{from.position + move};
  // Two whiskers fan out from the middle, so between steps they sweep the whole width.
  const float reach = half_width_ + limits.clearance;
  const Vec3 side = right_of(level_direction(move)) * reach;
  const auto left = floor_at(from.position, move - side, limits.min_normal_y);
  if (!left) return {};
  const auto right = floor_at(from.position, move + side, limits.min_normal_y);
  if (!right) return {};

  const auto grip = [&](const GroundHit& hit) {
    return hit.material < grips_.size() ? grips_[hit.material] : 1;
  };
  ProbedPlace next{lerp(left->position, right->position, 0.5), 0,
                   std::min({grip(*left), grip(*right), 1.0F})};
  if (limits.crest > 0) {
    const auto middle = floor_at(from.position, move, limits.min_normal_y);
    if (!middle || (middle->position - next.position).y > limits.crest * reach / 2) return {};
    next.position = middle->position;
  }
  next.gradient = (next.position - from.position).y / length(move);
  next.gradient_before = from.gradient;
  const float tilt = (left->position - right->position).y / (2 * reach);
  // A ridge between two probes shows as two small changes.
  const float crest =
      std::max(from.gradient - next.gradient, 0.75F * (from.gradient_before - next.gradient));
  if (square(next.gradient) + square(tilt) > square(limits.gradient * next.grip) ||
      next.gradient > limits.climb || -next.gradient > limits.descent ||
      (limits.crest > 0 && std::max(crest, (next.gradient - from.gradient) / 2) > limits.crest) ||
      walled_off(from.position, left->position - from.position, limits.min_normal_y) ||
      walled_off(from.position, right->position - from.position, limits.min_normal_y)) {
    return {};
  }
  return next;
}

bool GroundProbe::is_edge(Position from, Vec3 offset) const {
  constexpr float kMinNormalY = 0.8F;
  // A wall only stops the car.
  return ground_ && !ground_->cast_ray(from + offset + Vec3{0, 2, 0}, {0, -1, 0}, 2.6F) &&
         !floor_at(from, flat(offset), kMinNormalY) && !walled_off(from, offset, kMinNormalY);
}

}  // namespace pileup::autopilot
