// What helps a driver in a race. Needs no ImGui.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pileup/sdk/scene.h"

namespace pileup::viewer::ui {

/// Times a player at each checkpoint, against their best lap.
class SplitTimer {
 public:
  void update(const Scene& scene, PlayerId player);
  /// Seconds behind the best lap at the last checkpoint; empty until there is one to compare.
  std::optional<double> split() const { return split_; }

 private:
  void note_lap(const Standing& row);

  struct GateApproach {
    std::int32_t checkpoint = -1;
    double tick = 0;
    float past = 0;  ///< Metres beyond the gate; negative before it.
  };

  PlayerId player_ = 0;
  std::uint32_t round_ = 0, laps_ = 0;
  double best_lap_s_ = 0;
  GateApproach approach_;
  std::map<std::int32_t, double> lap_, best_;  ///< Seconds into the lap, by checkpoint.
  std::optional<double> split_;
};

/// Whether the car both faces and moves against the course.
bool goes_wrong_way(const Scene& scene, const SceneCar& car);

/// A rival that is beside or just behind a car.
struct CarAlongside {
  Vec3 offset;            ///< In the car's frame: +X is left and +Z forward.
  bool overlaps = false;  ///< Moving over would hit it.
};
std::vector<CarAlongside> cars_alongside(const Scene& scene, const SceneCar& car);

/// At most `count` rows: the leader's, and those around the player's.
std::vector<const Standing*> order_rows(const Scene& scene, PlayerId player, std::size_t count);
/// How far `row` is behind `from`: on the road in a race, such as "+1.2", and else by best lap.
/// Empty if that is not known.
std::string gap_text(const Scene& scene, const Standing& row, const Standing& from);

}  // namespace pileup::viewer::ui
