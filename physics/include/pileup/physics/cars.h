#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pileup/physics/car.h"

namespace pileup {

class CarSystem;
struct CarRows;

inline constexpr std::size_t kMaxCars = 1 << 20;
inline constexpr std::size_t kMaxCarSpecs = 256;
/// No point of a car moves faster than this, in m/s.
inline constexpr float kMaxCarSpeed = 300;

/// The cars of one World. A stale handle, NaN or absurd value throws InputError and changes
/// nothing. Between steps, many threads may call the const functions at once.
class Cars {
 public:
  std::uint32_t add_spec(const CarSpec& spec);
  /// Retunes a spec; its cars change at once.
  void set_spec(std::uint32_t index, const CarSpec& spec);
  std::span<const CarSpec> specs() const;

  /// Puts the car exactly where asked; free_spot() finds where there is room.
  CarId add(const CarDef& def);
  void remove(CarId car);
  bool contains(CarId car) const;
  /// Null if there is none.
  CarId find(std::string_view name) const;
  /// Every car, by rising index. Adding or removing one invalidates the span.
  std::span<const CarId> all() const;

  /// Holds until set again. Finite values out of range are clamped. Threads may set those of
  /// different cars at once, while others read anything but the controls.
  void set_controls(CarId car, const Controls& controls);
  Controls controls(CarId car) const;
  void set_filter(CarId car, Filter filter);
  Filter filter(CarId car) const;
  /// A ghost passes through other cars, but not through props.
  void set_ghost(CarId car, bool ghost);
  bool ghost(CarId car) const;
  std::uint32_t spec_index(CarId car) const;
  /// The car keeps its handle, place and velocity.
  void change_spec(CarId car, std::uint32_t spec);
  std::string_view name(CarId car) const;

  CarMotion motion(CarId car) const;
  /// From motion().position, along the world's axes.
  CarPoints points(CarId car) const;
  CarPoints dents(CarId car) const;
  CarState state(CarId car) const;
  void set_state(CarId car, const CarState& state);
  /// Bit i is set if the wheel of point i touched something in the last tick.
  unsigned grounded_wheels(CarId car) const;
  /// In N s, at the centre of mass.
  void apply_impulse(CarId car, Vec3 impulse);

  Crush crush(CarId car) const;
  /// 0 for a sound car, to 1 for a wreck. It rises whether or not the spec dents.
  float damage(CarId car) const;
  /// Replaces its crush with an even one.
  void set_damage(CarId car, float damage);
  void repair(CarId car);

  /// Stands the car, at rest, at `spawn`. It keeps its damage.
  void reset(CarId car, const Spawn& spawn);
  /// Counts the car's resets, those after its state went bad included.
  std::uint32_t resets(CarId car) const;
  /// Whether a car of this spec could stand there, on the ground and clear of walls and of every
  /// car but `ignored`.
  bool has_room(const Spawn& spawn, std::uint32_t spec, CarId ignored = {}) const;
  /// The spot with room that is nearest to `wanted` and has no wall between it and `wanted`.
  std::optional<Spawn> free_spot(const Spawn& wanted, std::uint32_t spec, CarId ignored = {}) const;
  /// Whether the car's hull overlaps another's, ghost or not.
  bool overlaps_another(CarId car) const;

  /// How many pairs of cars pushed each other in the last tick.
  std::size_t touching_pairs() const;

  /// Replaces `found` with the cars whose centres are within `radius`, in a repeatable order.
  void near(Position centre, float radius, std::vector<CarId>& found) const;

 private:
  friend class World;
  friend struct CarRows;
  explicit Cars(CarSystem& system) : system_(&system) {}
  CarSystem* system_;
};

}  // namespace pileup
