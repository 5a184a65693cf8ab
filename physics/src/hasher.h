#pragma once

#include <bit>
#include <cstdint>

#include "pileup/physics/math.h"

namespace pileup {

/// FNV-1a over whole words. Both zeros hash alike, since instruction sets sign them differently.
class Hasher {
 public:
  void add(std::uint64_t word) {
    value_ = (value_ ^ word) * 0x100000001b3;
    value_ ^= value_ >> 32;
  }
  void add(double number) { add(std::bit_cast<std::uint64_t>(number + 0.0)); }
  void add(Position p) { add(p.x), add(p.y), add(p.z); }
  void add(Vec3 v) { add(Position{v.x, v.y, v.z}); }
  void add(Quat q) { add(Vec3{q.x, q.y, q.z}), add(double{q.w}); }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace pileup
