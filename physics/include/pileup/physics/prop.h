#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pileup/physics/handles.h"
#include "pileup/physics/math.h"

namespace pileup {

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

struct PropState {
  Pose pose;
  Vec3 velocity;
  Vec3 spin;
  bool operator==(const PropState&) const = default;
};

}  // namespace pileup
