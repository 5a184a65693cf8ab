#pragma once

#include <array>
#include <optional>
#include <span>

#include "autopilot/handling.h"
#include "pileup/physics/autopilot.h"

namespace pileup::pilot {

/// Drives over open ground, along short paths that it has felt out with rays.
class Roamer {
 public:
  /// With no ground, every path is taken to be clear.
  Roamer(const Ground* ground, const Handling& handling, std::uint32_t seed);

  void forget_path() { path_.count = 0, planned_s_ = 1e3F; }
  /// Makes for `target` as hard as it can, or wanders if there is none.
  void chase(std::optional<Position> target) { target_ = target; }
  bool chasing() const { return target_.has_value(); }

  Intent drive(const CarMotion& self, float speed, float elapsed_s, float lag_s);
  Autopilot::View view(const CarMotion& self) const;
  void look(const CarMotion& self, std::span<const CarMotion> others);

  /// Whether the car can back up a little further without meeting a wall or an edge.
  bool room_behind(const CarMotion& self) const;

 private:
  static constexpr int kMaxSteps = 10;

  /// A turn toward some direction, and then straight on, as far as it is safe.
  struct Path {
    Position origin;
    std::array<Vec3, kMaxSteps + 1> points{};  ///< On the ground, from `origin`.
    int count = 0;
    int turning = 0;  ///< How many of its first steps turn at `radius`.
    float step = 0;
    float radius = 0;
    bool reaches = false;  ///< It ends at the target, so there is nothing to brake for.

    float length() const { return count > 0 ? step * static_cast<float>(count - 1) : 0; }
  };

  void plan(const CarMotion& self, std::span<const CarMotion> others);
  Path feel(const CarMotion& self, Vec3 goal, std::span<const CarMotion> others) const;
  /// The ground at `to`, if a car can get there from the ground at `from`.
  std::optional<Position> step_to(Position from, Position to) const;
  std::optional<Position> floor_at(Position near, float tolerance) const;
  bool meets_car(Position where, float in_s, std::span<const CarMotion> others) const;

  const Ground* ground_;
  Handling handling_;
  Dice dice_;
  float cruise_;
  std::optional<Position> target_;
  Path path_;
  int passed_ = 0;  ///< The last of the path's points that is behind the car.
  float planned_s_ = 1e3F;
};

}  // namespace pileup::pilot
