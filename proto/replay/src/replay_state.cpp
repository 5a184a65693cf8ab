#include "pileup/replay/replay_state.h"

#include <algorithm>

#include "pileup/physics/error.h"

namespace pileup::replay {
namespace {

/// Keeps the object that is there if it is equal, since viewers cache by its address.
template <class T>
void share(std::shared_ptr<const T>& kept, const T& value) {
  if (!kept || *kept != value) kept = std::make_shared<const T>(value);
}

template <class Entry>
void erase_prop(std::map<std::uint32_t, Entry>& entries, PropId id) {
  const auto entry = entries.find(id.index);
  if (entry != entries.end() && entry->second.id.generation <= id.generation) entries.erase(entry);
}

struct EventApplier {
  void operator()(const wire::SpecChange& change) const { state.specs[change.index] = change.spec; }
  void operator()(const wire::PropAdded& added) const {
    ReplayState::RecordedProp& prop = state.added_props[added.id.index];
    prop.id = added.id;
    share(prop.look, added.prop);
    prop.origin = added.origin;
  }
  void operator()(const wire::CarCrush& car) const { state.crushes[car.car.index] = car; }
  void operator()(const wire::PropRemoved& removed) const {
    erase_prop(state.added_props, removed.id);
    erase_prop(state.props, removed.id);
  }
  void operator()(const wire::JointUpdate& update) const {
    ReplayState::RecordedJoint& joint = state.joints[update.id.index];
    joint = {update.id, update.broken, joint.def, update.ends};
    share(joint.def, update.def);
    if (update.removed) state.joints.erase(update.id.index);
  }
  /// The rest are the match's, or leave nothing behind.
  void operator()(const auto& event) const {
    if constexpr (requires { state.match.apply(event); }) state.match.apply(event);
  }

  ReplayState& state;
};

}  // namespace

void ReplayState::apply(const Frame& frame, int tick_rate) {
  match.set_time(static_cast<double>(frame.tick) / tick_rate);
  for (const wire::ServerEvent& event : frame.events) std::visit(EventApplier{*this}, event);
  for (const PropSample& prop : frame.props) props[prop.id.index] = prop;
  if (frame.sampled) {
    match.keep_only([&](BodyId body) {
      const auto car = std::ranges::partition_point(
          frame.cars, [&](const CarSample& sample) { return sample.id.index < body.car.index; });
      if (body.car) return car != frame.cars.end() && car->id == body.car;
      const auto prop = props.find(body.prop.index);
      return prop != props.end() && prop->second.id == body.prop;
    });
  }
  if (match.players.size() + match.standings.size() + added_props.size() + joints.size() +
          crushes.size() >
      kMaxFrameEvents)
    throw InputError("the world is too large");
}

void ReplayState::restate(Frame& frame) const {
  std::vector<wire::ServerEvent>& events = frame.events;
  match.restate(events);
  for (const auto& [index, spec] : specs) events.emplace_back(wire::SpecChange{index, spec});
  for (const auto& [index, prop] : added_props)
    events.emplace_back(wire::PropAdded{prop.id, *prop.look, prop.origin});
  for (const auto& [index, car] : crushes) events.emplace_back(car);
  for (const auto& [index, joint] : joints)
    events.emplace_back(wire::JointUpdate{joint.id, false, joint.broken, *joint.def, joint.ends});
  frame.props.clear();
  for (const auto& [index, prop] : props) frame.props.push_back(prop);
}

}  // namespace pileup::replay
