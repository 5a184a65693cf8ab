#include "car/placement.h"

#include <utility>

#include "car/swept_box.h"

namespace pileup::car {
namespace {

/// Ground this far above or below a spawn's position, in metres, is the ground that it meant.
constexpr float kSnapUp = 1, kSnapDown = 0.3F;
/// The steepest slope, as a rise over a run, that has room for a car.
constexpr float kSteepestSpot = 0.7F;
/// Kept free round a car that is given room, in metres.
constexpr float kElbowRoom = 0.15F;
/// A search covers this many rings of spots, and ends after kBarrenRings with no ground in sight.
constexpr int kMostRings = 400, kBarrenRings = 3;
constexpr std::size_t kMostSearches = 1024;

/// The first ground or fixed prop from `above` over `place` to `below` under it.
std::optional<Position> floor_at(const Fleet& fleet, Position place, float above, float below) {
  const Position from = place + Vec3{0, above, 0};
  const auto hit = fleet.environment.ground->cast_ray(from, {0, -1, 0}, above + below);
  const auto prop =
      fleet.environment.props->cast_ray(from, {0, -1, 0}, hit ? hit->distance : above + below, {});
  if (prop && prop->distance > 0) return from - Vec3{0, prop->distance, 0};
  return hit ? std::optional(hit->position) : std::nullopt;
}

struct Footprint {
  Pose pose;  ///< Of the centre of mass.
  bool grounded = false;
};

Footprint footprint(const Fleet& fleet, const Spawn& spawn, const CarParameters& params) {
  const Quat level = rotation_about({0, 1, 0}, spawn.heading);
  const Vec3 base = (params.rest[0] + params.rest[1] + params.rest[2] + params.rest[3]) / 4;
  const auto standing_on = [&](Position ground, Quat rotation) {
    return Pose{ground + rotate(rotation, Vec3{0, params.ride_height, 0} - base), rotation};
  };
  const std::optional<Position> middle = floor_at(fleet, spawn.position, kSnapUp, kSnapDown);
  if (!middle) return {standing_on(spawn.position, level)};

  std::array<Vec3, 4> feet;
  for (int i = 0; i < 4; ++i) {
    const Vec3 out = rotate(level, scaled(params.rest[i] - base, {1, 0, 1}));
    // From as low as will do, to stay under a low roof.
    const float rise = length(out) * kSteepestSpot;
    auto foot = floor_at(fleet, *middle + out, params.ride_height, rise);
    if (!foot || (*foot - *middle).y < -params.ride_height) {
      if (const auto higher = floor_at(fleet, *middle + out, rise, 0)) foot = higher;
    }
    if (!foot) return {standing_on(*middle, level)};
    feet[i] = *foot - *middle;
  }
  const Vec3 forward = (feet[0] + feet[1]) - (feet[2] + feet[3]);
  const Vec3 up = normalised(cross(forward, (feet[0] + feet[2]) - (feet[1] + feet[3])));
  // On twisted ground, no wheel may start past its bump stop.
  const float mean = (feet[0].y + feet[1].y + feet[2].y + feet[3].y) / 4;
  const float twist = std::abs(feet[0].y + feet[3].y - feet[1].y - feet[2].y) / 4;
  const float lift = mean + std::max(0.0F, twist - (params.ride_height - params.wheel.stop));
  return {standing_on(*middle + Vec3{0, lift, 0}, rotation_facing(forward, up)), up.y > 0.8F};
}

bool cuts_hull(const OrientedBox& hull, const std::array<Vec3, 3>& corners, Vec3 normal) {
  const auto separates = [&](Vec3 axis) {
    const auto [low, high] =
        std::minmax({dot(axis, corners[0]), dot(axis, corners[1]), dot(axis, corners[2])});
    const float middle = dot(axis, hull.middle),
                extent = dot(absolute(hull.axes.to_own(axis)), hull.half);
    return low > middle + extent || high < middle - extent;
  };
  for (const Vec3 axis : {hull.axes.left, hull.axes.up, hull.axes.forward}) {
    if (separates(axis)) return false;
    for (int i = 0; i < 3; ++i) {
      if (separates(cross(axis, corners[(i + 1) % 3] - corners[i]))) return false;
    }
  }
  return !separates(normal);
}

enum class SpotVerdict { kBarren, kTaken, kFree };

SpotVerdict judge(const Fleet& fleet, const Spawn& spawn, const CarParameters& params,
                  std::uint32_t ignored) {
  const auto [pose, grounded] = footprint(fleet, spawn, params);
  if (!grounded) return SpotVerdict::kBarren;
  const CarFrame axes{rotate(pose.rotation, {1, 0, 0}), rotate(pose.rotation, {0, 1, 0}),
                      rotate(pose.rotation, {0, 0, 1})};
  const OrientedBox own = box_round(params.rest, {});
  const OrientedBox hull{axes.to_world(own.middle), own.half + Vec3{kElbowRoom, 0, kElbowRoom},
                         axes};
  if (overlaps_a_car(fleet, pose.position, hull, ignored)) return SpotVerdict::kTaken;
  if (fleet.environment.props->overlaps({pose.position + hull.middle, pose.rotation},
                                        hull.half * 2))
    return SpotVerdict::kTaken;

  const float reach = params.radius + 2 * kElbowRoom;
  const Vec3 pad{reach, reach, reach};
  const bool blocked = fleet.environment.index->all.overlap(
      Aabb::enclosing({pose.position - pad, pose.position + pad}), [&](std::uint32_t id) {
        return cuts_hull(hull, fleet.environment.index->corners(id, pose.position),
                         fleet.environment.index->faces[id].normal);
      });
  return blocked ? SpotVerdict::kBarren : SpotVerdict::kFree;
}

/// The ground at `offset` from `from`, if it is in plain sight from there.
std::optional<Position> reachable_floor(const Fleet& fleet, Position from, Vec3 offset) {
  const float run = length(offset);
  const Vec3 eye{0, 0.6F, 0};
  for (const float above : {kSnapUp, kSnapUp + run / 4}) {
    const auto floor = floor_at(fleet, from + offset, above, kSnapUp + run / 4);
    if (!floor) continue;
    const Vec3 way = *floor - from;
    // A hill in the way is no wall, if it is a hill from both ends: else the spot is under it.
    const auto is_open = [&](Position start, Vec3 direction) {
      const auto hit = fleet.environment.ground->cast_ray(start + eye, direction, length(way));
      return !hit || hit->normal.y > 0.8F;
    };
    if (is_open(from, normalised(way)) && is_open(*floor, -normalised(way))) return floor;
  }
  return std::nullopt;
}

}  // namespace

CarState standing_state(const Fleet& fleet, const Spawn& spawn, std::uint32_t spec,
                        const CarPoints& dents, Vec3 velocity) {
  const CarParameters& own = fleet.specs.parameters[spec];
  const Pose pose = footprint(fleet, spawn, own).pose;
  CarState state{.position = pose.position, .dents = dents};
  for (int i = 0; i < 8; ++i) state.points[i] = rotate(pose.rotation, own.rest[i] + dents[i]);
  state.velocities.fill(velocity);
  if (velocity != Vec3{}) return state;
  if (const auto platform = fleet.environment.props->platform_at(spawn.position, kSnapDown)) {
    for (int i = 0; i < 8; ++i)
      state.velocities[i] =
          platform->velocity +
          cross(platform->spin, state.position + state.points[i] - platform->pose.position);
  }
  return state;
}

bool overlaps_a_car(const Fleet& fleet, Position centre, const OrientedBox& hull,
                    std::uint32_t ignored) {
  const float radius = length(hull.half) + length(hull.middle);
  bool found = false;
  fleet.grid.visit_near(
      centre.x, centre.z, radius + fleet.specs.largest_radius, [&](std::uint32_t car) {
        if (found || car == ignored ||
            distance(fleet.position(car), centre) > radius + fleet.colliders[car].radius)
          return;
        found =
            swept_separation(BoxLanes::of(hull), BoxLanes::of(fleet.hull(car, centre)), Vec3x8{})
                .gap[0] < 0;
      });
  return found;
}

bool has_room(const Fleet& fleet, const Spawn& spawn, std::uint32_t spec, std::uint32_t ignored) {
  return judge(fleet, spawn, fleet.specs.parameters[spec], ignored) == SpotVerdict::kFree;
}

std::optional<Spawn> SpotFinder::find(const Spawn& wanted, std::uint32_t spec,
                                      std::uint32_t ignored) {
  const Fleet& fleet = fleet_;
  const CarParameters& own = fleet.specs.parameters[spec];
  if (judge(fleet, wanted, own, ignored) == SpotVerdict::kFree) return wanted;

  const std::lock_guard lock(mutex_);
  if (std::exchange(layout_, fleet.layout()) != fleet.layout()) forget();
  SpotSearch fresh{wanted, spec}, *search = &fresh;
  if (ignored == kNoCar) {
    const auto known = std::ranges::find_if(
        searches_, [&](const SpotSearch& s) { return s.wanted == wanted && s.spec == spec; });
    if (known != searches_.end()) {
      search = &*known;
    } else if (searches_.size() < kMostSearches) {
      search = &searches_.emplace_back(fresh);
    }
  }

  const Vec3 size = box_round(own.rest, {}).half * 2, forward = heading_direction(wanted.heading);
  const Vec3 row = forward * (size.z + 2.5F), column = cross({0, 1, 0}, forward) * (size.x + 1.7F);
  for (int barren = 0; search->ring <= kMostRings && barren < kBarrenRings;
       ++search->ring, search->step = 0) {
    const int ring = search->ring;
    barren = search->step > 0 ? 0 : barren + 1;
    // Round the ring from the middles of its sides to its corners; beside, behind, then ahead.
    for (; search->step < 8 * ring; ++search->step) {
      const int side = search->step % 4, turn = search->step / 4,
                along = (turn + 1) / 2 * (turn % 2 == 0 ? -1 : 1);
      const auto [x, z] = std::array<std::array<int, 2>, 4>{
          {{ring, along}, {-ring, -along}, {along, -ring}, {-along, ring}}}[side];
      const auto floor = reachable_floor(
          fleet, wanted.position, column * static_cast<float>(x) + row * static_cast<float>(z));
      const SpotVerdict spot = floor && in_world(*floor)
                                   ? judge(fleet, {*floor, wanted.heading}, own, ignored)
                                   : SpotVerdict::kBarren;
      if (spot == SpotVerdict::kFree) return Spawn{*floor, wanted.heading};
      if (spot == SpotVerdict::kTaken) barren = 0;
    }
  }
  search->ring = kMostRings + 1;
  return std::nullopt;
}

void reset(Fleet& fleet, std::uint32_t car, const Spawn& spawn) {
  CarRecord& record = fleet.records[car];
  record.home = spawn;
  ++record.resets;
  fleet.revise(car);
  fleet.block_of(car).grounded[Fleet::lane_of(car)] = 0;
  CarState state = standing_state(fleet, spawn, fleet.colliders[car].spec, record.dents, {});
  state.crush = record.crush;
  fleet.set_state(car, state);
}

}  // namespace pileup::car
