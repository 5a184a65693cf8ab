#include "replay_scene.h"

#include <algorithm>
#include <optional>

namespace pileup::replay {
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

SceneCar car_between(const CarSample& from, const CarSample& to, float share) {
  SceneCar car{.id = from.id,
               .owner = from.owner,
               .spec = from.spec,
               .pose = pose_between(from.pose, to.pose, share),
               .dents = from.dents,
               .velocity = lerp(from.velocity, to.velocity, share),
               .controls = from.controls,
               .damage = std::max(from.damage, 0.0F),
               .ghost = from.ghost,
               .resets = from.resets,
               .selected = from.selected,
               .pulling = from.pulling};
  for (std::size_t i = 0; i < car.points.size(); ++i)
    car.points[i] = rotate(car.pose.rotation, lerp(from.shape[i], to.shape[i], share));
  return car;
}

std::shared_ptr<const LevelProp> look_of(PropId id, const Ledger& ledger, const Scene& scene) {
  const auto added = ledger.added_props.find(id.index);
  if (added != ledger.added_props.end() && added->second.id == id) return added->second.look;
  if (id.index >= scene.level->props.size()) return nullptr;
  return {scene.level, &scene.level->props[id.index]};
}

std::optional<Pose> world_frame(const JointEnd& end, const Scene& scene) {
  if (!end.body) return end.frame;
  const SceneCar* car = scene.find(end.body.car);
  const SceneProp* prop = scene.find(end.body.prop);
  if (car == nullptr && prop == nullptr) return {};
  const Pose& body = car != nullptr ? car->pose : prop->pose;
  return Pose{body.position + rotate(body.rotation, end.frame.position - Position{}),
              body.rotation * end.frame.rotation};
}

}  // namespace

void show_standing_state(const Ledger& ledger, Scene& scene) {
  scene.specs = scene.level->specs;
  for (const auto& [index, spec] : ledger.specs) {
    if (index >= scene.specs.size()) scene.specs.resize(index + 1);
    scene.specs[index] = spec;
  }
  scene.round = ledger.round;
  scene.players.clear();
  for (const auto& [id, player] : ledger.players) scene.players.push_back(player);
  scene.standings.clear();
  for (const auto& [id, standing] : ledger.standings) scene.standings.push_back(standing);
  std::ranges::stable_sort(scene.standings, {}, &Standing::place);
}

void show_bodies(const Ledger& ledger, const Frame& from, const Frame& to, float share,
                 Scene& scene) {
  scene.cars.clear();
  for (const CarSample& car : from.cars) {
    const CarSample& later = later_sample(car, to.cars);
    if (car.spec < scene.specs.size())  // A reset is a jump, not a slide.
      scene.cars.push_back(car_between(car, later.resets == car.resets ? later : car, share));
  }
  scene.props.clear();
  for (const auto& [index, prop] : ledger.props) {
    const PropSample& later = later_sample(prop, to.props);
    if (auto look = look_of(prop.id, ledger, scene)) {
      scene.props.push_back({prop.id, std::move(look), pose_between(prop.pose, later.pose, share),
                             lerp(prop.velocity, later.velocity, share), prop.ball});
    }
  }
  scene.joints.clear();
  for (const auto& [index, joint] : ledger.joints) {
    const std::optional<Pose> a = world_frame(joint.ends[0], scene);
    const std::optional<Pose> b = world_frame(joint.ends[1], scene);
    if (!a || !b) continue;
    scene.joints.push_back({joint.id, joint.def, joint.ends[0].body, joint.ends[1].body,
                            a->position, b->position, rotate(a->rotation, {0, 0, 1}),
                            joint.broken});
  }
}

}  // namespace pileup::replay
