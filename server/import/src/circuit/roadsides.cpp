// Shares out the land beside a road where it turns tightly, runs beside itself or crosses itself.
#include <algorithm>

#include "circuit/road.h"
#include "plan_index.h"

namespace pileup::import {
namespace {

/// Bounds the time that a file of many laps over one road can take.
constexpr std::size_t kMaxStationPairs = 150'000'000;

class Roadsides {
 public:
  Roadsides(Road& road, double verge, const std::string& file)
      : road_(road), stations_(road.stations), verge_(verge), file_(file), index_(reach()) {
    for (std::size_t i = 0; i < stations_.size(); ++i) index_.add(stations_[i].centre, i);
  }

  /// Returns where the road crosses itself with no room for a bridge, and the step in height there.
  std::vector<std::pair<Vector, double>> level_crossings() {
    std::vector<std::pair<Vector, double>> crossings;
    for (std::size_t i = 0; i < stations_.size(); ++i) {
      std::size_t other = i;
      near(stations_[i].centre, [&](std::size_t j) {
        const Vector offset = stations_[j].centre - stations_[i].centre;
        if (j > i && dot(from_above(offset), offset) < road_.step * road_.step &&
            std::abs(offset.y) < kHeadroom && apart(i, j) > 2 * road_.width &&
            crossing_sine(i, j) > 0.15) {
          other = j;
        }
      });
      if (other == i) continue;
      const double height = (stations_[i].centre.y + stations_[other].centre.y) / 2;
      const double span = (road_.width + verge_) / crossing_sine(i, other);
      const double step = std::abs(stations_[i].centre.y - stations_[other].centre.y);
      level_around(i, span, height);
      level_around(other, span, height);
      crossings.emplace_back(stations_[i].centre, step);
      i += static_cast<std::size_t>(road_.width / road_.step);
    }
    return crossings;
  }

  void fit_edges() {
    for (Station& station : stations_) {
      for (std::size_t side = 0; side < 2; ++side) {
        const double inward = kSideSign[side] * station.curvature;
        RoadSide& own = station.sides[side];
        own.edge = inward > 0 ? std::min(own.width, 0.95 / inward) : own.width;
      }
    }
    for (const Station& station : stations_)
      edges_.push_back(
          {station.at(0, station.sides[0].edge), station.at(1, station.sides[1].edge)});
  }

  void fit_verges() {
    for (std::size_t i = 0; i < stations_.size(); ++i) {
      for (std::size_t side = 0; side < 2; ++side) {
        RoadSide& own = stations_[i].sides[side];
        const bool overlapped = is_on_road(edges_[i][side], i);
        own.verge = own.edge + (overlapped ? 0 : room_beside(i, side));
        own.walled = !overlapped && !is_on_road(stations_[i].at(side, own.verge), i);
      }
    }
  }

  void fit_kerbs() {
    const double tightest_without = 1 / (14 * road_.width), kerb_width = road_.width / 10;
    std::vector<double> turning;
    for (const Station& station : stations_) turning.push_back(std::abs(station.curvature));
    smooth(turning, 10, road_.closed);
    for (std::size_t i = 0; i < stations_.size(); ++i) {
      for (RoadSide& side : stations_[i].sides)
        side.kerb = std::min(side.verge, side.edge + (turning[i] > tightest_without) * kerb_width);
    }
  }

 private:
  double reach() const {
    double widest = 0;
    for (const Station& station : road_.stations)
      widest = std::max({widest, station.sides[0].width, station.sides[1].width});
    return widest + verge_ + road_.step;
  }

  template <class Visit>
  void near(Vector place, Visit visit) {
    index_.near(place, [&](std::size_t j) {
      ++pairs_;
      visit(j);
    });
    if (pairs_ > kMaxStationPairs)
      refuse("{}: the road runs over itself too often; keep the rows of one lap", file_);
  }

  /// Along the road, in metres.
  double apart(std::size_t i, std::size_t j) const {
    const std::size_t steps = std::max(i, j) - std::min(i, j);
    return road_.step *
           static_cast<double>(road_.closed ? std::min(steps, stations_.size() - steps) : steps);
  }

  double crossing_sine(std::size_t i, std::size_t j) const {
    return std::abs(dot(stations_[i].forward, left_of(stations_[j].forward)));
  }

  void level_around(std::size_t middle, double span, double height) {
    const double ramp = 5 * road_.width;
    const std::size_t count = stations_.size();
    const auto steps = std::min(count / 2, static_cast<std::size_t>((span + ramp) / road_.step));
    for (std::size_t k = middle + count - steps; k < middle + count + steps; ++k) {
      const double t = std::clamp((apart(middle, k % count) - span) / ramp, 0.0, 1.0);
      const double kept = t * t * (3 - 2 * t);
      Station& station = stations_[k % count];
      station.centre.y = height + (station.centre.y - height) * kept;
      station.cross_slope *= kept;
    }
  }

  /// Whether `place` is on the road anywhere but at station `own`.
  bool is_on_road(Vector place, std::size_t own) {
    const double margin = road_.width / 100;
    bool found = false;
    near(place, [&](std::size_t j) {
      const Station& station = stations_[j];
      const Vector offset = place - station.centre;
      const double along = std::abs(dot(offset, station.forward));
      if (along > 2 * road_.step || apart(own, j) < 2.5 * road_.step) return;
      const double left = dot(offset, left_of(station.forward));
      // Stations fan out on the outside of a turn.
      found |= along < 0.55 * road_.step * std::max(1.0, 1 - left * station.curvature) &&
               left < station.sides[0].width - margin && -left < station.sides[1].width - margin &&
               std::abs(offset.y - left * station.cross_slope) < kHeadroom;
    });
    return found;
  }

  /// The radius of the largest circle that touches the edge here and holds no other edge. Verges
  /// that wide meet halfway and never overlap.
  double room_beside(std::size_t i, std::size_t side) {
    const Vector edge = edges_[i][side], out = left_of(stations_[i].forward) * kSideSign[side];
    double room = verge_;
    near(edge + out * verge_, [&](std::size_t j) {
      if (apart(i, j) < 1.5 * road_.step) return;
      for (const Vector other : edges_[j]) {
        const Vector offset = from_above(other - edge);
        const double toward = dot(offset, out), squared = dot(offset, offset);
        if (0.49 * squared < room * toward && std::abs(other.y - edge.y) < kHeadroom)
          room = 0.49 * squared / toward;
      }
    });
    return room;
  }

  Road& road_;
  std::vector<Station>& stations_;
  double verge_;
  const std::string& file_;
  PlanIndex index_;
  std::vector<std::array<Vector, 2>> edges_;
  std::size_t pairs_ = 0;
};

}  // namespace

void fit_roadsides(Road& road, double verge, const std::string& file, Draft& draft) {
  Roadsides roadsides(road, verge, file);
  // A road with hills that comes back to its own height was meant to meet itself.
  const auto [low, high] =
      std::ranges::minmax(road.stations, {}, [](const Station& s) { return s.centre.y; });
  const bool has_heights = high.centre.y - low.centre.y > kHeadroom;
  for (const auto& [at, step] : roadsides.level_crossings()) {
    if (has_heights && step < 0.1) continue;
    draft.warn(
        "{}: the road crosses itself at x = {:.0f}, y = {:.0f}, and was made a level "
        "crossing; for a bridge, give heights (z) more than {:g} m apart there",
        file, at.x, -at.z, kHeadroom);
  }
  roadsides.fit_edges();
  roadsides.fit_verges();
  roadsides.fit_kerbs();
}

}  // namespace pileup::import
