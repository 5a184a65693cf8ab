#include "replay_scene.h"

#include <algorithm>
#include <optional>

#include "scene_parts.h"

namespace pileup::sdk {
namespace {

/// The sample of the same body in `later`, or else `sample` itself.
template <class Sample>
const Sample& later_sample(const Sample& sample, const std::vector<Sample>& later) {
  const auto found = std::partition_point(
      later.begin(), later.end(), [&](const Sample& s) { return s.id.index < sample.id.index; });
  return found != later.end() && found->id == sample.id ? *found : sample;
}

Pose pose_between(const Pose& from, const Pose& to, float share) {
  return {lerp(from.position, to.position, share), slerp(from.rotation, to.rotation, share)};
}

SceneCar car_between(const replay::CarSample& from, const replay::CarSample& to, float share) {
  Keyframe between{.pose = pose_between(from.pose, to.pose, share),
                   .velocity = lerp(from.velocity, to.velocity, share),
                   .controls = from.controls,
                   .resets = from.resets};
  for (std::size_t i = 0; i < between.shape.size(); ++i)
    between.shape[i] = lerp(from.shape[i], to.shape[i], share);
  return scene_car(from, between);
}

std::shared_ptr<const LevelProp> look_of(PropId id, const replay::ReplayState& state,
                                         const Scene& scene) {
  const auto added = state.added_props.find(id.index);
  if (added != state.added_props.end() && added->second.id == id) return added->second.look;
  if (id.index >= scene.level->props.size()) return nullptr;
  return {scene.level, &scene.level->props[id.index]};
}

std::optional<PartOrigin> origin_of(PropId id, const replay::ReplayState& state,
                                    const Scene& scene) {
  const auto added = state.added_props.find(id.index);
  if (added == state.added_props.end() || added->second.id != id) return std::nullopt;
  const std::optional<PartOrigin>& origin = added->second.origin;
  return origin && origin->spec < scene.specs.size() ? origin : std::nullopt;
}

}  // namespace

void show_recorded_bodies(const replay::ReplayState& state, const replay::Frame& from,
                          const replay::Frame& to, float share, Scene& scene) {
  scene.specs = scene.level->specs;
  for (const auto& [index, spec] : state.specs) {
    if (index >= scene.specs.size()) scene.specs.resize(index + 1);
    scene.specs[index] = spec;
  }

  scene.cars.clear();
  for (const replay::CarSample& car : from.cars) {
    const replay::CarSample& later = later_sample(car, to.cars);
    if (car.spec >= scene.specs.size()) continue;
    // A reset is a jump, not a slide.
    scene.cars.push_back(car_between(car, later.resets == car.resets ? later : car, share));
    const auto crushed = state.crushes.find(car.id.index);
    if (crushed != state.crushes.end() && crushed->second.car == car.id)
      scene.cars.back().crush = crushed->second.crush;
  }
  scene.props.clear();
  for (const auto& [index, prop] : state.props) {
    const replay::PropSample& later = later_sample(prop, to.props);
    if (auto look = look_of(prop.id, state, scene)) {
      scene.props.push_back({prop.id, std::move(look), pose_between(prop.pose, later.pose, share),
                             lerp(prop.velocity, later.velocity, share), prop.ball,
                             origin_of(prop.id, state, scene)});
    }
  }
  scene.joints.clear();
  for (const auto& [index, joint] : state.joints) {
    SceneJoint shown{.id = joint.id, .def = joint.def, .broken = joint.broken};
    if (place_joint(scene, joint.ends, shown)) scene.joints.push_back(std::move(shown));
  }
}

}  // namespace pileup::sdk
