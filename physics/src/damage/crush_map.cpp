#include "pileup/physics/detail/crush_map.h"

#include <span>

#include "car/shape.h"

namespace pileup {
namespace {

/// A car that breaks can be crushed this many times its dent_depth, up to this share of its size.
constexpr float kCrushPerDentDepth = 1.4F, kDeepestCrush = 0.4F;
/// The dents of one that does not break are this share as deep.
constexpr float kUnbrokenShare = 0.5F;

/// The damage of each face at its deepest all over. The front is the end to hit with.
constexpr std::array<float, 6> kFaceDamage{1.4F, 1.5F, 1.3F, 1.3F, 0.6F, 1};

/// The harm at which a part hangs, and at which it is torn off at once.
struct Fastening {
  float hangs, lost;
};
constexpr Fastening kBumperMount{0.09F, 0.3F}, kLidLatch{0.21F, 0.6F}, kDoorLatch{0.22F, 0.7F};
/// A front or rear crushed this far also springs the doors.
constexpr float kBuckledCabin = 0.78F;
/// A wheel starts to bend at the first harm to its corner, and comes off at the second.
constexpr float kStraightWheel = 0.05F, kLostWheel = 0.5F;

std::span<const std::uint8_t> depths_on(const Crush& crush, Face face) {
  return std::span(crush.depths).subspan(crush_face(face).first, crush_face(face).count());
}

float harm_at(const Crush& crush, Face face, int index) {
  return harm_of(depth_share(depths_on(crush, face)[index]));
}

float worst_harm(const Crush& crush, Face face, int first, int count) {
  return harm_of(depth_share(std::ranges::max(depths_on(crush, face).subspan(first, count))));
}

/// The index, on a face, of the place that is so many columns and rows in from a point's corner.
int place_near(const CrushFace& face, int point, int columns, int rows) {
  const Vec3 side = car::corner_side(point);
  const int column = side.*face.across > 0 ? face.columns - 1 - columns : columns;
  const int row = face.rows > 1 && side.*face.along > 0 ? face.rows - 1 - rows : rows;
  return row * face.columns + column;
}

/// A point yields as far as its own place and those round it do, so a notch leaves it alone.
float yield_share(const Crush& crush, const CrushFace& face, int point) {
  const auto share = [&](int columns, int rows) {
    return depth_share(crush.depths[face.first + place_near(face, point, columns, rows)]);
  };
  const float around = face.rows > 1 ? share(1, 0) + share(0, 1) : share(1, 0) + share(2, 0);
  return std::min(share(0, 0), (share(0, 0) + around) / 3);
}

bool has_point(const CrushFace& face, int point) {
  return car::corner_side(point).*face.axis == face.outward;
}

/// The dent of a point whose face is at its deepest.
float full_dent(const CrushLimits& limits, const CrushFace& face) {
  return limits.depth.*face.axis * face.room * (limits.breaks ? 1 : kUnbrokenShare);
}

std::uint8_t depth_for(float share) {
  return static_cast<std::uint8_t>(share > 0 ? 1 + std::ceil(std::min(share, 1.0F) * 254) : 0);
}

}  // namespace

CrushLimits::CrushLimits(const CarSpec& spec) : breaks(can_break(spec)) {
  const CarPoints rest = rest_points(spec);
  Vec3 narrowest{1e9F, 1e9F, 1e9F};
  for (int i = 0; i < 8; ++i) {
    narrowest = min(narrowest, car::absolute({rest[i].x - rest[i ^ 1].x, rest[i].y - rest[i ^ 4].y,
                                              rest[i].z - rest[i ^ 2].z}));
  }
  depth = narrowest * std::min(spec.dent_depth * kCrushPerDentDepth, kDeepestCrush);
  if (spec.dents) dent = narrowest * (spec.dent_depth / 2);
  // A narrow car would fall over, so its sides cave in between points that stay.
  if (breaks) dent.y = depth.y, dent.z = depth.z;
}

float face_harm(const Crush& crush, Face face) {
  float sum = 0;
  for (const std::uint8_t depth : depths_on(crush, face)) sum += harm_of(depth_share(depth));
  return sum / static_cast<float>(crush_face(face).count());
}

float damage_of(const Crush& crush) {
  float sum = 0;
  for (std::size_t face = 0; face < kCrushFaces.size(); ++face)
    sum += kFaceDamage[face] * face_harm(crush, static_cast<Face>(face));
  return std::min(sum, 1.0F);
}

float engine_harm(const Crush& crush) {
  constexpr float kFirstLoss = 0.15F;
  const float hurt = 0.9F * face_harm(crush, Face::kFront) + 0.45F * damage_of(crush);
  return std::clamp((hurt - kFirstLoss) / (1 - kFirstLoss), 0.0F, 1.0F);
}

float wheel_bend(const Crush& crush, int wheel) {
  const auto near = [&](Face face, int point) {
    return (harm_at(crush, face, place_near(crush_face(face), point, 0, 0)) +
            harm_at(crush, face, place_near(crush_face(face), point, 1, 0))) /
           2;
  };
  const Face end = (wheel & 2) != 0 ? Face::kRear : Face::kFront;
  // A blow that both corners share is taken by the frame, and spares their wheels.
  const float lengthwise =
      near(end, wheel) - 0.7F * std::min(near(end, wheel), near(end, wheel ^ 1));
  const float harm =
      lengthwise + 0.6F * near((wheel & 1) != 0 ? Face::kRight : Face::kLeft, wheel) +
      harm_at(crush, Face::kFloor, place_near(crush_face(Face::kFloor), wheel, 0, 0));
  return std::clamp((harm - kStraightWheel) / (kLostWheel - kStraightWheel), 0.0F, 1.0F);
}

CarPoints bounded_dents(const CrushLimits& limits, const CarPoints& dents) {
  CarPoints bounded;
  for (int i = 0; i < 8; ++i) {
    const Vec3 inward = -car::corner_side(i);
    const float end = limits.breaks && (i & 2) != 0 ? crush_face(Face::kRear).room : 1;
    const Vec3 limit{limits.dent.x, i < 4 ? 0 : limits.dent.y, limits.dent.z * end};
    bounded[i] = car::scaled(min(max(car::scaled(dents[i], inward), {}), limit), inward);
  }
  return bounded;
}

CarPoints dents_of(const CrushLimits& limits, const Crush& crush) {
  CarPoints dents{};
  for (const CrushFace& face : kCrushFaces) {
    for (int i = 0; i < 8; ++i) {
      if (has_point(face, i))
        dents[i].*face.axis = -face.outward * full_dent(limits, face) * yield_share(crush, face, i);
    }
  }
  // Contact takes the roof as flat, so it may twist only a little.
  const float lowest = std::max({dents[4].y, dents[5].y, dents[6].y, dents[7].y}) -
                       limits.depth.y / (2 * kCrushPerDentDepth);
  for (int i = 4; i < 8; ++i) dents[i].y = std::max(dents[i].y, lowest);
  return bounded_dents(limits, dents);
}

Crush crush_for(const CrushLimits& limits, const CarPoints& dents) {
  Crush crush;
  for (const CrushFace& face : kCrushFaces) {
    for (int index = 0; index < face.count() && face.room > 0; ++index) {
      const Vec3 at = face.place(index) * 2 - Vec3{1, 1, 1};
      const Vec3 dent = car::weighted(dents, car::trilinear_weights({{}, {1, 1, 1}, {}}, at));
      crush.depths[face.first + index] =
          depth_for(-face.outward * (dent.*face.axis) / full_dent(limits, face));
    }
  }
  return crush;
}

Crush even_crush(float damage) {
  float whole = 0;
  for (const float each : kFaceDamage) whole += each;
  Crush crush;
  if (damage == 0) return crush;
  crush.depths.fill(static_cast<std::uint8_t>(depth_for(share_for(damage / whole)) - 1));
  for (std::uint8_t& depth : crush.depths) depth += damage_of(crush) < damage ? 1 : 0;
  return crush;
}

void loosen_parts(Crush& crush) {
  const auto strain = [&](CarPart part, float harm, Fastening fastening) {
    if (harm >= fastening.hangs) crush.hanging |= part_bit(part);
    if (harm >= fastening.lost) crush.lost |= part_bit(part);
  };
  const float front = face_harm(crush, Face::kFront), rear = face_harm(crush, Face::kRear);
  // A bumper is held at its ends, so a pole only folds it.
  const auto at_ends = [&](Face face) {
    return std::max(worst_harm(crush, face, 0, 2), worst_harm(crush, face, 5, 2));
  };
  strain(CarPart::kFrontBumper, std::max(at_ends(Face::kFront), front), kBumperMount);
  strain(CarPart::kRearBumper, std::max(at_ends(Face::kRear), rear), kBumperMount);
  strain(CarPart::kBonnet, front, kLidLatch);
  strain(CarPart::kBoot, rear, kLidLatch);
  const float sprung = std::max(front, rear) >= kBuckledCabin ? kDoorLatch.hangs : 0;
  strain(CarPart::kLeftDoor, std::max(worst_harm(crush, Face::kLeft, 3, 3), sprung), kDoorLatch);
  strain(CarPart::kRightDoor, std::max(worst_harm(crush, Face::kRight, 3, 3), sprung), kDoorLatch);
  for (int wheel = 0; wheel < 4; ++wheel) {
    if (wheel_bend(crush, wheel) == 1) crush.lost |= part_bit(static_cast<CarPart>(wheel));
  }
  crush.hanging &= static_cast<PartSet>(~crush.lost);
}

float deepest_crush(const CarSpec& spec, const Crush& crush) {
  const CrushLimits limits(spec);
  float deepest = 0;
  for (const CrushFace& face : kCrushFaces) {
    for (int index = 0; index < face.count() && limits.breaks; ++index)
      deepest = std::max(deepest,
                         depth_share(crush.depths[face.first + index]) * full_dent(limits, face));
  }
  for (const Vec3 dent : dents_of(limits, crush))
    deepest = std::max({deepest, std::abs(dent.x), std::abs(dent.y), std::abs(dent.z)});
  return deepest;
}

}  // namespace pileup
