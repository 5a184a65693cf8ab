// The events of specs, props, joints and crush.
#pragma once

#include "messages/fields.h"

namespace pileup::wire::messages {

inline void write(const SpecChange& change, PbEvent& event) {
  event.mutable_spec()->set_index(change.index);
  convert::put(change.spec, event.mutable_spec()->mutable_spec());
}

inline SpecChange read(OneofCase<PbEvent::kSpec>, const PbEvent& event) {
  const auto& from = event.spec();
  return {between(from.index(), 0, kMaxCarSpecs - 1.0, "a spec's index"),
          valid(convert::get(from.spec()))};
}

inline void write(const PropAdded& added, PbEvent& event) {
  put_body(added.id, event.mutable_prop_added()->mutable_id());
  convert::put(added.prop, event.mutable_prop_added()->mutable_prop());
  if (!added.origin) return;
  pb::PartOrigin& to = *event.mutable_prop_added()->mutable_origin();
  put_body(added.origin->car, to.mutable_car());
  to.set_owner(added.origin->owner);
  to.set_spec(added.origin->spec);
  to.set_part(static_cast<std::uint32_t>(added.origin->part));
}

inline PropAdded read(OneofCase<PbEvent::kPropAdded>, const PbEvent& event) {
  const auto& from = event.prop_added();
  PropAdded added{get_prop_id(from.id()), convert::get(from.prop())};
  validate(added.prop.def);
  if (const pb::PartOrigin& origin = from.origin(); from.has_origin()) {
    added.origin = {get_body(origin.car()).car, origin.owner(),
                    between(origin.spec(), 0, kMaxCarSpecs - 1.0, "a spec's index"),
                    convert::car_part(origin.part())};
  }
  return added;
}

inline void write(const CarCrush& car, PbEvent& event) {
  pb::CarCrush& to = *event.mutable_crush();
  put_body(car.car, to.mutable_car());
  to.mutable_depths()->assign(car.crush.depths.begin(), car.crush.depths.end());
  to.set_hanging(car.crush.hanging);
  to.set_lost(car.crush.lost);
}

inline CarCrush read(OneofCase<PbEvent::kCrush>, const PbEvent& event) {
  const auto& from = event.crush();
  const auto parts = [](std::uint32_t bits) {
    return static_cast<PartSet>(between(bits, 0, (1 << kCarParts) - 1, "a set of parts"));
  };
  CarCrush car{get_body(from.car()).car, {{}, parts(from.hanging()), parts(from.lost())}};
  if (!car.car) convert::refuse("a car's id", "is missing");
  if (from.depths().size() != kCrushPlaces) convert::refuse("a crush", "has the wrong length");
  std::ranges::copy(from.depths(), car.crush.depths.begin());
  return car;
}

inline void write(const PropRemoved& removed, PbEvent& event) {
  put_body(removed.id, event.mutable_prop_removed());
}

inline PropRemoved read(OneofCase<PbEvent::kPropRemoved>, const PbEvent& event) {
  return {get_prop_id(event.prop_removed())};
}

inline void write(const PropPose& prop, PbEvent& event) {
  pb::PropPose& to = *event.mutable_prop_pose();
  put_body(prop.id, to.mutable_id());
  to.set_tick(prop.tick);
  convert::put(prop.pose, to.mutable_pose());
  to.set_asleep(prop.asleep);
}

inline PropPose read(OneofCase<PbEvent::kPropPose>, const PbEvent& event) {
  const auto& from = event.prop_pose();
  return {get_prop_id(from.id()), tick_number(from.tick()), get_unit_pose(from.pose()),
          from.asleep()};
}

inline void write(const JointUpdate& joint, PbEvent& event) {
  pb::JointUpdate& to = *event.mutable_joint();
  to.set_index(joint.id.index);
  to.set_generation(joint.id.generation);
  to.set_removed(joint.removed);
  if (joint.removed) return;
  to.set_broken(joint.broken);
  convert::put(joint.def, to.mutable_joint());
  put_body(joint.ends[0].body, to.mutable_a());
  convert::put(joint.ends[0].frame, to.mutable_frame_a());
  put_body(joint.ends[1].body, to.mutable_b());
  convert::put(joint.ends[1].frame, to.mutable_frame_b());
}

inline JointUpdate read(OneofCase<PbEvent::kJoint>, const PbEvent& event) {
  const auto& from = event.joint();
  JointUpdate joint{{between(from.index(), 0, kMaxJoints - 1.0, "a joint's index"),
                     between(from.generation(), 1, 0x1p32, "a joint's generation")},
                    from.removed()};
  if (joint.removed) return joint;
  joint.broken = from.broken();
  joint.def = valid(convert::get(from.joint()));
  joint.ends = {JointEnd{get_body(from.a()), get_unit_pose(from.frame_a())},
                JointEnd{get_body(from.b()), get_unit_pose(from.frame_b())}};
  return joint;
}

}  // namespace pileup::wire::messages
