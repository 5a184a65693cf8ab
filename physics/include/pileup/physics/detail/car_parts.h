// Where a car's parts are, and what they are as props. Not part of the kit.
#pragma once

#include "pileup/physics/damage.h"
#include "pileup/physics/joint.h"
#include "pileup/physics/props.h"

namespace pileup {

constexpr bool is_wheel(CarPart part) { return part <= CarPart::kRearRightWheel; }

/// Where a place in the cage is, given the cage's corners. crush_map.h says what the cage is.
constexpr Vec3 skinned(const CarPoints& points, Vec3 place) {
  const auto layer = [&](int first) {
    return lerp(lerp(points[first + 3], points[first + 2], place.x),
                lerp(points[first + 1], points[first], place.x), place.z);
  };
  return lerp(layer(0), layer(4), place.y);
}

/// Width, height and length through its middle.
Vec3 cage_size(const CarSpec& spec);

/// A part on a sound car.
struct PartBox {
  Vec3 middle;  ///< In the cage.
  Vec3 size;    ///< In metres. A spec with no wheels to speak of is given some.
};
PartBox part_box(const CarSpec& spec, CarPart part);

/// Its frame has the car's axes, and is at the middle of its box.
PropDef part_def(const CarSpec& spec, CarPart part);

struct PartProps {
  /// Has a prop that was made from part_def() meet cars as a world's own loose parts do.
  static void mark(Props& props, PropId prop);
};

/// The middle of a part that is still on, in the car's own frame about its centre of mass.
Vec3 part_offset(const CarSpec& spec, const CarPoints& dents, CarPart part);

/// What a part that is no wheel hangs by. It starts at the angle 0.
struct PartHinge {
  PartHinge(const CarSpec& spec, const CarPoints& dents, CarPart part);

  Pose pose_at(const Pose& car, float angle) const;
  /// The nearest angle to how the two are turned.
  float angle_between(Quat car, Quat part) const;

  Pose on_car, on_part;  ///< As JointEnd::frame.
  JointLimits limits;
  std::optional<JointSpring> spring;
};

}  // namespace pileup
