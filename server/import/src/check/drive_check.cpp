#include "check/drive_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "pileup/physics/detail/island_work.h"
#include "pileup/physics/world.h"
#include "refuse.h"
#include "test_drive.h"

namespace pileup::import {
namespace {

constexpr double kLongestLapTriedS = 300, kRoamingS = 45;
constexpr std::size_t kRoamingCars = 6;
constexpr double kCrawl = 3;  // m/s.

std::string place_text(Position p) {
  return fmt::format("({:.0f}, {:.0f}, {:.0f})", std::round(p.x) + 0.0, std::round(p.y) + 0.0,
                     std::round(p.z) + 0.0);
}

std::string mishap_text(const Mishap& mishap) {
  constexpr std::string_view kCauses[] = {"fell off the world", "overturned", "got stuck"};
  return fmt::format("{} at {}", kCauses[static_cast<int>(mishap.cause)], place_text(mishap.where));
}

void try_a_lap(const LoadedLevel& loaded, std::vector<std::string>& warnings) {
  const Level& level = loaded.level;
  const double metres = loaded.report.lap_length_m.value_or(0);
  const TestDrive drive = test_drive(level, loaded.ground, level.route, {level.spawns.data(), 1},
                                     std::min(30 + metres / kCrawl, kLongestLapTriedS));
  if (drive.finished) return;
  if (!drive.mishaps.empty()) {
    warnings.push_back(
        fmt::format("on a test lap the car {}, {:.0f} m along the route; clear the road there, or "
                    "move the route",
                    mishap_text(drive.mishaps[0]), std::max(drive.farthest, 0.0)));
  } else if (drive.farthest < kCrawl * drive.seconds) {
    warnings.push_back(fmt::format(
        "on a test lap the car got only {:.0f} m along the route in {:.0f} s, and ended at {}; "
        "look for a wall, a drop or a kink before there",
        std::max(drive.farthest, 0.0), drive.seconds, place_text(drive.last_place)));
  }
}

void try_roaming(const LoadedLevel& loaded, std::vector<std::string>& warnings) {
  constexpr double kAtOnceS = 5;
  const std::vector<Spawn>& spawns = loaded.level.spawns;
  // On a small yard, a crowd would only get in its own way.
  constexpr float kRoomForACar = 500;  // Square metres.
  const Vec3 size = loaded.ground->bounds().max - loaded.ground->bounds().min;
  const auto room = static_cast<std::size_t>(std::max(size.x * size.z / kRoomForACar, 1.0F));
  const std::size_t cars = std::min({spawns.size(), kRoamingCars, room});
  const TestDrive drive =
      test_drive(loaded.level, loaded.ground, {}, {spawns.data(), cars}, kRoamingS);
  for (const Mishap& mishap : drive.mishaps) {
    if (mishap.after_s > kAtOnceS) continue;
    warnings.push_back(
        fmt::format("on a test drive the car from the spawn at {} {} at once; move the spawn",
                    place_text(mishap.start.position), mishap_text(mishap)));
  }
  // One in a crowd is bad luck.
  if (drive.mishaps.size() > cars / 6) {
    warnings.push_back(fmt::format(
        "on a test drive of {:.0f} s, {} of {} cars needed a reset, and the last {}; add walls, or "
        "make more room (--scale 2 doubles it)",
        kRoamingS, drive.mishaps.size(), cars, mishap_text(drive.mishaps.back())));
  } else if (drive.mean_speed < kCrawl) {
    warnings.push_back(fmt::format(
        "on a test drive cars averaged only {:.1f} m/s; make more room (--scale 2 doubles it), or "
        "move the spawns",
        drive.mean_speed));
  }
}

/// Counts the work of the level's first moments, in which all props are awake, as they are again
/// when a car hits them. Returns whether it fits a tick.
bool try_the_props(const LoadedLevel& loaded, std::vector<std::string>& warnings) {
  constexpr int kTicks = 24;
  const auto moves = [](const LevelProp& prop) { return prop.def.motion == Motion::kMoving; };
  if (std::ranges::none_of(loaded.level.props, moves)) return true;
  World world(loaded.level, {}, loaded.ground);
  const std::uint32_t whole_tick = kWorkPerSecond / static_cast<std::uint32_t>(world.tick_rate());
  for (int tick = 0, too_long = 0; tick < kTicks; ++tick) {
    const IslandWork& work = world.step_within(2 * whole_tick);
    too_long += work.total > whole_tick || work.frozen > 0 ? 1 : 0;
    if (too_long < kTicks / 4) continue;
    const CostlyIsland& worst = work.costliest[0];
    const bool heap = worst.work > work.total / 4 || !work.first_frozen;
    warnings.push_back(fmt::format(
        "the props round {} need more than a tick of a typical core, so a server will freeze some "
        "of them; use fewer, keep them from overlapping, or leave gaps that split them into heaps",
        place_text(heap ? worst.centre : world.props().pose(work.first_frozen).position)));
    return false;
  }
  return true;
}

/// Leaves the level alone for a moment, in which its joints should hold.
void try_the_joints(const LoadedLevel& loaded, std::vector<std::string>& warnings) {
  constexpr int kSeconds = 2;
  constexpr double kWidestGap = 0.02;
  const Level& level = loaded.level;
  const auto is_driven = [](const LevelProp& prop) {
    return prop.def.motion == Motion::kKinematic;
  };
  if (level.joints.empty() || std::ranges::any_of(level.props, is_driven)) return;
  World world(level, {}, loaded.ground);
  const Joints& joints = world.joints();
  for (int tick = 0; tick < kSeconds * world.tick_rate(); ++tick) {
    world.step();
    for (const JointId id : joints.all()) {
      const JointDef& def = joints.def(id);
      const auto [a, b] = joints.frames(id);
      const bool may_part = joint_types()[static_cast<std::size_t>(def.type)].linear;
      const bool broke = joints.broken(id);
      if (!broke && (may_part || distance(a.position, b.position) < kWidestGap)) continue;
      warnings.push_back(
          fmt::format("left alone, the joint {}at {} {}; {}join fewer props in one mesh, or give "
                      "them nearer masses",
                      def.name.empty() ? "" : in_quotes(def.name) + " ", place_text(def.anchor),
                      broke ? "broke" : "opened by over 2 cm",
                      broke ? "raise its break_force and break_torque, " : ""));
      return;
    }
  }
}

}  // namespace

std::vector<std::string> drive_warnings(const LoadedLevel& loaded) {
  std::vector<std::string> warnings;
  const Route& route = loaded.level.route;
  if (try_the_props(loaded, warnings)) try_the_joints(loaded, warnings);
  if (loaded.level.spawns.empty()) return warnings;
  // A route that was found has been driven already.
  if (route.points.empty() || route.races_only) {
    try_roaming(loaded, warnings);
  } else {
    try_a_lap(loaded, warnings);
  }
  return warnings;
}

}  // namespace pileup::import
