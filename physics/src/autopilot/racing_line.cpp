// Each point is moved across the road until its curvature is the mean of its neighbours', which
// gives the clothoids that drivers take. Far-apart points go first, or it would take for ever.
#include "autopilot/racing_line.h"

#include <algorithm>

#include "autopilot/handling.h"
#include "autopilot/obstacles.h"

namespace pileup::autopilot {
namespace {

/// From the line to the road's edge: half of the default car, and room for error.
constexpr float kLineMargin = 1.35F;

/// How far to one side of a point the ground is as good as under it, up to `wanted`.
float sound_ground(const ReferencePoint& point, float side, float wanted, const Ground& ground) {
  const auto under = [&](float aside) {
    const float reach = 1 + 0.6F * aside;  // The road may be banked.
    return ground.cast_ray(
        point.position + right_of(point.forward) * (side * aside) + Vec3{0, reach, 0}, {0, -1, 0},
        2 * reach);
  };
  const auto middle = under(0);
  for (; middle && wanted > 0.5F; wanted *= 0.7F) {
    const auto wheel = under(wanted + kLineMargin - 0.2F);
    if (wheel && dot(wheel->normal, middle->normal) > 0.95F &&
        std::abs(dot(wheel->position - middle->position, middle->normal)) < 0.3F + 0.05F * wanted)
      break;
  }
  return wanted;
}

/// The offsets that the line may take at each point.
std::vector<Corridor> line_limits(const ReferenceLine& line, const Ground* ground) {
  std::vector<Corridor> limits;
  for (int i = 0; i < line.size(); ++i) {
    const float bend =
        curvature_through(line[i - 2].position, line[i].position, line[i + 2].position);
    // In a tight bend a car sweeps more than its width.
    const float margin = kLineMargin + std::min(7 * std::abs(bend), 0.5F);
    const float room = std::max(line[i].half_width - margin, 0.0F);
    Corridor limit{-room, room};
    if (ground && i % 2 == 0)
      limit = {-sound_ground(line[i], -1, room, *ground), sound_ground(line[i], 1, room, *ground)};
    // Past the centre of a bend, the points would be out of order.

    if (bend * limit.right > 0.6F) limit.right = 0.6F / bend;
    if (bend * limit.left > 0.6F) limit.left = 0.6F / bend;
    limits.push_back(limit);
  }
  // The narrowest nearby, since a ragged edge would put kinks in the line.
  std::vector<Corridor> steady = limits;
  for (int i = 0; i < line.size(); ++i) {
    for (int j = i - 2; j <= i + 2; ++j) {
      steady[i].left = std::max(steady[i].left, limits[line.wrap(j)].left);
      steady[i].right = std::min(steady[i].right, limits[line.wrap(j)].right);
    }
  }
  return steady;
}

class LineRelaxer {
 public:
  LineRelaxer(const ReferenceLine& line, std::vector<Corridor> limits)
      : line_(line), limits_(std::move(limits)), offsets_(limits_.size()) {
    for (int i = 0; i < line.size(); ++i) places_.push_back(line[i].position);
  }

  /// Relaxes about every `stride`th point, and lays those between on the arcs that join them.
  void relax(int stride, int passes, bool limited) {
    const int span = line_.closed() ? line_.size() : line_.size() - 1;
    const int count = span / stride;
    if (count < 8) return;
    std::vector<int> nodes;
    for (int k = -2; k <= count + 2; ++k) {
      const int lap = line_.closed() ? (k + count) % count : std::clamp(k, 0, count);
      nodes.push_back(line_.wrap(static_cast<int>(std::int64_t{lap} * span / count)));
    }
    const auto bend_at = [&](int k) {
      return curvature_through(places_[nodes[k - 1]], places_[nodes[k]], places_[nodes[k + 1]]);
    };
    // Arcs between far-apart points bulge past them.
    const float spare = square(static_cast<float>(stride) * line_.spacing()) / 800;
    for (int pass = 0; pass < passes; ++pass) {
      for (int k = line_.closed() ? 2 : 3; k < count + 2; ++k) {
        bend(nodes[k - 1], nodes[k], nodes[k + 1], (bend_at(k - 1) + bend_at(k + 1)) / 2,
             limited ? spare : -0.1F);
      }
    }
    for (int k = 2; k < count + 2; ++k) {
      const int from = nodes[k], to = nodes[k + 1], gaps = (to - from + span - 1) % span + 1;
      const float first = bend_at(k), last = bend_at(k + 1);
      for (int i = 1; i < gaps; ++i) {
        const float share = static_cast<float>(i) / static_cast<float>(gaps);
        bend(from, from + i, to, first + (last - first) * share, 0);
      }
    }
  }

  std::vector<float> take() { return std::move(offsets_); }

 private:
  /// Moves point `i` toward the arc of that curvature, but keeps it `spare` inside its limits.
  void bend(int before, int i, int after, float curvature, float spare) {
    const Vec3 behind = flat(places_[i] - places_[before]),
               ahead = flat(places_[after] - places_[i]);
    const Vec3 normal = right_of(level_direction(behind + ahead)),
               right = right_of(line_[i].forward);
    const float wanted = -curvature * std::sqrt(length_squared(behind) * length_squared(ahead)) / 2;
    const float move = (wanted - dot(behind, normal)) / std::max(dot(right, normal), 0.3F);
    offsets_[i] = std::clamp(offsets_[i] + move, std::min(limits_[i].left + spare, 0.0F),
                             std::max(limits_[i].right - spare, 0.0F));
    places_[i] = line_[i].position + right * offsets_[i];
  }

  const ReferenceLine& line_;
  std::vector<Corridor> limits_;
  std::vector<float> offsets_;
  std::vector<Position> places_;
};

}  // namespace

float curvature_through(Position a, Position b, Position c) {
  const Vec3 in = flat(b - a), out = flat(c - b);
  const float sides = length_squared(in) * length_squared(out) * length_squared(in + out);
  return sides > 1e-6F ? 2 * dot(right_of(in), out) / std::sqrt(sides) : 0;
}

std::vector<float> racing_offsets(const ReferenceLine& line, const Ground* ground) {
  LineRelaxer relaxer(line, line_limits(line, ground));
  for (const int stride : {32, 16, 8, 4}) relaxer.relax(stride, 100, true);
  relaxer.relax(2, 60, true);
  relaxer.relax(1, 6, false);
  return relaxer.take();
}

}  // namespace pileup::autopilot
