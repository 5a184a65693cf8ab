// Standing cars on the ground, and finding room for them.
#pragma once

#include <mutex>
#include <optional>

#include "car/fleet.h"

namespace pileup::car {

/// A car at rest on its springs, tilted to the ground if there is any at the spot. On a kinematic
/// prop, to be at rest is to move with it.
CarState standing_state(const Fleet& fleet, const Spawn& spawn, std::uint32_t spec,
                        const CarPoints& dents, Vec3 velocity);

/// `ignored` may be kNoCar, here and below.
bool has_room(const Fleet& fleet, const Spawn& spawn, std::uint32_t spec, std::uint32_t ignored);

/// Finds the spot with room that is nearest to a wanted one. Many threads may ask at once.
class SpotFinder {
 public:
  explicit SpotFinder(const Fleet& fleet) : fleet_(fleet) {}

  std::optional<Spawn> find(const Spawn& wanted, std::uint32_t spec, std::uint32_t ignored);
  void forget() { searches_.clear(); }

 private:
  /// Lets a run of searches round one place, with nothing moving between them, resume.
  struct SpotSearch {
    Spawn wanted;
    std::uint32_t spec = 0;
    int ring = 1, step = 0;
  };

  const Fleet& fleet_;
  std::mutex mutex_;
  std::array<std::uint64_t, 2> layout_{};
  std::vector<SpotSearch> searches_;
};

/// `hull` is from `centre`.
bool overlaps_a_car(const Fleet& fleet, Position centre, const OrientedBox& hull,
                    std::uint32_t ignored);

void reset(Fleet& fleet, std::uint32_t car, const Spawn& spawn);

}  // namespace pileup::car
