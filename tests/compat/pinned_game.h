// One whole game whose hash is the same on every machine. It needs only the game's library, so that
// a cross-compiled program can play it.
#pragma once

#include "pileup/game/game.h"

namespace pileup::proving {

using namespace game;

/// Changes only together with kPhysicsVersion or kRulesVersion, or when autopilots drive otherwise.
inline constexpr std::uint64_t kPinnedGameHash = 0xa4f6958c42041ce9;

/// What the game came to. The counts show that the hash covers what it is meant to.
struct PinnedOutcome {
  std::uint64_t hash = 0;
  std::size_t shots = 0, joint_changes = 0, trigger_events = 0, laps = 0, points = 0, results = 0;
};

/// A ring road with crates on it, and beside it a row of props that hang from each type of joint.
inline Level pinned_level() {
  constexpr float kRadius = 30;
  const auto on_ring = [](float angle, float radius) {
    return Position{} + heading_direction(kPi / 2 - angle) * radius;
  };
  Level level{.name = "Pinned", .restore_after_s = 3};
  level.mesh.vertices = {{-150, 0, -150}, {150, 0, -150}, {150, 0, 150}, {-150, 0, 150}};
  level.mesh.triangles = {{{0, 1, 2}}, {{0, 2, 3}}};
  for (int i = 0; i < 90; ++i)
    level.route.points.push_back({on_ring(static_cast<float>(i) * kPi / 45, kRadius), 6, 6});
  for (int i = 0; i < 8; ++i) {
    const float angle = -(8 + 5 * static_cast<float>(i)) / kRadius;
    level.spawns.push_back({on_ring(angle, kRadius + (i % 2 == 0 ? 3.0F : -3.0F)), -angle});
  }
  for (int i = 0; i < 6; ++i) {
    const Position place = on_ring(0.5F, kRadius) +
                           Vec3{0, 0.4F + 0.8F * static_cast<float>(i % 3), i < 3 ? 0.0F : 1.0F};
    level.props.push_back({{.shapes = {{.size = {0.8F, 0.8F, 0.8F}}}, .pose = {place}, .mass = 8}});
  }
  for (const JointType type : {JointType::kBall, JointType::kSwingTwist, JointType::kHinge,
                               JointType::kSlider, JointType::kFixed, JointType::kUniversal}) {
    const int index = static_cast<int>(type);
    const std::string name = "hung" + std::to_string(index);
    const Position place{3.0 * index - 6, 2, 6};
    const Shape shape{.type = index % 2 == 0 ? ShapeType::kBox : ShapeType::kCapsule};
    level.props.push_back({{.name = name, .shapes = {shape}, .pose = {place}, .spin = {1, 1, 0}}});
    level.joints.push_back(
        {{.name = name, .type = type, .anchor = place + Vec3{0, 1, 0.2F}, .axis = {1, 0, 0}},
         "",
         name});
  }
  level.joints[0].def.break_force = 50;
  level.triggers.push_back({.name = "mat",
                            .pose = {on_ring(0.2F, kRadius)},
                            .size = {12, 4, 2},
                            .on = {{"hung2", 2}},
                            .off = {{"hung2", 0}}});
  level.cars.push_back({.name = "gunner",
                        .script = {{.at = 1, .fire = Vec3{0, 0.15F, 1}},
                                   {.at = 2, .fire = Vec3{0, 0.15F, 1}},
                                   {.at = 3, .pull = true}}});
  return level;
}

/// A person and five autopilots play a sandbox, a race and a derby. Every tick's hash counts.
inline PinnedOutcome play_pinned_game(const WorldOptions& world = {}) {
  const Rules rules{
      .cars = 2, .laps = 1, .countdown_s = 1, .results_s = 1, .finish_s = 2, .round_s = 24};
  Game game(Venue(std::make_shared<const Level>(pinned_level())), {.rules = rules, .world = world});
  const PlayerId person = game.apply(JoinCommand{.name = "Ann", .car = "tall"}).player;
  PinnedOutcome outcome;
  for (const auto& [mode, ticks] : {std::pair{"sandbox", 480}, {"race", 1540}, {"derby", 1540}}) {
    game.apply(RestartCommand{mode});
    for (int tick = 0; tick < ticks; ++tick) {
      const auto steer = static_cast<float>(exact::sin(tick / 50.0)) / 4 - 0.3F;
      game.set_input(person, {{0.6F, steer}, tick % 400 == 399 ? kButtonReset : kButtonFire});
      game.step();
      outcome.hash = outcome.hash * 0x100000001b3 ^ game.hash();
      outcome.shots += game.events().props_added.size();
      outcome.joint_changes += game.events().joints.size();
      outcome.trigger_events += game.world().trigger_events().size();
      for (const RoundResult& result : game.events().results) {
        ++outcome.results;
        for (const RoundResult::Row& row : result.rows) {
          outcome.laps += row.standing.laps;
          outcome.points += static_cast<std::size_t>(row.standing.score);
        }
      }
    }
  }
  return outcome;
}

}  // namespace pileup::proving
