#include "round/markers.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

/// Empty if its body has gone.
std::optional<Position> marker_position(const World& world, const Marker& marker) {
  const auto [car, prop] = marker.body;
  if (world.cars().contains(car)) return world.cars().motion(car).position;
  if (world.props().contains(prop)) return world.props().pose(prop).position;
  return marker.body ? std::nullopt : std::optional(marker.position);
}

}  // namespace

std::size_t Markers::index_of(std::string_view name, TeamId team) const {
  const auto same = [&](const MarkerChange& m) { return m.team == team && m.marker.name == name; };
  return static_cast<std::size_t>(std::ranges::find_if(markers_, same) - markers_.begin());
}

void Markers::set(Marker marker, TeamId team) {
  marker.label = plain_text(marker.label, kMaxCaptionBytes);
  validate(marker);
  if (!marker_position(world_, marker)) throw InputError("body: it is not in the world");
  const std::size_t index = index_of(marker.name, team);
  if (index == kMaxMarkers)
    throw InputError(fmt::format("a round has {} markers at most", kMaxMarkers));
  if (index == markers_.size()) {
    markers_.emplace_back();
    inside_.emplace_back();
  } else if (markers_[index].marker == marker) {
    return;
  }
  events_.markers.push_back(markers_[index] = {std::move(marker), team});
}

void Markers::remove(std::string_view name, TeamId team) {
  if (const std::size_t index = index_of(name, team); index < markers_.size()) erase(index);
}

void Markers::erase(std::size_t index) {
  events_.markers.emplace_back(std::move(markers_[index])).removed = true;
  markers_.erase(markers_.begin() + static_cast<std::ptrdiff_t>(index));
  inside_.erase(inside_.begin() + static_cast<std::ptrdiff_t>(index));
}

std::span<const Markers::ZoneCrossing> Markers::after_step() {
  for (std::size_t i = markers_.size(); i-- > 0;) {
    if (!marker_position(world_, markers_[i].marker)) erase(i);
  }
  crossings_.clear();
  for (std::size_t i = 0; i < markers_.size(); ++i) {
    const Marker& marker = markers_[i].marker;
    near_.clear();
    if (marker.radius > 0)
      world_.cars().near(*marker_position(world_, marker), marker.radius, near_);
    std::erase(near_, marker.body.car);
    std::ranges::sort(near_, {}, &CarId::index);
    const auto report = [&](std::span<const CarId> these, std::span<const CarId> not_in, bool in) {
      for (const CarId car : these) {
        const auto found = std::ranges::lower_bound(not_in, car.index, {}, &CarId::index);
        if (found == not_in.end() || *found != car) crossings_.push_back({marker.name, car, in});
      }
    };
    report(inside_[i], near_, false);
    report(near_, inside_[i], true);
    inside_[i] = near_;
  }
  return crossings_;
}

}  // namespace pileup::game
