#include "draw/ropes.h"

#include <algorithm>
#include <cmath>

namespace pileup::viewer {
namespace {

constexpr float kRopeRadius = 0.035F, kBarRadius = 0.05F, kRopeRange = 200;
constexpr Colour kRopeColour{214, 168, 84}, kBarColour{120, 126, 134};
constexpr int kRopePieces = 12;
/// Each piece of a slack rope costs a ray. Past this many tubes in a frame, ropes are straight.
constexpr std::size_t kMostSaggingTubes = 2048;

ShapeInstance tube_between(Vec3 from, Vec3 to, float radius, Colour colour) {
  const Vec3 along = normalised(to - from, {0, 1, 0});
  const Vec3 axis = normalised(cross({0, 1, 0}, along), {1, 0, 0});
  return {.centre = (from + to) / 2,
          .rotation = rotation_about(axis, std::acos(std::clamp(along.y, -1.0F, 1.0F))),
          .scale = {radius, length(to - from) + radius, radius},
          .colour = colour};
}

/// Of a parabola as long as the rope. With its ends together, it hangs by half its length.
float sag_of(const SceneJoint& rope) {
  const JointDef& def = *rope.def;
  const float full = def.length.value_or(length(def.anchor_b.value_or(def.anchor) - def.anchor));
  const float span = length(rope.anchor_b - rope.anchor_a), slack = std::max(full - span, 0.0F);
  return std::sqrt(slack * (3 * span / 8 + slack / 4));
}

}  // namespace

void add_ropes(const Scene& scene, Position eye, std::vector<ShapeInstance>& tubes) {
  for (const SceneJoint& joint : scene.joints) {
    if (joint.broken || !joint_types()[static_cast<std::size_t>(joint.def->type)].two_anchors)
      continue;
    Vec3 from = joint.anchor_a - eye;
    if (length(from) > kRopeRange + length(joint.anchor_b - joint.anchor_a)) continue;
    if (joint.def->type != JointType::kRope) {
      tubes.push_back(tube_between(from, joint.anchor_b - eye, kBarRadius, kBarColour));
      continue;
    }
    const float sag = sag_of(joint);
    const int pieces = sag > kRopeRadius && tubes.size() < kMostSaggingTubes ? kRopePieces : 1;
    for (int piece = 1; piece <= pieces; ++piece) {
      const float share = static_cast<float>(piece) / static_cast<float>(pieces);
      const Position taut = lerp(joint.anchor_a, joint.anchor_b, share);
      float drop = 4 * sag * share * (1 - share);
      if (const auto floor = drop > 0 ? scene.ground->cast_ray(taut, {0, -1, 0}, drop + kRopeRadius)
                                      : std::nullopt)
        drop = floor->distance - kRopeRadius;
      const Vec3 to = taut - eye - Vec3{0, drop, 0};
      tubes.push_back(tube_between(from, to, kRopeRadius, kRopeColour));
      from = to;
    }
  }
}

}  // namespace pileup::viewer
