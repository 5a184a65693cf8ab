#include "autopilot/obstacles.h"

#include <algorithm>

#include "autopilot/handling.h"
#include "pileup/physics/shape_mesh.h"

namespace pileup::autopilot {
namespace {

/// What stands between these heights over the road is in the way.
constexpr float kLowestObstacle = 0.35F, kHighestObstacle = 1.5F;
constexpr float kNarrowestGap = 2.6F, kObstacleMargin = 0.3F;
constexpr float kSwerveSlope = 0.04F;  ///< Metres aside for each metre ahead.
constexpr float kHeldClear = 10;       ///< Metres before and after an obstacle.

/// Keeps the part of a polygon in which `axis` times `sign` is at most `limit`.
void clip_polygon(std::vector<Vec3>& corners, float Vec3::*axis, float sign, float limit) {
  std::vector<Vec3> kept;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3 from = corners[i], to = corners[(i + 1) % corners.size()];
    const float a = from.*axis * sign - limit, b = to.*axis * sign - limit;
    if (a <= 0) kept.push_back(from);
    if ((a <= 0) != (b <= 0)) kept.push_back(lerp(from, to, a / (a - b)));
  }
  corners = std::move(kept);
}

/// Adds the width that a face takes of the road at one point, if it is too steep to drive up. The
/// corners are from that point.
void add_blocked(const std::array<Vec3, 3>& face, const ReferencePoint& point, float spacing,
                 std::vector<Corridor>& blocked) {
  if (std::abs(normalised(cross(face[1] - face[0], face[2] - face[0])).y) > 0.6F) return;
  std::vector<Vec3> part;
  for (const Vec3 corner : face)
    part.push_back({dot(corner, right_of(point.forward)), corner.y, dot(corner, point.forward)});
  clip_polygon(part, &Vec3::y, -1, -kLowestObstacle);
  clip_polygon(part, &Vec3::y, 1, kHighestObstacle);
  for (const float sign : {-1.0F, 1.0F}) {
    clip_polygon(part, &Vec3::z, sign, 0.75F * spacing);
    clip_polygon(part, &Vec3::x, sign, point.half_width - kObstacleMargin);
  }
  if (part.empty()) return;
  const auto [low, high] = std::ranges::minmax(part, {}, &Vec3::x);
  blocked.push_back({low.x - kObstacleMargin, high.x + kObstacleMargin});
}

using BlockedWidths = std::vector<std::vector<Corridor>>;

void add_walls(const ReferenceLine& line, const Ground& ground, BlockedWidths& blocked) {
  std::vector<std::uint32_t> found;
  for (int i = 0; i < line.size(); ++i) {
    const ReferencePoint& point = line[i];
    const Vec3 side = right_of(point.forward) * point.half_width,
               ahead = point.forward * line.spacing();
    const Vec3 reach = max(side, -side) + max(ahead, -ahead);
    ground.overlap({point.position - reach + Vec3{0, kLowestObstacle, 0},
                    point.position + reach + Vec3{0, kHighestObstacle, 0}},
                   found);
    for (const std::uint32_t id : found)
      add_blocked(ground.triangle(id, point.position).corners, point, line.spacing(), blocked[i]);
  }
}

void add_fixed_prop(const ReferenceLine& line, const PropDef& prop, BlockedWidths& blocked) {
  const float radius = bounding_radius(prop);
  std::vector<ShapeMesh> meshes;
  for (int i = 0; i < line.size(); ++i) {
    const Vec3 offset = prop.pose.position - line[i].position;
    if (const float beyond = length(offset) - radius - line[i].half_width - line.spacing();
        beyond > 0) {
      i += line.stations_in(beyond / 2);
      continue;
    }
    while (meshes.size() < prop.shapes.size())
      meshes.push_back(shape_mesh(prop.shapes[meshes.size()]));
    for (const ShapeMesh& mesh : meshes) {
      const auto corner = [&](std::uint32_t k) {
        return offset + rotate(prop.pose.rotation, mesh.vertices[k]);
      };
      for (const auto& [a, b, c] : mesh.triangles)
        add_blocked({corner(a), corner(b), corner(c)}, line[i], line.spacing(), blocked[i]);
    }
  }
}

/// The widest way between what is blocked, or the whole road if none is wide enough.
Corridor widest_gap(std::vector<Corridor> blocked, float half_width) {
  std::ranges::sort(blocked, {}, &Corridor::left);
  blocked.push_back({half_width, half_width});
  Corridor best;
  float from = -half_width;
  for (const Corridor& taken : blocked) {
    if (taken.left - from > best.right - best.left + 0.1F) best = {from, taken.left};
    from = std::max(from, taken.right);
  }
  return best.right - best.left < kNarrowestGap ? Corridor{-half_width, half_width} : best;
}

/// The way past one obstacle, which stands from one point to another.
struct WayPast {
  int first = 0, last = 0;
  Corridor gap;
};

/// Narrows the corridors that lead to a passage and from it.
void swerve_round(const ReferenceLine& line, const WayPast& passage, float slope,
                  std::vector<Corridor>& corridors) {
  const auto& [first, last, gap] = passage;
  const float half_width = line[first].half_width, held = kHeldClear * kSwerveSlope / slope;
  const int reach = line.stations_in(held + 2 * half_width / slope);
  for (int i = first - reach; i <= last + reach; ++i) {
    const float away = static_cast<float>(std::max({first - i, i - last, 0})) * line.spacing();
    const float eased = slope * std::max(away - held, 0.0F);
    if (!line.closed() && line.wrap(i) != i) continue;
    Corridor& corridor = corridors[line.wrap(i)];
    if (gap.left > -half_width) corridor.left = std::max(corridor.left, gap.left - eased);
    if (gap.right < half_width) corridor.right = std::min(corridor.right, gap.right + eased);
  }
}

/// How sharply a car must swerve from one passage to make the next.
float slope_between(const WayPast& a, const WayPast& b, float spacing) {
  const float aside = std::max(a.gap.left - b.gap.right, b.gap.left - a.gap.right) + kNarrowestGap;
  const float run = static_cast<float>(std::max(b.first - a.last, 1)) * spacing;
  return std::clamp((aside + 2 * kHeldClear * kSwerveSlope) / run, kSwerveSlope, 0.6F);
}

}  // namespace

std::vector<Corridor> clear_corridors(const ReferenceLine& line, const Ground* ground,
                                      std::span<const LevelProp> props) {
  constexpr int kLongestObstacle = 12;  // In points. A wall along the road is taken in pieces.
  BlockedWidths blocked(line.size());
  if (ground) add_walls(line, *ground, blocked);
  for (const LevelProp& prop : props) {
    if (prop.def.motion == Motion::kFixed && collides(prop.def.filter, {}))
      add_fixed_prop(line, prop.def, blocked);
  }
  std::vector<Corridor> corridors;
  for (int i = 0; i < line.size(); ++i)
    corridors.push_back({-line[i].half_width, line[i].half_width});
  std::vector<WayPast> passages;
  for (int i = 0; i < line.size(); ++i) {
    const int first = i;
    std::vector<Corridor> all;
    for (; i < line.size() && i - first < kLongestObstacle && !blocked[i].empty(); ++i)
      all.insert(all.end(), blocked[i].begin(), blocked[i].end());
    if (i > first)
      passages.push_back({first, --i, widest_gap(std::move(all), line[first].half_width)});
  }
  for (std::size_t k = 0; k < passages.size(); ++k) {
    float slope = kSwerveSlope;
    if (k > 0) slope = slope_between(passages[k - 1], passages[k], line.spacing());
    if (k + 1 < passages.size())
      slope = std::max(slope, slope_between(passages[k], passages[k + 1], line.spacing()));
    swerve_round(line, passages[k], slope, corridors);
  }
  return corridors;
}

}  // namespace pileup::autopilot
