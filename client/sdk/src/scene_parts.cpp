#include "scene_parts.h"

#include <algorithm>
#include <utility>

namespace pileup::sdk {
namespace {

/// Empty if the scene lacks the body.
std::optional<Pose> frame_in_world(const Scene& scene, const JointEnd& end) {
  if (!end.body) return end.frame;
  const SceneCar* car = scene.find(end.body.car);
  const SceneProp* prop = scene.find(end.body.prop);
  if (car == nullptr && prop == nullptr) return std::nullopt;
  const Pose& pose = car != nullptr ? car->pose : prop->pose;
  return Pose{pose.position + rotate(pose.rotation, end.frame.position - Position{}),
              pose.rotation * end.frame.rotation};
}

template <class Key, class Value>
void copy_rows(const std::map<Key, Value>& rows, std::vector<Value>& list) {
  list.clear();
  for (const auto& [key, row] : rows) list.push_back(row);
}

}  // namespace

SceneCar scene_car(const wire::CarTraits& traits, const Keyframe& keyframe) {
  SceneCar car{.id = traits.id,
               .owner = traits.owner,
               .spec = traits.spec,
               .pose = keyframe.pose,
               .points = keyframe.shape,
               .dents = traits.dents,
               .velocity = keyframe.velocity,
               .controls = keyframe.controls,
               .damage = std::max(traits.damage, 0.0F),
               .ghost = traits.ghost,
               .resets = keyframe.resets,
               .selected = traits.selected,
               .pulling = traits.pulling,
               .crush = traits.crush};
  for (Vec3& point : car.points) point = rotate(car.pose.rotation, point);
  return car;
}

bool place_joint(const Scene& scene, const std::array<JointEnd, 2>& ends, SceneJoint& joint) {
  const std::optional<Pose> a = frame_in_world(scene, ends[0]), b = frame_in_world(scene, ends[1]);
  if (!a || !b) return false;
  joint.a = ends[0].body;
  joint.b = ends[1].body;
  joint.anchor_a = a->position;
  joint.anchor_b = b->position;
  joint.axis = normalised(rotate(a->rotation, {0, 0, 1}));
  return true;
}

void show_match(wire::MatchReplica& match, Scene& scene) {
  scene.round = match.round;
  scene.results_final = match.complete_round == match.round.number;
  if (std::exchange(match.players_changed, false)) copy_rows(match.players, scene.players);
  if (std::exchange(match.standings_changed, false)) {
    copy_rows(match.standings, scene.standings);
    std::ranges::stable_sort(scene.standings, {}, &Standing::place);
  }
  scene.texts.clear();
  for (const auto& [slot, timed] : match.texts) scene.texts.push_back(timed.text);

  copy_rows(match.tables, scene.tables);
  scene.pings = match.pings;
  copy_rows(match.teams, scene.teams);
  std::ranges::stable_sort(scene.teams, {}, &Team::place);
  for (SceneCar& car : scene.cars) {
    if (const CarEffects* effects = match.effects(car.id)) car.effects = *effects;
  }
  scene.markers.clear();
  for (const auto& [name, marker] : match.markers) {
    const std::optional<Pose> place =
        frame_in_world(scene, {marker.body, {marker.body ? Position{} : marker.position}});
    if (!place || scene.markers.size() == kMaxMarkers) continue;
    scene.markers.emplace_back(marker).position = place->position;
  }
}

}  // namespace pileup::sdk
