// A level as plain data: what importers make, the server sends and a World is built from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pileup/physics/car.h"
#include "pileup/physics/joint.h"
#include "pileup/physics/mesh.h"
#include "pileup/physics/model.h"
#include "pileup/physics/prop.h"

namespace pileup {

// The most that a level may hold. mesh.h has kMaxTriangles, and cars.h kMaxCarSpecs.
inline constexpr std::size_t kMaxVertices = 3 * kMaxTriangles;
inline constexpr std::size_t kMaxMaterials = 16'384;
inline constexpr std::size_t kMaxTextures = 1024;
inline constexpr std::uint32_t kMaxTextureSide = 2048;
inline constexpr std::size_t kMaxTextureBytes = std::size_t{64} << 20;  ///< Of all together.
inline constexpr std::size_t kMaxRoutePoints = 200'000;
inline constexpr std::size_t kMaxCheckpoints = 4096;
inline constexpr std::size_t kMaxSpawns = 65'536;
inline constexpr std::size_t kMaxLevelProps = 50'000;
inline constexpr std::size_t kMaxLevelJoints = 50'000;
inline constexpr std::size_t kMaxTriggers = 1024;
inline constexpr std::size_t kMaxMotorActions = 64;  ///< In each of a trigger's two lists.
inline constexpr std::size_t kMaxScriptedCars = 10'000;
inline constexpr std::size_t kMaxScriptSteps = 100'000;  ///< For each car.
inline constexpr std::size_t kMaxLevelNameBytes = 128;   ///< For every name in a level.

struct Texture {
  std::uint32_t width = 0, height = 0;
  std::vector<std::uint8_t> rgba;  ///< Top row first; v = 0 is the top.
  bool operator==(const Texture&) const = default;
};

struct RoutePoint {
  Position position;  ///< On the road's surface.
  float left = 4;     ///< Metres of road on each side, as the driver sees it.
  float right = 4;
  bool operator==(const RoutePoint&) const = default;
};

/// The line that the autopilot follows. A lap starts at its first point. Empty if there is none.
struct Route {
  std::vector<RoutePoint> points;
  bool closed = true;  ///< False for a stage, which ends at its last point.
  /// It was found on a mesh, which autopilots roam in every mode but a race.
  bool races_only = false;
  bool operator==(const Route&) const = default;
};

/// A gate that racers pass in order. The first is the start line, and on a loop the finish too.
struct Checkpoint {
  Position position;  ///< On the ground, in the middle of the gate.
  float heading = 0;  ///< The way through.
  float width = 20;
  bool operator==(const Checkpoint&) const = default;
};

struct LevelProp {
  PropDef def;
  Colour colour;
  std::string model;  ///< The name of one of Level::models, drawn in place of its shapes.
  bool operator==(const LevelProp&) const = default;
};

struct LevelJoint {
  JointDef def;
  std::string a;  ///< The name of a prop or scripted car; empty for the world.
  std::string b;
  bool operator==(const LevelJoint&) const = default;
};

/// Sets a hinge's or slider's motor going.
struct MotorAction {
  std::string joint;
  float speed = 0;
  bool operator==(const MotorAction&) const = default;
};

/// On while a car or moving prop is in its box or, if it names a joint, while that joint's
/// position is within `range`.
struct Trigger {
  std::string name;
  Pose pose;
  Vec3 size{1, 1, 1};
  std::string joint;
  JointLimits range;
  std::vector<MotorAction> on;
  std::vector<MotorAction> off;
  float off_delay_s = 0;  ///< The wait before the `off` actions.
  bool operator==(const Trigger&) const = default;
};

/// Each value that is set holds from `at` seconds until it is set again.
struct ScriptStep {
  double at = 0;
  std::optional<float> throttle, steer, brake;
  std::optional<bool> handbrake, pull;
  std::optional<Vec3> fire;  ///< One ball, in this world direction.
  bool operator==(const ScriptStep&) const = default;
};

struct ScriptedCar {
  std::string name;
  std::uint32_t spec = 0;  ///< Index into Level::specs.
  Spawn spawn;
  Vec3 velocity;
  Filter filter;
  std::vector<ScriptStep> script;  ///< By rising `at`.
  bool operator==(const ScriptedCar&) const = default;
};

struct Level {
  std::string name;
  std::string mode;  ///< The mode that suits it; empty for the server's choice.
  Mesh mesh;
  std::vector<Texture> textures;
  Route route;
  std::vector<Checkpoint> checkpoints;
  std::vector<Spawn> spawns;  ///< Best first; on a circuit, the grid from pole position back.
  std::vector<CarSpec> specs = built_in_specs();  ///< The first is the default car.
  std::vector<LevelProp> props;
  std::vector<LevelJoint> joints;
  std::vector<Trigger> triggers;
  std::vector<ScriptedCar> cars;
  float restore_after_s = 0;  ///< What was cut or broken returns after this long; 0 is never.
  std::vector<Model> models;
  bool operator==(const Level&) const = default;
};

/// Null if there is none.
const Model* find_model(const Level& level, std::string_view name);

/// Checks every count, index, name and number, so that a level from a stranger is safe to build a
/// World from and to draw. Throws InputError, whose message names the part, as "props[3]: mass: …".
void validate(const Level& level);

}  // namespace pileup
