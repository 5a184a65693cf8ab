// What to draw at one instant, as plain data. A Client fills it, and so does a replay.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pileup/base/match.h"
#include "pileup/physics/events.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup {

struct SceneCar {
  CarId id;
  PlayerId owner = 0;      ///< 0 for a level's scripted car.
  std::uint32_t spec = 0;  ///< Index into Scene::specs.
  Pose pose;               ///< Of the centre of mass.
  CarPoints points{};      ///< From `pose.position`, along the world's axes, dents included.
  CarPoints dents{};       ///< In the car's own frame.
  Vec3 velocity;
  Controls controls;
  float damage = 0;  ///< 0 to 1.
  bool ghost = false;
  std::uint32_t resets = 0;  ///< Changes when the car jumps; trails and cameras should start anew.
  PropId selected;
  bool pulling = false;
  CarEffects effects;  ///< What the mode has put on it: cargo, boosts and overridden controls.
  Crush crush;         ///< Empty from a server or replay of release 1.0, which has only dents.
};

struct SceneProp {
  PropId id;
  /// Its shapes and colour. Never null, and the same object for as long as the prop lasts.
  std::shared_ptr<const LevelProp> look;
  Pose pose;
  Vec3 velocity;
  bool ball = false;                 ///< Fired by a player.
  std::optional<PartOrigin> origin;  ///< If it has come off a car.
};

struct SceneJoint {
  JointId id;
  /// Never null. Its anchor and axis are those at its creation.
  std::shared_ptr<const JointDef> def;
  BodyId a, b;
  Position anchor_a, anchor_b;  ///< Where each body now carries the anchor.
  Vec3 axis;                    ///< As `a` now carries it; unit length.
  bool broken = false;          ///< Cut, or broken by force.
};

struct Scene {
  /// Null until a level is loaded, and another object after each change of level.
  std::shared_ptr<const Level> level;
  std::shared_ptr<const Ground> ground;  ///< The level's.
  std::vector<CarSpec> specs;            ///< The level's specs, as now tuned.

  int tick_rate = 60;
  double tick = 0;  ///< The instant shown, on the clock that Round's ticks count.

  PlayerId own_player = 0;
  CarId own_car;  ///< Null while watching.

  std::vector<SceneCar> cars;    ///< Those in view, by rising index, as are props and joints.
  std::vector<SceneProp> props;  ///< Fixed ones included.
  std::vector<SceneJoint> joints;
  std::vector<Contact> impacts;  ///< The hits since the previous frame, for sparks and sound.

  std::vector<PlayerInfo> players;  ///< By rising id.
  Round round;
  std::vector<Standing> standings;    ///< By place.
  bool results_final = false;         ///< The round is over, and all of its standings have come.
  double lap_s = 0;                   ///< Time in the own car's present lap; 0 before the first.
  std::int32_t next_checkpoint = -1;  ///< Index into Level::checkpoints, or -1.
  std::vector<ScreenText> texts;      ///< Those to show now, by slot.

  std::vector<Team> teams;  ///< By place.
  /// By name. One that follows a body has that body's position, and is left out while it is not in
  /// view.
  std::vector<Marker> markers;
  std::vector<ScoreTable> tables;  ///< By name.
  std::vector<Ping> pings;         ///< Of the own player, and of the people who lead the standings.

  /// Each gives null if there is none.
  const SceneCar* find(CarId car) const;
  const SceneProp* find(PropId prop) const;
  const SceneCar* car_of(PlayerId id) const;
  const PlayerInfo* player(PlayerId id) const;
  const Standing* standing(PlayerId id) const;
  const Team* team(TeamId id) const;
};

}  // namespace pileup
