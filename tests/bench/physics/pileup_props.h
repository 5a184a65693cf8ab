// The scenes' rigid bodies and joints, as Pileup's props.
#pragma once

#include <vector>

#include "pileup/physics/world.h"
#include "scenes.h"

namespace bench {

inline pileup::Vec3 to_pileup(V3 v) { return {v.x, v.y, v.z}; }
inline pileup::Quat to_pileup(Rotation q) { return {q.v.x, q.v.y, q.v.z, q.w}; }
inline pileup::Pose to_pileup(const Pose& pose) {
  return {pileup::Position{} + to_pileup(pose.position), to_pileup(pose.rotation)};
}

inline pileup::PropDef prop_def(const Scene& scene, const Body& body) {
  pileup::PropDef def{.motion = body.mass > 0 ? pileup::Motion::kMoving : pileup::Motion::kFixed,
                      .pose = to_pileup(body.pose),
                      .friction = scene.friction,
                      .damping = kDamping};
  if (body.mass > 0) def.mass = body.mass;
  if (!scene.collisions) def.filter = {0, 0};
  def.shapes.push_back(body.shape == Shape::Box ? pileup::Shape{.size = to_pileup(body.size * 2)}
                                                : pileup::Shape{.type = pileup::ShapeType::kCapsule,
                                                                .radius = body.size.x,
                                                                .length = 2 * body.size.y});
  return def;
}

/// Adds the bodies from `first` on, and the joints. The result is indexed like the scene's bodies.
inline std::vector<pileup::PropId> add_props(pileup::World& world, const Scene& scene,
                                             std::size_t first) {
  std::vector<pileup::PropId> props(first);
  for (std::size_t i = first; i < scene.bodies.size(); ++i)
    props.push_back(world.props().add(prop_def(scene, scene.bodies[i])));
  for (const Joint& joint : scene.joints) {
    const Pose& a = scene.bodies[joint.a].pose;
    pileup::JointDef def{.anchor = pileup::Position{} +
                                   to_pileup(a.position + rotate(a.rotation, joint.anchor_a))};
    if (joint.kind == JointKind::Hinge) {
      def.type = pileup::JointType::kHinge;
      def.axis = to_pileup(rotate(a.rotation, {1, 0, 0}));
      def.limits = {0, kHingeLimit};
    } else if (joint.kind == JointKind::SwingTwist) {
      def.type = pileup::JointType::kSwingTwist;
      def.axis = to_pileup(rotate(a.rotation, {0, 1, 0}));
      def.limits = {-kTwistLimit, kTwistLimit};
      def.swing = kSwingLimit;
    }
    world.joints().add(def, props[joint.a], props[joint.b]);
  }
  return props;
}

}  // namespace bench
