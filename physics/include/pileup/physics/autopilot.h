// A driver: what a car sees goes in, and its controls come out. It never touches a World, so the
// server runs it on its own cars and bots run it on snapshots.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "pileup/physics/car.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup {
namespace autopilot {
class Controller;
}

/// What every autopilot on a level knows about it. It never changes, so threads share it.
class RoadMap {
 public:
  /// With an empty route, autopilots roam the ground. `level` is not kept.
  RoadMap(const Level& level, std::shared_ptr<const Ground> ground);
  ~RoadMap();

  /// In metres; 0 if there is no route.
  float route_length() const;
  /// Metres along the route of its point that is nearest to `position`.
  float distance_along(Position position) const;
  /// The place that is `along` metres down the route, facing its way. `across` runs from -1 at the
  /// road's left edge to 1 at its right. Needs a route.
  Spawn place(float along, float across = 0) const;
  /// False if a roamer that starts there will have to back out of a dead end.
  bool leads_on(const Spawn& start) const;
  /// The map for any mode but a race: this one or, if its route is for races only, one with none.
  const RoadMap& outside_races() const;

 private:
  friend class Autopilot;
  struct Contents;
  std::unique_ptr<const Contents> contents_;
};

enum class DrivingStyle : std::uint8_t {
  kRace,  ///< Follows the route, or roams if there is none, and keeps clear of other cars.
  kRam,   ///< Drives into other cars.
  kIdle,  ///< Stands on its brakes.
};

/// How well it drives a route.
enum class Skill : std::uint8_t {
  kSteady,  ///< Quick, but it never defends its place or makes a mistake, as the others do.
  kBeginner,
  kAmateur,
  kAdvanced,
  kExpert,
};
inline constexpr std::array<std::string_view, 5> kSkillNames{"steady", "beginner", "amateur",
                                                             "advanced", "expert"};

/// A prop as a driver sees it: the box round it.
struct SeenProp {
  Position centre;
  std::array<Vec3, 3> half_edges;
  Vec3 velocity;
  float mass = 0;
  Motion motion = Motion::kMoving;
};
SeenProp seen_prop(const PropDef& def, const PropState& state);

/// The same calls give the same controls on every machine.
class Autopilot {
 public:
  /// `map` must outlive it. `seed` gives it a pace and habits of its own.
  Autopilot(const RoadMap& map, const CarSpec& spec, std::uint32_t seed,
            DrivingStyle style = DrivingStyle::kRace, Skill skill = Skill::kSteady);
  ~Autopilot();
  Autopilot(Autopilot&&) noexcept;
  Autopilot& operator=(Autopilot&&) noexcept;

  /// Call it 10 times a second or more; `elapsed_s` is the time since the last call. `delay_s` is
  /// the time from when `self` was true until the controls act. It notices resets by itself.
  Controls drive(const CarMotion& self, float elapsed_s, float delay_s = 0);

  /// Whether it is time to call look(), which happens a few times a second.
  bool wants_look() const;
  /// The sphere whose cars and props matter to it.
  struct View {
    Position centre;
    float radius = 0;
  };
  View view(const CarMotion& self) const;
  /// `others` are the cars in view(), without its own, as of the same moment as `self`. Cars
  /// outside the view do no harm. With no `props`, it knows only the level's fixed ones on its
  /// route.
  void look(const CarMotion& self, std::span<const CarMotion> others,
            std::span<const SeenProp> props = {});

  /// Drives at `target` whatever its style, until that is cleared.
  void chase(std::optional<Position> target);

  /// Whether it is on its roof, lost, or has failed to free itself, and asks to be reset.
  bool wants_reset() const;

 private:
  std::unique_ptr<autopilot::Controller> controller_;
};

}  // namespace pileup
