#pragma once

#include <vector>

#include "pileup/game/tick_events.h"
#include "pileup/physics/world.h"

namespace pileup::game {

/// A round's markers, and which cars are in those that are zones.
class Markers {
 public:
  struct ZoneCrossing {
    std::string name;
    CarId car;
    bool inside;
  };

  Markers(const World& world, TickEvents& events) : world_(world), events_(events) {}

  void set(Marker marker, TeamId team);
  void remove(std::string_view name, TeamId team);
  /// Drops the markers whose bodies have gone, and gives the cars that entered or left a zone.
  std::span<const ZoneCrossing> after_step();
  std::span<const MarkerChange> all() const { return markers_; }

 private:
  std::size_t index_of(std::string_view name, TeamId team) const;
  void erase(std::size_t index);

  const World& world_;
  TickEvents& events_;
  std::vector<MarkerChange> markers_;
  std::vector<std::vector<CarId>> inside_;  ///< By marker, each by rising index.
  std::vector<ZoneCrossing> crossings_;
  std::vector<CarId> near_;
};

}  // namespace pileup::game
