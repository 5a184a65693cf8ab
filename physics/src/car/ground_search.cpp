#include "car/ground_search.h"

#include "car/swept_box.h"

namespace pileup::car {
namespace {

/// A hull slides along a wall more easily than along the road, so that a scrape is not a stop.
float hull_friction(Vec3 normal) { return 0.2F + 0.45F * std::abs(normal.y); }

/// The gap that keeps a spot `clearance` from a surface. One that is too near backs off gently.
float gap_for(float distance, float clearance, const CarSweep& sweep) {
  return std::max(distance - clearance, -2 * sweep.params.settings[kGravityMove]);
}

void keep(std::vector<HullContact>& touches, const HullContact& touch) {
  const auto same = std::ranges::find_if(touches, [&](const HullContact& other) {
    if (dot(other.normal, touch.normal) < 0.9995F) return false;
    float apart = 0;
    for (int i = 0; i < 8; ++i) apart += std::abs(other.weights[i] - touch.weights[i]);
    return apart < 0.1F;
  });
  if (same == touches.end() && touches.size() < kMaxTouches) return touches.push_back(touch);
  HullContact& rival =
      same != touches.end() ? *same : *std::ranges::max_element(touches, {}, &HullContact::gap);
  if (touch.gap < rival.gap) rival = touch;
}

/// Whether all of the sweep stays well to one side of a plane.
bool stays_off(const CarSweep& sweep, Vec3 normal, float offset) {
  if (dot(normal, sweep.centre) < offset) normal = -normal, offset = -offset;
  const float wheel_room =
      dot(normal, sweep.axes.up) > kRollingCosine ? sweep.params.wheel.reach + kHop : 0;
  for (int i = 0; i < 8; ++i) {
    const float nearest =
        dot(normal, sweep.points[i]) - offset + std::min(dot(normal, sweep.moves[i]), 0.0F);
    if (nearest < sweep.margin + (i < 4 ? wheel_room : 0)) return false;
  }
  return true;
}

}  // namespace

CarSweep::CarSweep(const Fleet& fleet, std::uint32_t car)
    : params(fleet.parameters_of(car)),
      origin(fleet.origin(car)),
      centre(fleet.block_of(car).centre.get(Fleet::lane_of(car))),
      axes(fleet.frame(car)),
      points(fleet.points(car)),
      moves(fleet.moves(car)),
      margin(params.settings[kMargin]) {}

Aabb CarSweep::box() const {
  const Vec3 drop = axes.up * -(params.wheel.reach + kHop), pad{margin, margin, margin};
  Vec3 low = centre, high = centre;
  for (int i = 0; i < 8; ++i) {
    const Vec3 end = points[i] + moves[i], under = i < 4 ? end + drop : end;
    low = min(min(low, points[i]), min(end, under));
    high = max(max(high, points[i]), max(end, under));
  }
  return Aabb::enclosing({origin + (low - pad), origin + (high + pad)});
}

bool meets_obstacle(const GroundIndex& ground, const CarSweep& sweep) {
  return ground.obstacles.overlap(sweep.box(), [&](std::uint32_t id) {
    const ground::GroundFace& face = ground.faces[id];
    return !stays_off(sweep, face.normal,
                      dot(face.normal, ground.vertices[face.corners[0]] - sweep.origin));
  });
}

bool is_clear_course(const GroundIndex& ground, Position from, Vec3 run, float radius) {
  const Vec3 pad{radius, radius, radius};
  const Aabb box = Aabb::enclosing({from + (min(run, {}) - pad), from + (max(run, {}) + pad)});
  return !ground.obstacles.overlap(box, [&](std::uint32_t id) {
    const ground::GroundFace& face = ground.faces[id];
    const float start = dot(face.normal, from - ground.vertices[face.corners[0]]),
                end = start + dot(face.normal, run);
    return std::min(start, end) < radius && std::max(start, end) > -radius;
  });
}

GroundSearch::GroundSearch(const GroundIndex& ground) : ground_(ground) { near_.reserve(1024); }

bool GroundSearch::Near::covers(Vec3 place, float tolerance) const {
  for (int i = 0; i < 3; ++i) {
    const Vec3 inward = cross(normal, corners[(i + 1) % 3] - corners[i]);
    const float depth = dot(inward, place - corners[i]);
    if (depth < 0 && depth * depth > tolerance * tolerance * length_squared(inward)) return false;
  }
  return true;
}

void GroundSearch::gather(const CarSweep& sweep) {
  near_.clear();
  ground_.all.overlap(sweep.box(), [&](std::uint32_t id) {
    const std::array<Vec3, 3> corners = ground_.corners(id, sweep.origin);
    const Vec3 normal = ground_.faces[id].normal;
    near_.push_back({id, corners, normal, dot(normal, corners[0])});
    return false;
  });
}

WheelSurface GroundSearch::surface_under(const CarSweep& sweep, int wheel) const {
  constexpr float kSeam = 0.005F;
  const Vec3 start = sweep.points[wheel], end = start + sweep.moves[wheel];
  WheelSurface best;
  float nearest = sweep.params.wheel.reach + kHop + sweep.margin;
  for (const Near& triangle : near_) {
    const float side = dot(triangle.normal, start) < triangle.offset ? -1.0F : 1.0F;
    const float upright = dot(triangle.normal, sweep.axes.up) * side;
    if (upright < kRollingCosine) continue;
    const float drop = (dot(triangle.normal, end) - triangle.offset) * side / upright;
    if (drop >= nearest || !triangle.covers(end - sweep.axes.up * drop, kSeam)) continue;
    nearest = drop;
    best = {triangle.id, triangle.normal * side, triangle.offset * side};
  }
  return best;
}

void GroundSearch::touch_faces(const CarSweep& sweep, std::vector<HullContact>& touches) const {
  for (const Near& triangle : near_) {
    for (int i = 0; i < 8; ++i) {
      const float height = dot(triangle.normal, sweep.points[i]) - triangle.offset;
      // A point that lies on the triangle belongs on the same side as the rest of its car.
      const float whose =
          std::abs(height) > 0.001F ? height : dot(triangle.normal, sweep.centre) - triangle.offset;
      const float side = whose < 0 ? -1.0F : 1.0F;
      const Vec3 normal = triangle.normal * side;
      const SweptSeparation path{normal, height * side,
                                 height * side + dot(normal, sweep.moves[i])};
      if (std::min(path.gap, path.end_gap) > sweep.margin) continue;
      if (!triangle.covers(sweep.points[i] + sweep.moves[i] * path.time(), kSkin)) continue;

      // Under a wheel the tyre does the work, and this is only its last resort.
      const bool rolls = i < 4 && dot(normal, sweep.axes.up) > kRollingCosine;
      HullContact touch{{},
                        normal,
                        gap_for(path.gap, rolls ? kSkin / 4 : kSkin, sweep),
                        rolls ? 0 : hull_friction(normal)};
      touch.weights[i] = 1;
      keep(touches, touch);
    }
  }
}

/// An edge pushes only away from the faces that meet at it. Any other push is theirs to give, and
/// would make a car snag on a seam.
bool GroundSearch::can_push(const Near& triangle, int edge, Vec3 normal) const {
  constexpr float kLeeway = 0.05F;
  const Vec3 along = normalised(triangle.corners[(edge + 1) % 3] - triangle.corners[edge]);
  const Vec3 across = ground_.neighbour_normal(triangle.id, edge);
  return dot(normal, cross(triangle.normal, along)) < kLeeway &&
         dot(normal, cross(along, across)) < kLeeway;
}

void GroundSearch::touch_edges(const CarSweep& sweep, std::vector<HullContact>& touches) const {
  const OrientedBox hull = box_round(sweep.points, sweep.axes);
  const Vec3 move = mass_mean(sweep.moves, sweep.params.bottom_mass);
  float turning = 0;
  for (const Vec3 own : sweep.moves) turning = std::max(turning, length_squared(own - move));
  const float margin = sweep.margin + std::sqrt(turning), reach = margin + length(move);

  for (const Near& triangle : near_) {
    for (int edge = 0; edge < 3; ++edge) {
      if ((ground_.faces[triangle.id].sharp_edges >> edge & 1) == 0) continue;
      const auto part_near =
          clip(hull, reach, triangle.corners[edge], triangle.corners[(edge + 1) % 3]);
      if (!part_near) continue;
      const auto [from, to] = *part_near;
      const SweptSeparation separation = swept_separation(hull, move, from, to);
      if (std::min(separation.gap, separation.end_gap) > margin ||
          !can_push(triangle, edge, separation.normal))
        continue;

      const Vec3 travelled = move * separation.time();
      const float left_over = std::max(0.0F, separation.gap + dot(separation.normal, travelled));
      const auto ends = clip(hull, left_over + kSkin, from - travelled, to - travelled);
      if (!ends) continue;
      for (const Vec3 end : *ends) {
        const Weights weights = trilinear_weights(hull, end);
        const float face = dot(separation.normal, hull.middle) -
                           dot(absolute(hull.axes.to_own(separation.normal)), hull.half);
        const float distance = face - dot(separation.normal, end + travelled);
        keep(touches, {weights, separation.normal, gap_for(distance, kSkin / 2, sweep),
                       hull_friction(separation.normal)});
      }
    }
  }
}

float GroundSearch::free_share(const CarSweep& sweep, int point) const {
  constexpr float kLastResort = kSkin / 8;
  const Vec3 start = sweep.points[point], move = sweep.moves[point];
  float share = 1;
  for (const Near& triangle : near_) {
    const float before = dot(triangle.normal, start) - triangle.offset,
                after = before + dot(triangle.normal, move);
    // A point that went the way of its centre has come back, and is left to.
    if (before * after >= 0 || (std::abs(before) <= 0.001F &&
                                after * (dot(triangle.normal, sweep.centre) - triangle.offset) > 0))
      continue;
    if (!triangle.covers(start + move * (before / (before - after)), kLastResort)) continue;
    share =
        std::min(share, std::max(0.0F, std::abs(before) - kLastResort) / std::abs(before - after));
  }
  return share;
}

}  // namespace pileup::car
