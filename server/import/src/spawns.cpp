#include "spawns.h"

#include <algorithm>
#include <utility>

#include "clearance.h"
#include "drivable_areas.h"
#include "pileup/physics/autopilot.h"
#include "plan_index.h"

namespace pileup::import {
namespace {

/// Past these, the game finds room around the spawns by itself.
constexpr std::size_t kEnoughSpawns = 1000, kFewSpawns = 64, kLongestGrid = 16'384;
constexpr std::size_t kSmallField = 20;
constexpr double kRoomySpacing = 8.9;

/// Spawns, kept apart from each other.
class SpawnList {
 public:
  /// Whether no car would touch another, and none is within `spacing`.
  bool has_room(const Spawn& spawn, double spacing = 0) const {
    const Vec3 ahead = heading_direction(spawn.heading);
    bool free = true;
    index_.near(to_vector(spawn.position), [&](std::size_t i) {
      const Vec3 offset = spawns_[i].position - spawn.position;
      if (std::abs(offset.y) > 3) return;
      const bool parallel = std::abs(dot(ahead, headings_[i])) > 0.97F;
      const bool abreast = parallel && std::abs(cross(ahead, offset).y) > 2.6F;
      free &= length(offset) >= std::max(spacing, abreast ? 0 : 5.5);
    });
    return free;
  }

  void add(const Spawn& spawn) {
    index_.add(to_vector(spawn.position), spawns_.size());
    spawns_.push_back(spawn);
    headings_.push_back(heading_direction(spawn.heading));
  }

  const std::vector<Spawn>& spawns() const { return spawns_; }

 private:
  PlanIndex index_{kRoomySpacing};
  std::vector<Spawn> spawns_;
  std::vector<Vec3> headings_;
};

/// Tests places against the ground and the props.
class SpawnTester {
 public:
  SpawnTester(const Ground& ground, const Level& level)
      : ground_(ground),
        spec_(level.specs[0]),
        props_(level.props),
        size_(car_body(spec_, {}, kUpward, kMargin).shapes[0].size) {}

  /// How a car must stand.
  struct SlopeTolerance {
    float min_normal_y;  ///< Of the plane through its wheels.
    float bumps;         ///< How far from that plane the ground may be, in metres.
  };
  static constexpr SlopeTolerance kLevel{0.985F, 0.1F}, kSloping{0.95F, 0.25F},
      kRough{0.88F, 0.45F};

  /// Whether a car stands there with its body clear of everything.
  bool fits(const Spawn& spawn, SlopeTolerance tolerance) const {
    const Vec3 ahead = heading_direction(spawn.heading) * (size_.z / 2);
    const Vec3 left = heading_direction(spawn.heading + kPi / 2) * (size_.x / 2);
    std::array<Vec3, 4> feet{ahead + left, ahead - left, left - ahead, -ahead - left};
    for (Vec3& foot : feet) {
      const float slack = 0.5F * length(foot);
      const std::optional<GroundHit> hit = ground_at(ground_, spawn.position + foot, slack, slack);
      if (!hit) return false;
      foot = hit->position - spawn.position;
    }
    const Vec3 up = normalised(cross(feet[0] - feet[3], feet[2] - feet[1]));
    const Vec3 middle = (feet[0] + feet[1] + feet[2] + feet[3]) / 4;
    const float bumps = std::max(std::abs(middle.y), 2 * std::abs(dot(feet[0] - middle, up)));
    if (up.y < tolerance.min_normal_y || bumps > tolerance.bumps) return false;
    const PropDef body = car_body(spec_, {spawn.position + middle, spawn.heading}, up, kMargin);
    return !box_meets_ground(ground_, body.pose, size_) && !props_.blocking(body);
  }

  static constexpr int kClearRun = 6;  ///< In strides of 5 m.

  /// How many strides a car can drive straight on before a wall or a drop, up to kClearRun.
  int run_ahead(const Spawn& spawn) const {
    int strides = 0;
    for (Position at = spawn.position; strides < kClearRun; ++strides) {
      const auto next = drive_to(ground_, at, at + heading_direction(spawn.heading) * 5);
      if (!next) break;
      at = next->position;
    }
    return strides;
  }

  /// The way with the longest run; of several, the nearest to `wanted`.
  float best_heading(Position place, std::optional<float> wanted = {}) const {
    constexpr std::array<float, 8> kAxesFirst{0, 4, 2, 6, 1, 5, 3, 7},
        kFanningOut{0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2};
    float best = 0;
    int longest = -1;
    for (const float eighths : wanted ? kFanningOut : kAxesFirst) {
      const float heading = wanted.value_or(0) + eighths * kPi / 4;
      const int strides = run_ahead({place, heading});
      if (strides > longest) best = heading;
      longest = std::max(longest, strides);
      if (longest == kClearRun) break;
    }
    return best;
  }

 private:
  static constexpr float kMargin = 0.3F;

  const Ground& ground_;
  const CarSpec& spec_;
  PropObstacles props_;
  Vec3 size_;
};

/// Adds spawns until there are `wanted`. With no `spacing`, cars are turned any way that fits.
void fill_with_spawns(SpawnList& list, const std::vector<GroundHit>& places,
                      const SpawnTester& tester, SpawnTester::SlopeTolerance tolerance,
                      double spacing, std::size_t wanted) {
  for (const GroundHit& place : places) {
    if (list.spawns().size() >= wanted) return;
    if (place.normal.y < tolerance.min_normal_y - 0.03F) continue;
    if (!list.has_room({place.position}, spacing) &&
        (spacing > 0 || !list.has_room({place.position, kPi / 2}))) {
      continue;
    }
    Spawn spawn{place.position, tester.best_heading(place.position)};
    for (int turn = 0; turn < (spacing > 0 ? 1 : 4); ++turn, spawn.heading += kPi / 4) {
      if (!list.has_room(spawn) || !tester.fits(spawn, tolerance)) continue;
      list.add(spawn);
      break;
    }
  }
}

/// The level places of a mesh, nearest to its busiest part first.
std::vector<Position> prime_places(const DrivablePlaces& places, const Draft& draft, bool on_road) {
  std::vector<Position> found;
  // A town square is a lesser area than the plain round the town, but a better start.
  for (const std::vector<GroundHit>* tier : {&places.main, &places.lesser}) {
    for (const GroundHit& place : *tier) {
      const bool road =
          draft.road_materials.contains(draft.level.mesh.materials[place.material].name);
      if (place.normal.y >= SpawnTester::kLevel.min_normal_y &&
          (road || (!on_road && tier == &places.main)))
        found.push_back(place.position);
    }
  }
  std::ranges::stable_sort(found, {}, [&](Position place) {
    return length(from_above(to_vector(places.focus) - to_vector(place)));
  });
  return found;
}

/// The way nearest to `wanted` in which a car can set off and never have to back up.
std::optional<float> heading_that_leads_on(const RoadMap& map, Position place, float wanted) {
  for (int step = 1; step <= 16; ++step) {
    const int turns = step % 2 == 0 ? step / 2 : -(step / 2);
    const float heading = wanted + static_cast<float>(turns) * kPi / 8;
    // It goes a little way before it can turn.
    if (map.leads_on({place, heading}) &&
        map.leads_on({place + heading_direction(heading) * 1.5F, heading}))
      return heading;
  }
  return std::nullopt;
}

/// The first spawns on a mesh stand back from any drop and look toward the busiest part of the
/// map. Those with no dead end ahead come before those with only some clear ground.
void add_prime_spawns(SpawnList& list, const DrivablePlaces& places, const SpawnTester& tester,
                      const std::shared_ptr<const Ground>& ground, const Draft& draft,
                      std::size_t wanted) {
  PlanIndex brinks(7);
  for (std::size_t i = 0; i < places.brinks.size(); ++i) brinks.add(to_vector(places.brinks[i]), i);
  std::vector<Position> ranked = prime_places(places, draft, false);
  const auto add_where = [&](std::size_t most, double spacing, double from_brinks, int least_run,
                             const auto& heading_at) {
    for (const Position place : ranked) {
      if (list.spawns().size() >= most) return;
      bool safe = list.has_room({place}, kRoomySpacing) &&
                  std::ranges::none_of(list.spawns(), [&](const Spawn& other) {
                    return distance(other.position, place) < spacing;
                  });
      if (safe) {
        brinks.near(to_vector(place), [&](std::size_t i) {
          safe &= distance(places.brinks[i], place) > from_brinks;
        });
      }
      if (!safe) continue;
      const std::optional<float> heading = heading_at(place, heading_of(places.focus - place));
      if (heading && tester.run_ahead({place, *heading}) >= least_run &&
          tester.fits({place, *heading}, SpawnTester::kLevel))
        list.add({place, *heading});
    }
  };
  Level seeds;
  for (const Position place : ranked) seeds.spawns.push_back({place});
  const RoadMap map(seeds, ground);
  const auto leading_on = [&](Position place, float toward) {
    return heading_that_leads_on(map, place, toward);
  };
  // The first few are spread out, or they would jam a small square.
  const std::size_t first_few = list.spawns().size() + 8;
  std::vector<Position> all = std::exchange(ranked, prime_places(places, draft, true));
  add_where(first_few, 18, 3, 2, leading_on);
  ranked = std::move(all);
  add_where(first_few, 18, 7, 4, leading_on);
  add_where(first_few, 14, 3, 1, leading_on);
  // A crowd circles the middle, where it would otherwise meet itself head on.
  const auto circling = [&](Position place, float toward) {
    return leading_on(place, toward + kPi / 2);
  };
  add_where(first_few + 16, 0, 7, 4, leading_on);
  add_where(kEnoughSpawns, 12, 3, 2, circling);
  add_where(wanted, 0, 3, 1, leading_on);
  add_where(wanted, 0, 7, 4,
            [&](Position place, float toward) { return tester.best_heading(place, toward); });
}

/// Roomy and level places first; tighter, rougher and lesser ones only while there are too few.
std::vector<Spawn> spawns_on_open_ground(const std::shared_ptr<const Ground>& ground,
                                         const Draft& draft) {
  const Level& level = draft.level;
  const SpawnTester tester(*ground, level);
  const DrivablePlaces places = drivable_places(*ground);
  SpawnList list;
  for (const ScriptedCar& car : level.cars) list.add(car.spawn);
  const std::size_t taken = level.cars.size();
  if (draft.has_mesh_file)
    add_prime_spawns(list, places, tester, ground, draft, taken + kFewSpawns);
  fill_with_spawns(list, places.main, tester, SpawnTester::kLevel, kRoomySpacing,
                   taken + kEnoughSpawns);
  fill_with_spawns(list, places.main, tester, SpawnTester::kLevel, 0, taken + 4 * kFewSpawns);
  for (const std::vector<GroundHit>* tier : {&places.main, &places.lesser}) {
    for (const SpawnTester::SlopeTolerance tolerance : {SpawnTester::kSloping, SpawnTester::kRough})
      fill_with_spawns(list, *tier, tester, tolerance, 0, taken + kFewSpawns);
  }
  return {list.spawns().begin() + static_cast<std::ptrdiff_t>(taken), list.spawns().end()};
}

std::vector<Spawn> marked_spawns(const Ground& ground, const Draft& draft) {
  const SpawnTester tester(ground, draft.level);
  std::vector<Spawn> spawns;
  for (const SpawnMarker& marker : draft.markers) {
    const std::optional<GroundHit> hit = ground_at(ground, marker.position, 1.5F, 5);
    const Position place = hit ? hit->position : marker.position;
    spawns.push_back({place, marker.heading ? *marker.heading : tester.best_heading(place)});
  }
  return spawns;
}

/// Those of `grid` where a car can stand, set down on the ground.
std::vector<Spawn> usable_grid(const std::vector<Spawn>& grid, const Ground& ground,
                               const Level& level) {
  const SpawnTester tester(ground, level);
  std::vector<Spawn> spawns;
  for (const Spawn& wanted : grid) {
    const std::optional<GroundHit> hit = ground_at(ground, wanted.position, 2, 3);
    if (!hit) continue;
    const Spawn spawn{hit->position, wanted.heading};
    if (tester.fits(spawn, SpawnTester::kRough)) spawns.push_back(spawn);
  }
  return spawns;
}

}  // namespace

std::vector<Spawn> starting_grid(const Route& route, double start) {
  constexpr double kFirstRow = 8, kStagger = 4, kWideEnoughForTwo = 6, kWideEnoughForThree = 11;
  const std::vector<RoutePoint>& points = route.points;
  std::vector<double> along{0};
  for (std::size_t i = 1; i < points.size() + (route.closed ? 1 : 0); ++i)
    along.push_back(along.back() +
                    distance(points[i - 1].position, points[i % points.size()].position));
  const double total = along.back();

  SpawnList list;
  // `lane` is 1 for the left, -1 for the right and 0 for between them.
  const auto add = [&](double behind, double lane) {
    double at = start - behind;
    if (at < (route.closed ? 0 : kStagger)) at = route.closed ? at + total : behind + kFirstRow;
    if (at >= total) return;
    const auto i = static_cast<std::size_t>(std::upper_bound(along.begin(), along.end(), at) -
                                            along.begin() - 1);
    const RoutePoint &from = points[i], &to = points[(i + 1) % points.size()];
    const double width = from.left + from.right;
    if (lane == 0 && width < kWideEnoughForThree) return;
    const Vector ahead = unit(from_above(to_vector(to.position) - to_vector(from.position)));
    const double left = (from.left - from.right) / 2 +
                        (width < kWideEnoughForTwo ? 0 : lane * std::min(width / 4, 4.0));
    const Position middle =
        lerp(from.position, to.position, (at - along[i]) / (along[i + 1] - along[i]));
    const Spawn spawn{to_position(to_vector(middle) + left_of(ahead) * left),
                      heading_of(to_vec3(ahead))};
    if (in_world(spawn.position) && list.has_room(spawn)) list.add(spawn);
  };
  const auto slots = std::min(
      static_cast<std::size_t>(std::max(0.0, total - 3 * kFirstRow) / kStagger), kLongestGrid);
  for (std::size_t i = 0; i < slots; ++i)
    add(kFirstRow + kStagger * static_cast<double>(i), i % 2 == 0 ? 1 : -1);
  for (std::size_t i = 0; i < slots; i += 2)
    add(kFirstRow + kStagger * (static_cast<double>(i) + 0.5), 0);
  return list.spawns();
}

void choose_spawns(const std::shared_ptr<const Ground>& ground, Draft& draft) {
  Level& level = draft.level;
  if (level.spawns.empty()) level.spawns = marked_spawns(*ground, draft);
  if (level.spawns.empty() && !level.route.points.empty()) {
    level.spawns = usable_grid(draft.course ? draft.course->grid : starting_grid(level.route, 0),
                               *ground, level);
  }
  if (!level.spawns.empty()) return;
  level.spawns = spawns_on_open_ground(ground, draft);
  if (level.spawns.empty()) {
    draft.warn(
        "there is no level, clear place for a car to spawn; check the size (--scale) and "
        "which way is up (--up), or add a [[spawn]]");
  } else if (level.spawns.size() < kSmallField && level.cars.empty()) {
    draft.warn("there is room for only {} car(s) to spawn; for more, make it bigger (--scale)",
               level.spawns.size());
  }
}

}  // namespace pileup::import
