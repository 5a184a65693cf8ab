#include "draw/debug_views.h"

#include <algorithm>
#include <cmath>

#include "draw/kept_mesh.h"

namespace pileup::viewer {
namespace {

constexpr float kDebugRange = 70;
constexpr std::size_t kMostDebugTriangles = 30'000;
constexpr std::size_t kMostOutlinedTriangles = kMostKeptTriangles / 4;
constexpr float kLimitRadius = 0.55F;

void draw_marker(Vec3 at, float reach, Ink ink, Overlay& overlay) {
  for (const Vec3 axis : {Vec3{reach, 0, 0}, Vec3{0, reach, 0}, Vec3{0, 0, reach}}) {
    overlay.add_xray_line(at - axis, at + axis, ink);
  }
}

void draw_strain(const SceneCar& car, const CarSpec& spec, Vec3 offset, Overlay& overlay) {
  CarPoints rest = rest_points(spec);
  for (int i = 0; i < 8; ++i) rest[i] += car.dents[i];
  for (int a = 0; a < 8; ++a) {
    for (int b = 0; b < a; ++b) {
      if ((spec.lines & line_bit(a, b)) == 0) continue;
      const float rest_length = std::max(length(rest[a] - rest[b]), 1e-3F);
      const float strain = length(car.points[a] - car.points[b]) / rest_length - 1;
      overlay.add_xray_line(offset + car.points[a], offset + car.points[b],
                            paint_ink(strain_colour(strain)));
    }
    draw_marker(offset + car.points[a], 0.09F, paint_ink({255, 255, 255}), overlay);
  }
}

void draw_hull(const SceneCar& car, Vec3 offset, Overlay& overlay) {
  for (int a = 0; a < 8; ++a) {
    for (const int bit : {1, 2, 4}) {
      if (a & bit) continue;
      overlay.add_xray_line(offset + car.points[a], offset + car.points[a | bit],
                            paint_ink({255, 230, 60}));
    }
  }
}

/// `outlined` counts the triangles of the shapes drawn so far in this frame.
void draw_shapes(const SceneProp& prop, Vec3 offset, std::size_t& outlined, Overlay& overlay) {
  const bool fixed = prop.look->def.motion == Motion::kFixed;
  const Ink ink = paint_ink(fixed ? Colour{90, 200, 255} : Colour{255, 120, 240});
  for (const Shape& shape : prop.look->def.shapes) {
    if (outlined > kMostOutlinedTriangles) return;
    const ShapeMesh& mesh = kept_mesh(shape);
    outlined += mesh.triangles.size();
    for (const auto& [a, b] : mesh.lines) {
      overlay.add_xray_line(offset + rotate(prop.pose.rotation, mesh.vertices[a]),
                            offset + rotate(prop.pose.rotation, mesh.vertices[b]), ink);
    }
  }
}

/// The path of `arm`'s tip as it turns about `axis`, with `spokes` + 1 lines back to `centre`.
void draw_sweep(Vec3 centre, Vec3 axis, Vec3 arm, JointLimits range, int spokes, Overlay& overlay) {
  constexpr int kSteps = 24;
  const Ink ink = paint_ink({255, 170, 40});
  Vec3 last;
  for (int i = 0; i <= kSteps; ++i) {
    const float angle = std::lerp(range.lower, range.upper, static_cast<float>(i) / kSteps);
    const Vec3 tip = centre + rotate(rotation_about(axis, angle), arm);
    if (i > 0) overlay.add_xray_line(last, tip, ink);
    if (i % (kSteps / spokes) == 0) overlay.add_xray_line(centre, tip, ink);
    last = tip;
  }
}

/// How far a prop of the level has turned since it was placed. Nothing, for any other body.
Quat turn_since_start(const Scene& scene, BodyId body) {
  const SceneProp* prop = scene.find(body.prop);
  return prop ? prop->pose.rotation * inverse(prop->look->def.pose.rotation) : Quat{};
}

void draw_joint(const Scene& scene, const SceneJoint& joint, Vec3 at, Overlay& overlay) {
  const JointDef& def = *joint.def;
  draw_marker(at, 0.08F, paint_ink(joint.broken ? Colour{255, 50, 50} : Colour{255, 255, 255}),
              overlay);
  if (joint.broken) return;
  overlay.add_xray_line(at, at + (joint.anchor_b - joint.anchor_a), paint_ink({255, 50, 50}));
  const JointTypeInfo& type = joint_types()[static_cast<std::size_t>(def.type)];
  if (!type.limits && !type.swing) return;
  const Vec3 axis = joint.axis;
  overlay.add_xray_line(at - axis * 0.7F, at + axis * 0.7F, paint_ink({60, 255, 230}));

  // Angles are shown by an arm that started out pointing from the anchor at b.
  const SceneProp* moved = scene.find(joint.b.prop);
  const Vec3 first_axis = normalised(def.axis);
  const Vec3 to_b = moved ? moved->look->def.pose.position - def.anchor : Vec3{};
  const Vec3 aside = to_b - first_axis * dot(to_b, first_axis);
  const Vec3 first_arm = length(aside) > 0.01F
                             ? normalised(aside)
                             : rotate(rotation_facing(first_axis, {0, 1, 0}), {0, 1, 0});
  const Vec3 arm = rotate(turn_since_start(scene, joint.a), first_arm) * kLimitRadius;
  if (type.linear) {
    if (!def.limits) return;
    for (const float stop : {def.limits->lower, def.limits->upper}) {
      draw_sweep(at + axis * stop, axis, arm * 0.3F, {-kPi, kPi}, 4, overlay);
    }
    return;
  }
  if (type.limits) {
    draw_sweep(at, axis, arm, def.limits.value_or(JointLimits{-kPi, kPi}), 1, overlay);
    overlay.add_xray_line(at, at + rotate(turn_since_start(scene, joint.b), first_arm) * 0.7F,
                          paint_ink({120, 255, 90}));
  }
  if (!def.swing) return;
  const Vec3 outward = axis * (dot(to_b, first_axis) < 0 ? -kLimitRadius : kLimitRadius);
  if (!type.limits) {
    for (const Vec3 about : {normalised(arm), normalised(cross(axis, arm))}) {
      draw_sweep(at, about, outward, {-*def.swing, *def.swing}, 1, overlay);
    }
  } else {
    draw_sweep(at, axis, outward * std::cos(*def.swing) + arm * std::sin(*def.swing), {-kPi, kPi},
               8, overlay);
  }
}

void draw_ground(const Ground& ground, const CameraView& view, Overlay& overlay) {
  std::vector<std::uint32_t> found;
  for (float reach = kDebugRange; reach > 1; reach /= 2) {
    const Position centre = view.eye + view.forward * (reach * 0.8F);
    ground.overlap({centre - Vec3{reach, reach, reach}, centre + Vec3{reach, reach, reach}}, found);
    if (found.size() <= kMostDebugTriangles) break;
  }
  found.resize(std::min(found.size(), kMostDebugTriangles));
  for (const std::uint32_t id : found) {
    const GroundTriangle triangle = ground.triangle(id, view.eye);
    const bool wall = std::abs(triangle.normal.y) < 0.5F;
    const Ink ink = paint_ink(wall ? Colour{255, 130, 60} : Colour{0, 200, 90});
    const Vec3 lift =
        triangle.normal * (dot(triangle.normal, triangle.corners[0]) > 0 ? -0.03F : 0.03F);
    for (int i = 0; i < 3; ++i) {
      overlay.add_line(triangle.corners[i] + lift, triangle.corners[(i + 1) % 3] + lift, ink);
    }
  }
}

}  // namespace

Colour strain_colour(float strain) {
  const float share = std::min(std::abs(strain) / 0.02F, 1.0F);
  const auto rising = static_cast<std::uint8_t>(255 * std::min(2 * share, 1.0F));
  const auto falling = static_cast<std::uint8_t>(255 * std::min(2 - 2 * share, 1.0F));
  return strain > 0 ? Colour{rising, falling, 0} : Colour{0, falling, rising};
}

void draw_debug_views(const Scene& scene, const CameraView& view, DebugViews views,
                      Overlay& overlay) {
  if (views.ground && scene.ground) draw_ground(*scene.ground, view, overlay);
  for (std::size_t i = 0; (views.strain || views.collision) && i < scene.cars.size(); ++i) {
    const SceneCar& car = scene.cars[i];
    const Vec3 offset = car.pose.position - view.eye;
    if (length(offset) > kDebugRange) continue;
    if (views.collision) draw_hull(car, offset, overlay);
    if (views.strain) draw_strain(car, scene.specs[car.spec], offset, overlay);
  }
  std::size_t outlined = 0;
  for (std::size_t i = 0; views.collision && i < scene.props.size(); ++i) {
    const Vec3 offset = scene.props[i].pose.position - view.eye;
    const float radius = bounding_radius(scene.props[i].look->def);
    if (length(offset) > kDebugRange + radius || !view.sees(offset, radius)) continue;
    draw_shapes(scene.props[i], offset, outlined, overlay);
  }
  for (std::size_t i = 0; views.joints && i < scene.joints.size(); ++i) {
    const Vec3 at = scene.joints[i].anchor_a - view.eye;
    if (length(at) < kDebugRange) draw_joint(scene, scene.joints[i], at, overlay);
  }
}

}  // namespace pileup::viewer
