#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "car/car_body.h"
#include "hasher.h"
#include "pileup/physics/events.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/workers.h"

namespace pileup {

namespace car {
struct Fleet;
}

/// Tells cars that look for a spot about the props. Either may be empty.
struct PropProbes {
  /// How far below `from` a fixed prop is, if within `depth`.
  std::function<std::optional<float>(Position from, float depth)> floor_below;
  /// Whether a box of this full size overlaps a prop.
  std::function<bool(const Pose& pose, Vec3 size)> overlaps;
};

/// Steps the cars of a world, and is the props' way to reach them. Cars are named by CarId::index.
/// `Cars` is its public face, and instruction_sets() is defined with it.
class CarSystem {
 public:
  /// Starts with no specs. Throws InputError if this machine cannot run `simd`.
  CarSystem(const Ground& ground, Workers& workers, int tick_rate, std::string_view simd);
  ~CarSystem();

  /// Adds the hits between cars, and of cars on the ground, to `contacts`.
  void step(std::vector<Contact>& contacts);

  CarId id(std::uint32_t car) const;
  /// The centre of mass.
  Position position(std::uint32_t car) const;
  /// No point or wheel of the car gets farther than this from position() in the next tick.
  float reach(std::uint32_t car) const;
  CarBody body(std::uint32_t car) const;
  /// Replaces `found` with the cars whose reach touches `box`, in a repeatable order.
  void overlap(const Bounds& box, std::vector<std::uint32_t>& found) const;

  /// Changes the points' velocities, before a step.
  void push(std::uint32_t car, const CarPoints& velocity_changes);
  /// Moves the points without changing their velocities, to undo an overlap.
  void shift(std::uint32_t car, const CarPoints& offsets);
  /// For the next step, the wheel stands on this if it is nearer than the ground.
  void support(std::uint32_t car, int wheel, const WheelSupport& surface);
  /// Dents the car if the hit was hard enough. `normal` points into the car, and `speed` is the
  /// change in the car's velocity that the hit made.
  void dent(std::uint32_t car, Position where, Vec3 normal, float speed);

  /// Those that pushed each other in the last step.
  std::size_t touching_pairs() const;
  void hash(Hasher& hasher) const;
  std::string_view simd() const;

  void set_prop_probes(PropProbes probes);

  car::Fleet& fleet() { return *fleet_; }

 private:
  struct Stages;
  std::unique_ptr<car::Fleet> fleet_;
  std::unique_ptr<Stages> stages_;
};

}  // namespace pileup
