// The client's copy of the server's bodies, as far as it has been told of them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "interpolation_buffer.h"
#include "level_store.h"
#include "pileup/wire/snapshot.h"

namespace pileup::sdk {

/// Of the props that a mode adds. A server that sends more is not believed.
inline constexpr std::size_t kMaxAddedPropBytes = std::size_t{128} << 20;

/// Orders cars and props by index, and tells the holders of one index apart.
using BodyKey = std::pair<std::uint64_t, std::uint32_t>;
BodyKey key_of(BodyId body);

struct ReplicaCar {
  wire::CarTraits traits;
  /// What it looked like until this server time, since it may be drawn in the past.
  wire::CarTraits before_crash;
  double crashed_at = 0;
  std::uint16_t slot = 0;
  bool near = false;  ///< Its last update was as one of the closest, with all its detail.
  CarPoints dented_shape{};
  Vec3 spin;
  InterpolationBuffer buffer;
};

struct ReplicaProp {
  PropId id;
  std::shared_ptr<const LevelProp> look;
  float radius = 0;
  std::size_t added_bytes = 0;
  bool ball = false;
  std::optional<PartOrigin> origin;
  bool fallen = false;  ///< Off its car for good: a mended car can hang the same part again.
  bool in_view = false;
  bool asleep = true;
  double born = 0;  ///< The server time when it was first seen, if it is fleeting.
  Vec3 spin;
  InterpolationBuffer buffer;

  /// It came in a snapshot, and goes when it leaves the view.
  bool fleeting() const { return ball || origin; }
};

struct ReplicaJoint {
  JointId id;
  std::shared_ptr<const JointDef> def;  ///< Another object after each change.
  std::array<JointEnd, 2> ends{};
  bool broken = false;
};

class Replica {
 public:
  /// Starts with the level's props and joints, and no cars.
  Replica(const BuiltLevel& built, int tick_rate);

  /// Each throws InputError for what a server cannot mean.
  void apply(const wire::Snapshot& snapshot);
  void apply(const wire::SpecChange& change);
  void apply(const wire::PropAdded& added);
  void apply(const wire::PropRemoved& removed);
  void apply(const wire::PropPose& pose);
  void apply(const wire::JointUpdate& update);

  /// Each gives null if there is none.
  const ReplicaCar* find(CarId car) const;
  const ReplicaProp* find(PropId prop) const;
  /// The car that a part still hangs from; null for any other prop.
  const ReplicaCar* hung_from(const ReplicaProp& prop) const;
  /// Replaces `found` with the joints that hold `body`, broken or not.
  void joints_of(BodyId body, std::vector<const ReplicaJoint*>& found) const;

  std::vector<CarSpec> specs;
  std::uint32_t spec_changes = 0;
  CarId own_car;
  std::map<std::uint32_t, ReplicaCar> cars;  ///< By index, as are the next two.
  std::map<std::uint32_t, ReplicaProp> props;
  std::map<std::uint32_t, ReplicaJoint> joints;

 private:
  /// A spec is announced reliably, and so may come after its car; and a car at rest comes only
  /// once.
  struct EarlyCar {
    wire::CarUpdate update;
    wire::CarTraits traits;
    double time = 0;
  };

  void update_car(const wire::CarUpdate& update, double time);
  void drop_car(std::uint16_t slot);
  void update_prop(const wire::PropUpdate& update, double time);
  void drop_prop(std::uint16_t slot);
  ReplicaProp& put_prop(PropId id, std::shared_ptr<const LevelProp> look);
  void erase_prop(std::uint32_t index);
  void put_joint(ReplicaJoint joint);
  void erase_joint(std::uint32_t index);

  double tick_s_;
  std::vector<CarId> car_slots_;
  std::vector<PropId> prop_slots_;
  std::map<std::uint16_t, EarlyCar> early_cars_;             ///< By slot.
  std::set<std::pair<BodyKey, std::uint32_t>> attachments_;  ///< Body and joint index.
  std::size_t added_bytes_ = 0;
};

}  // namespace pileup::sdk
