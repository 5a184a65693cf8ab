#pragma once

#include <array>
#include <optional>
#include <span>

#include "autopilot/handling.h"
#include "pileup/physics/autopilot.h"

namespace pileup::autopilot {

/// Drives over open ground, along short paths that it has probed with rays.
class Roamer {
 public:
  /// With no ground, every path is taken to be clear.
  Roamer(const Ground* ground, const Handling& handling, std::uint32_t seed);

  void forget_path() { path_.count = 0, planned_s_ = 1e3F; }
  /// Makes for `target` as hard as it can, or wanders if there is none.
  void chase(std::optional<Position> target) { target_ = target; }
  bool chasing() const { return target_.has_value(); }

  Setpoint drive(const CarMotion& self, float speed, float elapsed_s, float lag_s);
  Autopilot::View view(const CarMotion& self) const;
  void look(const CarMotion& self, std::span<const CarMotion> others);

  /// Whether the car can back up a little further on that lock without going over an edge.
  bool room_behind(const CarMotion& self, float steer) const;

 private:
  static constexpr int kMaxSteps = 10;

  /// A turn toward some direction, and then straight on, as far as it is safe.
  struct Path {
    Position origin;
    std::array<Vec3, kMaxSteps + 1> points{};  ///< Level with `origin`, and from it.
    int count = 0;
    int turning = 0;  ///< How many of its first steps turn at `radius`.
    float step = 0;
    float radius = 0;
    bool reaches = false;  ///< It ends at the target, so there is nothing to brake for.

    float length() const { return count > 0 ? step * static_cast<float>(count - 1) : 0; }
  };

  void plan(const CarMotion& self, std::span<const CarMotion> others);
  Vec3 wander_direction(const CarMotion& self, std::span<const CarMotion> others);
  /// The path toward `goal`, as far as other cars leave it clear.
  Path roll_out(const CarMotion& self, Position origin, Vec3 goal,
                std::span<const CarMotion> others) const;
  /// Cuts the path short at the first wall or edge.
  void clip_to_ground(Path& path) const;
  Position ground_under(const CarMotion& self) const;
  /// Where a car gets to from the ground at `from`, if it can make that level move.
  std::optional<Position> step_to(Position from, Vec3 move) const;
  std::optional<Position> floor_at(Position from, Vec3 offset) const;
  bool walled_off(Position from, Vec3 way) const;
  bool meets_car(Position where, float in_s, std::span<const CarMotion> others) const;

  const Ground* ground_;
  Handling handling_;
  SplitMix random_;
  float cruise_;
  std::optional<Position> target_;
  Path path_;
  int passed_ = 0;  ///< The last of the path's points that is behind the car.
  float planned_s_ = 1e3F;
};

}  // namespace pileup::autopilot
