#include "round/track_limits.h"

#include <algorithm>
#include <cmath>

namespace pileup::game {
namespace {

/// A car's centre may be this far past the road's edge, in metres, as are the rest.
constexpr float kTrackMargin = 1.5F;
/// A car is looked at each time that it has gone this far.
constexpr float kCheckEvery = 3;
/// A saving under the first is noise. The second is allowed in a lap, for cars that are pushed
/// wide.
constexpr float kLeastSaving = 1, kAllowedSaving = 4;

float level_length(Vec3 way) { return length(Vec3{way.x, 0, way.z}); }

}  // namespace

float TrackLimits::ahead(float from, float to) const {
  return closed_ ? std::remainder(to - from, map_.route_length()) : to - from;
}

float TrackLimits::nearest_along(float guess, Position position) const {
  const Spawn middle = map_.place(guess);
  const float step = dot(position - middle.position, heading_direction(middle.heading));
  return guess + std::clamp(step, -4 * kCheckEvery, 4 * kCheckEvery);
}

bool TrackLimits::on_road(float along, Position position) const {
  const Position middle = map_.place(along).position;
  const float aside = level_length(position - middle) - kTrackMargin;
  return aside < 1 || aside < level_length(map_.place(along, 1).position - middle);
}

float TrackLimits::least_way(float from, float length) const {
  const int steps = std::clamp(static_cast<int>(length / 2), 1, 200);
  std::array<float, 2> ways{};
  std::array<Position, 2> last;
  for (int i = 0; i <= steps; ++i) {
    const float along = from + length * static_cast<float>(i) / static_cast<float>(steps);
    const Spawn middle = map_.place(along);
    Vec3 right = map_.place(along, 1).position - middle.position;
    right = right + normalised(right) * kTrackMargin;
    for (std::size_t side = 0; side < 2; ++side) {
      const Position limit = middle.position + (side == 0 ? right : -right);
      // Inside a sharp bend the limit doubles back, and no car needs to.
      if (i > 0) ways[side] += dot(limit - last[side], heading_direction(middle.heading));
      last[side] = limit;
    }
  }
  return std::min(ways[0], ways[1]);
}

bool TrackLimits::cut(RoadContact& contact, Position position, float gate_along,
                      bool at_gate) const {
  const float moved = level_length(position - contact.checked);
  if (moved < kCheckEvery && !at_gate) return false;
  contact.checked = position;
  float along = nearest_along(contact.along, position);
  if (contact.strayed == 0 && on_road(along, position)) return contact.along = along, false;

  contact.strayed += moved;
  // Another stretch of road, behind the car or past its next gate, is not where it rejoins.
  along = at_gate ? gate_along : map_.distance_along(position);
  const float advance = ahead(contact.along, along);
  const float to_gate = ahead(contact.along, gate_along);
  if (!at_gate &&
      (advance < -30 || (to_gate > 0 && advance > to_gate) || !on_road(along, position)))
    return false;
  const float saving = advance > 0 ? least_way(contact.along, advance) - contact.strayed : 0;
  if (saving > kLeastSaving) contact.saved += saving;
  if (contact.saved > kAllowedSaving) return true;
  contact = {along, position, 0, contact.saved};
  return false;
}

}  // namespace pileup::game
