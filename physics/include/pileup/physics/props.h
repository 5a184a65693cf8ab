#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "pileup/physics/prop.h"

namespace pileup {

class RigidSystem;

inline constexpr std::size_t kMaxProps = 1 << 18;

/// The props of one World. A stale handle, NaN or absurd value throws InputError and changes
/// nothing. Whatever disturbs a prop wakes it, and all that it touches or is joined to.
class Props {
 public:
  PropId add(const PropDef& def);
  /// Removes its joints too.
  void remove(PropId prop);
  bool contains(PropId prop) const;
  /// Null if there is none.
  PropId find(std::string_view name) const;
  /// Every prop, by rising index. Adding or removing one invalidates the span.
  std::span<const PropId> all() const;

  /// As added, but with the present filter and motion. Its pose is the starting one.
  const PropDef& def(PropId prop) const;
  void set_filter(PropId prop, Filter filter);
  /// Becoming fixed stops it. A mirror of another world can so freeze what it need not simulate.
  void set_motion(PropId prop, Motion motion);

  Pose pose(PropId prop) const;
  PropState state(PropId prop) const;
  /// Works on fixed props too, which ignore the velocity and spin.
  void set_state(PropId prop, const PropState& state);
  /// Differs from pose().position unless the shapes are balanced about the prop's own origin.
  Position centre_of_mass(PropId prop) const;

  /// In N s, at the centre of mass. Only moving props yield to impulses.
  void apply_impulse(PropId prop, Vec3 impulse);
  void apply_impulse(PropId prop, Vec3 impulse, Position where);
  /// In N m s, in world axes.
  void apply_angular_impulse(PropId prop, Vec3 impulse);

  /// True for a fixed prop. One that sleeps keeps its pose exactly and costs no time.
  bool asleep(PropId prop) const;
  /// Putting a prop to sleep stops it. It wakes again if what it touches or is joined to is awake.
  void set_asleep(PropId prop, bool asleep);

  /// The props that the last step simulated, those that it put to sleep among them, and those
  /// added or given a state just before it. Each appears once; some may since have been removed.
  std::span<const PropId> moved() const;
  /// Replaces `found` with the props whose boxes come within `radius`, in a repeatable order.
  void near(Position centre, float radius, std::vector<PropId>& found) const;

 private:
  friend class World;
  friend struct PartProps;
  explicit Props(RigidSystem& system) : system_(&system) {}
  RigidSystem* system_;
};

}  // namespace pileup
