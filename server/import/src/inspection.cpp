#include "inspection.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "clearance.h"
#include "pileup/physics/joints.h"

namespace pileup::import {
namespace {

constexpr float kFarthestRay = 10'000;
constexpr float kNoticeableOverlap = 0.02F;
/// A prop sinks under 1 cm beneath this many times its mass.
constexpr float kMaxRestingMassRatio = 100;
constexpr std::size_t kMostSpotsInspected = 2000;

std::string prop_label(const Draft& draft, std::size_t index) {
  const std::string& name = draft.level.props[index].def.name;
  return fmt::format("the prop {}{}({})", name.empty() ? "" : in_quotes(name),
                     name.empty() ? "" : " ", draft.prop_lines[index]);
}

bool is_boxed_in(const Ground& ground, Position middle) {
  constexpr float kCramped = 12;
  for (int i = 0; i < 8; ++i) {
    const Vec3 way = heading_direction(static_cast<float>(i) * kPi / 4);
    if (!ground.cast_ray(middle, way, kCramped)) return false;
  }
  return ground.cast_ray(middle, kUpward, kFarthestRay).has_value();
}

/// What is wrong with a car's place and how to mend it, or nothing.
std::string spot_fault(const Spawn& spawn, const CarSpec& spec, Filter filter, const Ground& ground,
                       const PropObstacles& props, const Draft& draft) {
  const auto under = ground_at(ground, spawn.position, 0.3F, kFarthestRay);
  const auto over = ground.cast_ray(spawn.position + kUpward * 0.3F, kUpward, kFarthestRay);
  const bool standing = under && under->distance < 1 && under->normal.y > 0.5F;
  PropDef body = car_body(spec, spawn, standing ? under->normal : kUpward, 0);
  body.filter = filter;
  const bool cut = box_meets_ground(ground, body.pose, body.shapes[0].size);
  if (over && (!under || over->distance < 1.2F || is_boxed_in(ground, body.pose.position))) {
    return fmt::format("is buried under the ground; raise it to y = {:.2f}, or move it",
                       over->position.y);
  }
  if (cut) return "is inside a wall or slope; move it clear";
  if (const std::optional<std::size_t> prop = props.blocking(body))
    return fmt::format("overlaps {}; move one of them", prop_label(draft, *prop));
  body.pose.position.y -= 0.6;
  if (!under && !props.blocking(body)) return "has no ground under it; move it over some";
  return "";
}

void inspect_spots(const Ground& ground, Draft& draft) {
  const Level& level = draft.level;
  const PropObstacles props(level.props);
  // Those that the loader found are sound already.
  const std::size_t given = draft.spawn_lines.empty() ? draft.markers.size() : level.spawns.size();
  for (std::size_t i = 0; i < std::min(given, kMostSpotsInspected); ++i) {
    const Position at = level.spawns[i].position;
    const std::string fault = spot_fault(level.spawns[i], level.specs[0], {}, ground, props, draft);
    if (fault.empty()) continue;
    draft.warn("{}the spawn at ({:g}, {:g}, {:g}) {}",
               draft.spawn_lines.empty() ? "" : draft.spawn_lines[i] + ": ", at.x, at.y, at.z,
               fault);
  }
  for (std::size_t i = 0; i < std::min(level.cars.size(), kMostSpotsInspected); ++i) {
    const ScriptedCar& car = level.cars[i];
    const std::string fault =
        spot_fault(car.spawn, level.specs[car.spec], car.filter, ground, props, draft);
    if (!fault.empty()) draft.warn("{}: the car {}", draft.car_lines[i], fault);
  }
}

/// Each pair of names in both orders.
std::set<std::pair<std::string, std::string>> pairs_kept_apart(const Level& level) {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const LevelJoint& joint : level.joints) {
    if (!joint.def.collide && !joint.a.empty())
      pairs.insert({{joint.a, joint.b}, {joint.b, joint.a}});
  }
  return pairs;
}

/// Whether `upper` is about to rest on `lower`, and is too heavy for it.
bool is_crushed(const PropDef& lower, const PropDef& upper) {
  if (lower.motion != Motion::kMoving || upper.motion != Motion::kMoving ||
      upper.mass <= kMaxRestingMassRatio * lower.mass ||
      upper.pose.position.y <= lower.pose.position.y) {
    return false;
  }
  PropDef settled = upper;
  settled.pose.position.y -= 0.1;
  return overlap_depth(lower, settled) > std::max(overlap_depth(lower, upper), 0.0F) + 0.001F;
}

void inspect_prop_pairs(Draft& draft) {
  constexpr std::size_t kMostPairs = 50'000'000, kMostShapePairs = 2'000'000, kMostReported = 20;
  const std::vector<LevelProp>& props = draft.level.props;
  std::vector<float> radii;
  for (const LevelProp& prop : props) radii.push_back(bounding_radius(prop.def));
  const auto low_x = [&](std::size_t i) { return props[i].def.pose.position.x - radii[i]; };
  std::vector<std::size_t> order(props.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return low_x(a) < low_x(b); });

  const auto jointed = pairs_kept_apart(draft.level);
  std::size_t pairs = 0, shape_pairs = 0, reported = 0;
  for (auto first = order.begin(); first != order.end(); ++first) {
    const double high_x = low_x(*first) + 2 * radii[*first];
    for (auto second = first + 1; second != order.end() && low_x(*second) < high_x; ++second) {
      if (++pairs > kMostPairs || shape_pairs > kMostShapePairs || reported == kMostReported)
        return;
      const auto [i, j] = std::minmax(*first, *second);
      const PropDef &a = props[i].def, &b = props[j].def;
      if (distance(a.pose.position, b.pose.position) > radii[i] + radii[j] ||
          (a.motion != Motion::kMoving && b.motion != Motion::kMoving) ||
          !collides(a.filter, b.filter) || jointed.contains({a.name, b.name})) {
        continue;
      }
      shape_pairs += a.shapes.size() * b.shapes.size();
      if (is_crushed(a, b) || is_crushed(b, a)) {
        ++reported;
        const auto [light, heavy] = a.mass < b.mass ? std::pair(i, j) : std::pair(j, i);
        draft.warn("{} bears {}, of {:.0f} times its mass; past {:g} times it may sink or slip out",
                   prop_label(draft, light), prop_label(draft, heavy),
                   props[heavy].def.mass / props[light].def.mass, kMaxRestingMassRatio);
      }
      const float depth = overlap_depth(a, b);
      if (depth <= kNoticeableOverlap) continue;
      ++reported;
      draft.warn("{} overlaps {} by {:.2f} m, so they will spring apart; move one, or set filters",
                 prop_label(draft, j), prop_label(draft, i), depth);
    }
  }
}

/// Holds each set of bodies that joints link to the masses and the size that the solver supports.
void inspect_linked_bodies(Draft& draft) {
  struct JoinedBody {
    float mass = 0;
    std::string label;
    std::vector<JoinedBody*> neighbours;
    bool seen = false;
  };
  const Level& level = draft.level;
  if (level.joints.empty()) return;
  std::map<std::string_view, JoinedBody> bodies;
  for (std::size_t i = 0; i < level.props.size(); ++i) {
    const PropDef& prop = level.props[i].def;
    if (prop.motion == Motion::kMoving) bodies[prop.name] = {prop.mass, prop_label(draft, i)};
  }
  for (std::size_t i = 0; i < level.cars.size(); ++i) {
    const ScriptedCar& car = level.cars[i];
    bodies[car.name] = {level.specs[car.spec].mass,
                        fmt::format("the car {} ({})", in_quotes(car.name), draft.car_lines[i])};
  }
  bodies.erase("");
  for (const LevelJoint& joint : level.joints) {
    if (!bodies.contains(joint.a) || !bodies.contains(joint.b)) continue;
    bodies[joint.a].neighbours.push_back(&bodies[joint.b]);
    bodies[joint.b].neighbours.push_back(&bodies[joint.a]);
  }
  for (auto& [name, first] : bodies) {
    if (std::exchange(first.seen, true)) continue;
    std::vector<JoinedBody*> linked{&first};
    for (std::size_t next = 0; next < linked.size(); ++next) {
      for (JoinedBody* other : linked[next]->neighbours) {
        if (!std::exchange(other->seen, true)) linked.push_back(other);
      }
    }
    std::size_t ends = 0;
    for (const JoinedBody* body : linked) ends += body->neighbours.size();
    if (ends / 2 > kMaxLinkedJoints) {
      draft.warn(
          "{} is one of a mesh of {} joints; past {} they may tremble or open, so make it in "
          "pieces",
          first.label, ends / 2, kMaxLinkedJoints);
    }
    const auto [light, heavy] = std::ranges::minmax(linked, {}, &JoinedBody::mass);
    if (heavy->mass <= kMaxJointMassRatio * light->mass) continue;
    draft.warn(
        "joints link {} to {}, of {:.0f} times its mass; past {:g} times they may open, so make "
        "the lighter heavier",
        light->label, heavy->label, heavy->mass / light->mass, kMaxJointMassRatio);
  }
}

/// A box that lies well inside the shape; none for a hull, which may be any thinness.
Vec3 core_of(const Shape& shape) {
  const float side = 1.15F * shape.radius;
  switch (shape.type) {
    case ShapeType::kBox: return max(shape.size - Vec3{1, 1, 1} * 0.06F, shape.size * 0.2F);
    case ShapeType::kSphere: return {side, side, side};
    case ShapeType::kCapsule: return {side, side + shape.length, side};
    case ShapeType::kHull: break;
  }
  return {};
}

void inspect_props_in_ground(const Ground& ground, Draft& draft) {
  for (std::size_t i = 0; i < draft.level.props.size(); ++i) {
    const PropDef& prop = draft.level.props[i].def;
    const auto is_sunk = [&](const Shape& shape) {
      const Pose pose{prop.pose.position + rotate(prop.pose.rotation, shape.position),
                      prop.pose.rotation * shape.rotation};
      return shape.type != ShapeType::kHull && box_meets_ground(ground, pose, core_of(shape));
    };
    if (prop.motion == Motion::kMoving &&
        std::any_of(prop.shapes.begin(), prop.shapes.end(), is_sunk)) {
      draft.warn("{} is partly inside the ground; its position is its middle, so raise it",
                 prop_label(draft, i));
    }
  }
}

void inspect_route(const Ground& ground, Draft& draft) {
  if (draft.course) return;
  for (const RoutePoint& point : draft.level.route.points) {
    const Position at = point.position;
    if (ground_at(ground, at, 2, 3)) continue;
    return draft.warn(
        "the route's point at ({:g}, {:g}, {:g}) is not on the ground; each is "
        "[x, height, z]",
        at.x, at.y, at.z);
  }
}

}  // namespace

void inspect(const Ground& ground, Draft& draft) {
  inspect_spots(ground, draft);
  inspect_prop_pairs(draft);
  inspect_linked_bodies(draft);
  inspect_props_in_ground(ground, draft);
  inspect_route(ground, draft);
}

}  // namespace pileup::import
