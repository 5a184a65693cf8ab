#pragma once

#include <cstdint>

namespace pileup {

/// Names one object. Indices are small and are reused; the generation tells holders apart, so a
/// handle to a removed object stays stale.
template <class Tag>
struct Handle {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;  ///< 0 is the null handle.

  explicit operator bool() const { return generation != 0; }
  bool operator==(const Handle&) const = default;
};

using CarId = Handle<struct CarTag>;
using PropId = Handle<struct PropTag>;
using JointId = Handle<struct JointTag>;

/// A car, a prop or, when both are null, the static world.
struct BodyId {
  CarId car;
  PropId prop;

  BodyId() = default;
  BodyId(CarId id) : car(id) {}
  BodyId(PropId id) : prop(id) {}
  explicit operator bool() const { return car || prop; }
  bool operator==(const BodyId&) const = default;
};

struct Filter {
  std::uint32_t self = 0xFFFFFFFF;
  std::uint32_t target = 0xFFFFFFFF;
  bool operator==(const Filter&) const = default;
};

constexpr bool collides(Filter a, Filter b) {
  return (a.self & b.target) != 0 && (a.target & b.self) != 0;
}

}  // namespace pileup
