#include "pileup/physics/detail/car_parts.h"

#include "car/shape.h"

namespace pileup {
namespace {

constexpr std::array<std::string_view, kCarParts> kPartNames{
    "wheel-front-left", "wheel-front-right", "wheel-rear-left", "wheel-rear-right",
    "bumper-front",     "bumper-rear",       "bonnet",          "boot",
    "door-left",        "door-right"};

/// Of the car's mass.
constexpr float kPanelMass = 0.015F, kWheelMass = 0.02F;

struct PanelLayout {
  Vec3 middle, size;  ///< In the cage.
  Vec3 hinge;         ///< From the middle, in halves of the size.
  Vec3 axis;          ///< It opens about this.
  float ajar,
      widest;  ///< In radians from shut. One that is ajar has buckled, and springs back there.
};

const PanelLayout& panel_layout(CarPart part) {
  static constexpr std::array<PanelLayout, kCarParts - 4> kPanels{{
      {{0.5F, 0.06F, 0.975F}, {0.9F, 0.11F, 0.04F}, {-1, 0, 0}, {0, -0.4F, -1}, 0, 0.7F},
      {{0.5F, 0.06F, 0.025F}, {0.9F, 0.11F, 0.04F}, {1, 0, 0}, {0, -0.4F, 1}, 0, 0.7F},
      {{0.5F, 0.5F, 0.86F}, {0.74F, 0.04F, 0.21F}, {0, 0, -1}, {-1, 0, 0}, 0.6F, 1.1F},
      {{0.5F, 0.32F, 0.012F}, {0.72F, 0.3F, 0.015F}, {0, -1, 0}, {-1, 0, 0}, 0, 1.5F},
      {{0.975F, 0.25F, 0.5F}, {0.04F, 0.46F, 0.27F}, {0, 0, 1}, {0, -1, 0}, 0, 1.2F},
      {{0.025F, 0.25F, 0.5F}, {0.04F, 0.46F, 0.27F}, {0, 0, 1}, {0, 1, 0}, 0, 1.2F},
  }};
  return kPanels[static_cast<std::size_t>(part) - 4];
}

PartBox wheel_box(const CarSpec& spec, int wheel) {
  const Vec3 size = cage_size(spec);
  const float least = std::min(size.y * 0.2F, size.z * 0.07F);
  const float radius = std::clamp(spec.wheel_radius, least, size.z * 0.15F);
  const float width = std::min(radius * 0.82F, size.x * 0.25F);
  const float overhang = std::max(size.z * 0.185F, radius * 1.4F);
  const Vec3 side = car::corner_side(wheel);
  return {{0.5F + side.x * (0.508F - width / 2 / size.x), (radius - spec.wheel_radius) / size.y,
           0.5F + side.z * (0.5F - overhang / size.z)},
          {width, 2 * radius, 2 * radius}};
}

Shape wheel_shape(Vec3 size) {
  constexpr int kSides = 10;
  Shape shape{.type = ShapeType::kHull};
  for (int i = 0; i < kSides; ++i) {
    const Vec3 out = heading_direction(2 * kPi * static_cast<float>(i) / kSides) * (size.y / 2);
    for (const float x : {-size.x / 2, size.x / 2}) shape.hull.push_back({x, out.x, out.z});
  }
  return shape;
}

}  // namespace

std::string_view part_name(CarPart part) { return kPartNames.at(static_cast<std::size_t>(part)); }

Vec3 cage_size(const CarSpec& spec) {
  if (!spec.points) return spec.size;
  const auto span = [&](Vec3 axis) {
    const Vec3 middle{0.5F, 0.5F, 0.5F};
    return length(skinned(*spec.points, middle + axis / 2) -
                  skinned(*spec.points, middle - axis / 2));
  };
  return {span({1, 0, 0}), span({0, 1, 0}), span({0, 0, 1})};
}

PartBox part_box(const CarSpec& spec, CarPart part) {
  if (is_wheel(part)) return wheel_box(spec, static_cast<int>(part));
  return {panel_layout(part).middle, car::scaled(panel_layout(part).size, cage_size(spec))};
}

PropDef part_def(const CarSpec& spec, CarPart part) {
  const Vec3 size = part_box(spec, part).size;
  if (!is_wheel(part))
    return {.shapes = {{.size = size}}, .mass = spec.mass * kPanelMass, .damping = 0.3F};
  return {.shapes = {wheel_shape(size)},
          .mass = spec.mass * kWheelMass,
          .friction = 0.9F,
          .restitution = 0.4F,
          .damping = 0.1F};
}

Vec3 part_offset(const CarSpec& spec, const CarPoints& dents, CarPart part) {
  const Vec3 middle = part_box(spec, part).middle;
  Vec3 dent = skinned(dents, middle);
  // The ends fold, and leave the cabin where it was.
  if (part >= CarPart::kLeftDoor) dent.z = 0;
  return skinned(rest_points(spec), middle) + dent - car::mass_mean(dents, spec.bottom_mass);
}

PartHinge::PartHinge(const CarSpec& spec, const CarPoints& dents, CarPart part) {
  const PanelLayout& layout = panel_layout(part);
  limits = {-layout.ajar, layout.widest - layout.ajar};
  if (layout.ajar > 0) spring = JointSpring{1.3F, 0.15F};
  const Vec3 arm = car::scaled(layout.hinge, part_box(spec, part).size / 2);
  on_part = {Position{} + arm, rotation_facing(layout.axis, layout.hinge)};
  on_car = {Position{} + (part_offset(spec, dents, part) + arm),
            on_part.rotation * rotation_about({0, 0, 1}, layout.ajar)};
}

Pose PartHinge::pose_at(const Pose& car, float angle) const {
  const Quat rotation = normalised(car.rotation * on_car.rotation *
                                   rotation_about({0, 0, 1}, angle) * inverse(on_part.rotation));
  return {car.position + (rotate(car.rotation, on_car.position - Position{}) -
                          rotate(rotation, on_part.position - Position{})),
          rotation};
}

float PartHinge::angle_between(Quat car, Quat part) const {
  const Quat turn = inverse(car * on_car.rotation) * part * on_part.rotation;
  const double angle = 2 * exact::atan2(turn.w < 0 ? -turn.z : turn.z, std::abs(turn.w));
  return std::clamp(static_cast<float>(angle), limits.lower, limits.upper);
}

}  // namespace pileup
