#include "stage.h"

#include <limits>

#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::sdk {
namespace {

constexpr std::size_t kMaxQueuedImpacts = 128;
/// The server's report of a hit on the own car is taken for a predicted one this close in time.
constexpr double kSameImpactS = 0.25;
/// A ball may be drawn this long before it was first seen: it was fired between two snapshots.
constexpr double kBallLeadS = 0.02;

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

/// The next entry to write. Reusing last frame's entries spares their shared pointers' counts.
template <class Item>
Item& next_entry(std::vector<Item>& items, std::size_t& count) {
  if (count == items.size()) items.emplace_back();
  return items[count++];
}

}  // namespace

Stage::Stage(std::shared_ptr<const BuiltLevel> built, int tick_rate)
    : built_(std::move(built)), tick_rate_(tick_rate), replica_(*built_, tick_rate) {}

void Stage::apply(const wire::Snapshot& snapshot, const Round& round) {
  replica_.apply(snapshot);
  const wire::SnapshotHeader& header = snapshot.header;
  if (replica_.find(replica_.own_car) == nullptr) {
    predictor_.reset();
    unheeded_.reset();
  } else if (snapshot.own) {
    unheeded_ = {header.tick, *snapshot.own};
    const bool ends = round.phase == Phase::kCountdown && round.phase_end_tick >= header.tick;
    if (header.held) {
      unheeded_->held_until =
          ends ? round.phase_end_tick : std::numeric_limits<std::uint64_t>::max();
    }
  }
  const double time = static_cast<double>(header.tick) / tick_rate_;
  for (const Contact& contact : snapshot.impacts) {
    const CarId own = replica_.own_car;
    if (!predictor_ || (contact.a.car != own && contact.b.car != own)) {
      queue_impact(contact, time);
    } else if (time > last_predicted_impact_ + kSameImpactS) {
      queue_impact(contact, 0);
    }
  }
}

void Stage::queue_impact(const Contact& contact, double time) {
  if (impacts_.size() == kMaxQueuedImpacts) impacts_.pop_front();
  impacts_.push_back({time, contact});
}

std::optional<float> Stage::predict(const InputStream& inputs, double now, double gap_s) {
  const double elapsed_s = now - std::exchange(predicted_at_, now);
  std::optional<float> correction_m;
  try {
    if (const std::optional<Authority> authority = std::exchange(unheeded_, std::nullopt)) {
      if (!predictor_) predictor_.emplace(built_->ground, tick_rate_);
      correction_m = predictor_->correct(replica_, *authority, inputs);
    }
    if (!predictor_) return std::nullopt;
    predictor_->advance(inputs, elapsed_s, gap_s);
  } catch (const InputError& error) {
    // Such as a car at the edge of the world. It is drawn from snapshots until that passes.
    log::debug("cannot predict: {}", error.what());
    predictor_.reset();
    return std::nullopt;
  }
  for (const Contact& contact : predictor_->take_contacts()) {
    queue_impact(contact, 0);
    last_predicted_impact_ = inputs.time();
  }
  return correction_m;
}

void Stage::draw(Scene& scene, double past, double present) {
  if (std::exchange(drawn_spec_changes_, replica_.spec_changes) != replica_.spec_changes) {
    scene.specs = replica_.specs;
  }
  draw_cars(scene, past, present);
  draw_props(scene, past, present);
  draw_joints(scene);
  draw_impacts(scene, past);
  scene.own_car = scene.find(replica_.own_car) != nullptr ? replica_.own_car : CarId{};
}

Keyframe Stage::draw_body(BodyId body, Track& track, double past, double present) const {
  const Keyframe drawn = track.draw(past);
  return predictor_ ? predictor_->draw(body, drawn, present).value_or(drawn) : drawn;
}

void Stage::draw_cars(Scene& scene, double past, double present) {
  scene.cars.clear();
  for (auto& [index, car] : replica_.cars) {
    const wire::CarTraits& traits = car.traits;
    Keyframe drawn = draw_body(traits.id, car.track, past, present);
    for (Vec3& point : drawn.shape) point = rotate(drawn.pose.rotation, point);
    scene.cars.push_back({.id = traits.id,
                          .owner = traits.owner,
                          .spec = traits.spec,
                          .pose = drawn.pose,
                          .points = drawn.shape,
                          .dents = traits.dents,
                          .velocity = drawn.velocity,
                          .controls = drawn.controls,
                          .damage = traits.damage,
                          .ghost = traits.ghost,
                          .resets = drawn.resets,
                          .selected = traits.selected,
                          .pulling = traits.pulling});
  }
}

void Stage::draw_props(Scene& scene, double past, double present) {
  std::size_t count = 0;
  for (auto& [index, prop] : replica_.props) {
    const bool unfired = prop.ball && past < prop.born - kBallLeadS;
    if (unfired && !(predictor_ && predictor_->has(prop.id))) continue;
    const Keyframe drawn = draw_body(prop.id, prop.track, past, present);
    SceneProp& entry = next_entry(scene.props, count);
    entry.id = prop.id;
    entry.look = prop.look;
    entry.pose = drawn.pose;
    entry.velocity = drawn.velocity;
    entry.ball = prop.ball;
  }
  scene.props.resize(count);
}

void Stage::draw_joints(Scene& scene) const {
  std::size_t count = 0;
  for (const auto& [index, joint] : replica_.joints) {
    const std::optional<Pose> a = frame_in_world(scene, joint.ends[0]);
    const std::optional<Pose> b = frame_in_world(scene, joint.ends[1]);
    if (!a || !b) continue;
    SceneJoint& entry = next_entry(scene.joints, count);
    entry.id = joint.id;
    entry.def = joint.def;
    entry.a = joint.ends[0].body;
    entry.b = joint.ends[1].body;
    entry.anchor_a = a->position;
    entry.anchor_b = b->position;
    entry.axis = normalised(rotate(a->rotation, {0, 0, 1}));
    entry.broken = joint.broken;
  }
  scene.joints.resize(count);
}

void Stage::draw_impacts(Scene& scene, double past) {
  scene.impacts.clear();
  std::erase_if(impacts_, [&](const Impact& impact) {
    if (impact.time <= past) scene.impacts.push_back(impact.contact);
    return impact.time <= past;
  });
}

}  // namespace pileup::sdk
