#include "autopilot/ground_probe.h"

#include <algorithm>

#include "autopilot/handling.h"
#include "pileup/physics/detail/fastest.h"

namespace pileup::autopilot {
namespace {

constexpr float kSteepestProbed = 0.7F;  ///< Rise over run.

}  // namespace

Position GroundProbe::ground_under(Position middle) const {
  if (maps_->floors.covers(middle)) {
    if (const auto floor = maps_->floors.floor_near(middle - Vec3{0, 1, 0}, 1))
      return floor->position;
  }
  const auto hit = ground_ ? ground_->cast_ray(middle, {0, -1, 0}, 6) : std::nullopt;
  return hit ? hit->position : middle;
}

std::optional<FloorPoint> GroundProbe::floor_by_ray(Position place, float reach) const {
  const auto hit = ground_->cast_ray(place + Vec3{0, reach, 0}, {0, -1, 0}, 2 * reach);
  if (!hit || hit->normal.y < 0.1F) return {};
  return FloorPoint{hit->position, length_squared(flat(hit->normal)) / square(hit->normal.y),
                    hit->material < maps_->grips.size() ? maps_->grips[hit->material] : 1};
}

std::optional<FloorPoint> GroundProbe::floor_at(Position from, Vec3 offset, float min_normal_y,
                                                bool mapped) const {
  const float run = length(offset), reach = kSteepestProbed * run + kKerbHeight;
  const auto floor =
      mapped ? maps_->floors.floor_near(from + offset, reach) : floor_by_ray(from + offset, reach);
  if (!floor || (1 + floor->slope_squared) * square(min_normal_y) > 1) return {};
  // A change of height that the slope there does not explain is a ledge.
  const float unexplained = std::abs((floor->position - from).y) - 0.2F * run - 0.2F;
  if (unexplained > 0 && square(unexplained) > floor->slope_squared * square(run)) return {};
  return floor;
}

bool GroundProbe::walled_off(Position from, Vec3 way, float min_normal_y) const {
  const auto hit = ground_->cast_ray(from + Vec3{0, kKerbHeight, 0}, normalised(way), length(way));
  return hit && hit->normal.y < min_normal_y;
}

std::optional<ProbedPlace> GroundProbe::step(const ProbedPlace& from, Vec3 move,
                                             const GroundLimits& limits) const {
  if (!ground_) return ProbedPlace{from.position + move};
  return fastest([&] { return step_on_ground(from, move, limits); });
}

std::optional<ProbedPlace> GroundProbe::step_on_ground(const ProbedPlace& from, Vec3 move,
                                                       const GroundLimits& limits) const {
  const bool mapped = !limits.exact && maps_->floors.covers(from.position);
  // Two whiskers fan out from the middle, so between steps they sweep the whole width. The map's
  // walls are thicker than the real ones.
  const float reach = half_width_ + limits.clearance - (mapped ? 0.4F * maps_->floors.pitch() : 0);
  const float run = length(move);
  const Vec3 side = right_of(move) * (reach / run);
  const auto left = floor_at(from.position, move - side, limits.min_normal_y, mapped);
  if (!left) return {};
  const auto right = floor_at(from.position, move + side, limits.min_normal_y, mapped);
  if (!right) return {};

  ProbedPlace next{lerp(left->position, right->position, 0.5), 0,
                   std::min({left->grip, right->grip, 1.0F})};
  if (limits.crest > 0) {
    const auto middle = floor_at(from.position, move, limits.min_normal_y, mapped);
    if (!middle || (middle->position - next.position).y > limits.crest * reach / 2) return {};
    next.position = middle->position;
  }
  next.gradient = (next.position - from.position).y / run;
  next.gradient_before = from.gradient;
  const float tilt = (left->position - right->position).y / (2 * reach);
  // A ridge between two probes shows as two small changes.
  const float crest =
      std::max(from.gradient - next.gradient, 0.75F * (from.gradient_before - next.gradient));
  const auto is_cut_off = [&](Position end) {
    return mapped ? !maps_->floors.joins(from.position, end)
                  : walled_off(from.position, end - from.position, limits.min_normal_y);
  };
  if (square(next.gradient) + square(tilt) > square(limits.gradient * next.grip) ||
      next.gradient > limits.climb || -next.gradient > limits.descent ||
      (limits.crest > 0 && std::max(crest, (next.gradient - from.gradient) / 2) > limits.crest) ||
      is_cut_off(left->position) || is_cut_off(right->position)) {
    return {};
  }
  return next;
}

bool GroundProbe::is_edge(Position from, Vec3 offset) const {
  constexpr float kMinNormalY = 0.8F;
  if (!ground_ || (maps_->floors.covers(from) && maps_->floors.floor_near(from + offset, 0.5F)))
    return false;
  // A wall only stops the car.
  return !ground_->cast_ray(from + offset + Vec3{0, 2, 0}, {0, -1, 0}, 2.6F) &&
         !floor_at(from, flat(offset), kMinNormalY, false) &&
         !walled_off(from, offset, kMinNormalY);
}

}  // namespace pileup::autopilot
