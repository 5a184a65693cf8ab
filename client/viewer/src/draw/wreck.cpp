#include "draw/wreck.h"

#include "pileup/physics/detail/crush_map.h"

namespace pileup::viewer {
namespace {

/// A scratch is this much of a mark, and a place is all marked at this share of its depth.
constexpr float kScratchMark = 0.3F, kWholeMarkDepth = 0.4F;

/// How much of their dents the points show along an axis. They lag behind for a moment.
float folded_share(const CarSpec& spec, const SceneCar& car, float Vec3::*axis) {
  Vec3 low{0.5F, 0.5F, 0.5F}, high = low;
  low.*axis = 0, high.*axis = 1;
  const float wanted = (skinned(car.dents, low) - skinned(car.dents, high)).*axis;
  const Vec3 span =
      rotate(inverse(car.pose.rotation), skinned(car.points, high) - skinned(car.points, low));
  return wanted < 0.02F ? 1 : std::clamp((cage_size(spec).*axis - span.*axis) / wanted, 0.0F, 1.0F);
}

}  // namespace

Crush shown_crush(const CarSpec& spec, const SceneCar& car) {
  const bool dents_alone = car.crush == Crush{} && car.dents != CarPoints{};
  return dents_alone ? crush_for(CrushLimits(spec), car.dents) : car.crush;
}

Wreck wreck_of(const CarSpec& spec, const SceneCar& car) {
  const CrushLimits limits(spec);
  const Crush crush = shown_crush(spec, car);
  const Vec3 size = cage_size(spec);
  Wreck wreck;
  for (const CrushFace& face : kCrushFaces) {
    const float folded = folded_share(spec, car, face.axis);
    for (int index = 0; index < face.count(); ++index) {
      const std::uint8_t depth = crush.depths[face.first + index];
      const float share = depth_share(depth);
      const float dent = -face.outward * (skinned(car.dents, face.place(index)).*face.axis);
      const float own = limits.breaks ? share * face.room * (limits.depth.*face.axis) : 0;
      wreck[face.first + index] = {
          std::max(own, dent) / (size.*face.axis), dent * folded / (size.*face.axis),
          depth == 0 ? 0 : std::min(kScratchMark + share / kWholeMarkDepth, 1.0F)};
    }
  }
  for (int wheel = 0; wheel < 4 && limits.breaks; ++wheel)
    wreck[crush_face(Face::kFloor).first + wheel].bend = wheel_bend(car.crush, wheel);
  return wreck;
}

}  // namespace pileup::viewer
