#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pileup/physics/car.h"

namespace pileup::bots {

/// Where a swarm's own cars are, for the bots that skim their snapshots and so see no others.
class Crowd {
 public:
  struct Member {
    CarMotion motion;
    double time = 0;  ///< When that was true, on the hubs' clock.
    const void* driver = nullptr;
  };

  /// Takes the members, and leaves some earlier ones in their place.
  void replace(std::vector<Member>& members);
  /// Replaces `found` with those within `radius` of `self`, as of its time: as many of the closest
  /// as a snapshot always has.
  void near(const Member& self, float radius, std::vector<CarMotion>& found) const;

 private:
  struct Entry {
    std::uint64_t cell = 0;
    std::uint32_t member = 0;
    float x = 0, z = 0;
  };

  std::vector<Member> members_;
  std::vector<Entry> entries_;  ///< By cell.
};

}  // namespace pileup::bots
