// What a live Scene and a replay's have in common.
#pragma once

#include "interpolation_buffer.h"
#include "pileup/sdk/scene.h"
#include "pileup/wire/bodies.h"
#include "pileup/wire/match_replica.h"

namespace pileup::sdk {

SceneCar scene_car(const wire::CarTraits& traits, const Keyframe& keyframe);
/// Places the joint between the scene's bodies. Returns false if one of them is missing.
bool place_joint(const Scene& scene, const std::array<JointEnd, 2>& ends, SceneJoint& joint);
/// Sets the round, players, standings, texts and all that the mode shows. Needs the scene's bodies.
void show_match(wire::MatchReplica& match, Scene& scene);

}  // namespace pileup::sdk
