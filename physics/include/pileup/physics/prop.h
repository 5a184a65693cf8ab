#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pileup/physics/handles.h"
#include "pileup/physics/math.h"

namespace pileup {

inline constexpr std::size_t kMaxShapes = 256;      ///< In one prop.
inline constexpr std::size_t kMaxHullPoints = 128;  ///< In one hull.
inline constexpr float kMinShapeSize = 0.002F;      ///< Of any size, radius or thickness, in m.
inline constexpr float kMaxShapeSize = 10000;       ///< Of any size or offset, in m.
inline constexpr float kMinPropMass = 0.001F;       ///< kg.
inline constexpr float kMaxPropMass = 1e7F;
inline constexpr float kMaxPropSpeed = 500;  ///< m/s.
inline constexpr float kMaxPropSpin = 200;   ///< rad/s.

enum class ShapeType : std::uint8_t { kBox, kSphere, kCapsule, kHull };

/// One convex piece of a prop.
struct Shape {
  ShapeType type = ShapeType::kBox;
  Vec3 size{1, 1, 1};      ///< Box: full size.
  float radius = 0.5F;     ///< Sphere and capsule.
  float length = 1;        ///< Capsule: the straight part, along its own Y.
  std::vector<Vec3> hull;  ///< Hull: points to wrap.
  Vec3 position;           ///< In the prop's frame, as is `rotation`.
  Quat rotation;
  bool operator==(const Shape&) const = default;
};

enum class Motion : std::uint8_t {
  kMoving,
  kFixed,
  kKinematic,  ///< Keeps its velocity and spin, whatever it meets.
};

struct PropDef {
  std::string name;           ///< Optional; unique among props.
  std::vector<Shape> shapes;  ///< More than one makes a compound.
  Motion motion = Motion::kMoving;
  Pose pose;
  Vec3 velocity;
  Vec3 spin;  ///< rad/s, in world axes.
  float mass = 10;
  float friction = 0.6F;
  float restitution = 0;
  float damping = 0;  ///< Share of velocity and spin lost per second.
  Filter filter;
  bool operator==(const PropDef&) const = default;
};

/// Throws InputError, whose message starts with the key and a colon.
void validate(const PropDef& def);

/// No part of a valid prop is farther than this from its own origin.
float bounding_radius(const PropDef& def);

/// How deeply two valid props overlap in their starting poses, in metres; 0 if they do not.
float overlap_depth(const PropDef& a, const PropDef& b);

struct PropState {
  Pose pose;
  Vec3 velocity;  ///< Of the centre of mass.
  Vec3 spin;
  bool operator==(const PropState&) const = default;
};

}  // namespace pileup
