#include "autopilot/path_search.h"

#include <algorithm>

#include "simd.h"

namespace pileup::autopilot {
namespace {

class ArcSearch {
 public:
  ArcSearch(const GroundProbe& probe, const Handling& handling, const SearchStart& start,
            const GroundLimits& limits, const Hazards& hazards, int budget)
      : probe_(probe),
        handling_(handling),
        start_(start),
        limits_(limits),
        hazards_(hazards),
        budget_(std::min(budget, kMostProbes)) {
    path_ = {.origin = start.place.position, .step = std::clamp(0.3F * start.speed, 2.4F, 4.0F)};
    path_.add(start.place);
    best_ = path_;
  }

  RoamingPath run() {
    best_.whole = extend(start_.place, start_.direction, 0);
    return best_;
  }

 private:
  static constexpr int kMostProbes = 160;

  /// The ends of four arcs that failed, seen from above.
  struct FailedArcs {
    simd::Float4 x, z, way_x, way_z;
  };

  /// The angle of the tightest arc at this depth, by when the car will have slowed.
  float tightest_turn(int depth) const {
    const float grip = kRoamingShare * start_.place.grip;
    const float speed_squared = square(start_.speed) - 1.6F * grip * handling_.braking *
                                                           path_.step * static_cast<float>(depth);
    const float curvature = std::min(handling_.steering / 1.2F, 1.3F * grip * handling_.cornering /
                                                                    std::max(speed_squared, 1.0F));
    return std::min(curvature * path_.step, 0.7F);
  }

  /// Most arcs end where another has been, and would fail as it did.
  bool was_visited(Vec3 offset, Vec3 direction) const {
    simd::Mask4 same{};
    for (const FailedArcs& arcs : std::span(visits_).first((visited_ + 3) / 4)) {
      const simd::Float4 x = arcs.x - offset.x, z = arcs.z - offset.z;
      same |= (x * x + z * z < square(0.55F * path_.step)) &
              (arcs.way_x * direction.x + arcs.way_z * direction.z > 0.97F);
    }
    return simd::bits(same) != 0;
  }

  void note_visit(Vec3 offset, Vec3 direction) {
    FailedArcs& arcs = visits_[visited_ / 4];
    const std::size_t lane = visited_++ % 4;
    if (lane == 0) arcs = FailedArcs{};
    arcs.x[lane] = offset.x, arcs.z[lane] = offset.z;
    arcs.way_x[lane] = direction.x, arcs.way_z[lane] = direction.z;
  }

  /// `bend` is the last step's share of full lock, which is tried again before a change of side.
  bool extend(const ProbedPlace& from, Vec3 direction, float bend) {
    if (path_.worth() > best_.worth()) best_ = path_;
    if (path_.viable > kWholePathSteps) return true;
    // The lattice is coarse, so a step off it may still come back.
    if (path_.count > kMaxPathSteps || (path_.viable > 0 && path_.count > path_.viable + 1))
      return false;
    const int depth = path_.count - 1;
    const float turn = tightest_turn(depth), side = bend != 0 ? bend : start_.side;
    for (const float share : {0.0F, side, -side}) {
      const Vec3 chord = normalised(direction + right_of(direction) * (share * turn / 2));
      const Vec3 leaving = normalised(chord + right_of(chord) * (share * turn / 2));
      const Vec3 move = chord * path_.step, offset = path_.points[depth] + move;
      const float in_s =
          static_cast<float>(path_.count) * path_.step / std::max(start_.speed, 4.0F);
      if (probes_ >= budget_) return false;
      if ((depth > 2 && was_visited(offset, leaving)) ||
          hazards_.blocks(path_.origin + offset, in_s))
        continue;
      ++probes_;
      const std::optional<ProbedPlace> next = probe_.step(from, move, limits_);
      if (next) {
        const int viable = path_.viable;
        path_.add(*next, probe_.leads_on(next->position, leaving));
        if (extend(*next, leaving, share)) return true;
        --path_.count;
        path_.viable = viable;
      }
      note_visit(offset, leaving);
    }
    return false;
  }

  const GroundProbe& probe_;
  const Handling& handling_;
  const SearchStart& start_;
  const GroundLimits& limits_;
  const Hazards& hazards_;
  int budget_, probes_ = 0;
  std::size_t visited_ = 0;
  std::array<FailedArcs, kMostProbes / 4> visits_;
  RoamingPath path_, best_;
};

}  // namespace

PropFootprint::PropFootprint(const SeenProp& prop, float clearance) : centre(prop.centre) {
  const auto level_length = [](Vec3 edge) { return length_squared(flat(edge)); };
  axis = level_direction(std::ranges::max(prop.half_edges, {}, level_length));
  half_length = reach_along(prop, axis) + clearance;
  half_width = reach_along(prop, right_of(axis)) + clearance;
}

bool PropFootprint::contains(Position where) const {
  const Vec3 offset = where - centre;
  return std::abs(dot(offset, axis)) < half_length &&
         std::abs(dot(offset, right_of(axis))) < half_width;
}

bool Hazards::blocks(Position where, float in_s) const {
  if (std::ranges::any_of(props, [&](const PropFootprint& prop) { return prop.contains(where); }))
    return true;
  constexpr float kForeseeableS = 3.5F;
  return (in_s < kForeseeableS || target) && std::ranges::any_of(cars, [&](const CarMotion& other) {
           if (target && (length_squared(other.velocity) > 1 ||
                          length_squared(other.position - *target) < square(clearance))) {
             return false;
           }
           return length_squared(flat(other.position - where +
                                      other.velocity * std::min(in_s, 2.0F))) < square(clearance);
         });
}

RoamingPath search_path(const GroundProbe& probe, const Handling& handling,
                        const SearchStart& start, const GroundLimits& limits,
                        const Hazards& hazards, int budget) {
  return ArcSearch(probe, handling, start, limits, hazards, budget).run();
}

}  // namespace pileup::autopilot
