#include "input/wheel_calibrator.h"

#include <cstdlib>

namespace pileup::viewer {
namespace {

/// Of 65,535: 55 degrees on a rim that turns through 900.
constexpr int kLeastTravel = 4000;

int reach(const AxisTravel& travel) { return std::abs(travel.full - travel.rest); }

}  // namespace

std::optional<WheelControl> WheelCalibrator::asking() const {
  if (next_ == result_.size()) return std::nullopt;
  return static_cast<WheelControl>(next_);
}

bool WheelCalibrator::moved() const { return reach(farthest_) >= kLeastTravel; }

/// Each way of an axis serves one control. So two pedals may share one, and a rim that is nudged
/// is not taken for a pedal.
bool WheelCalibrator::taken(const AxisTravel& travel) const {
  return std::ranges::any_of(result_, [&](const AxisTravel& other) {
    return other.device == travel.device && other.axis == travel.axis &&
           (other.full > other.rest) == (travel.full > travel.rest);
  });
}

void WheelCalibrator::watch(const AxisPositions& positions) {
  if (!asking()) return;
  for (const auto& [key, position] : positions) {
    const int rest = rest_.try_emplace(key, position).first->second;
    const AxisTravel travel{key.first, key.second, rest, position};
    if (reach(travel) > reach(farthest_) && !taken(travel)) farthest_ = travel;
  }
  const auto now = positions.find({farthest_.device, farthest_.axis});
  if (now == positions.end()) farthest_ = {};  // Unplugged.
  if (!moved()) return;
  const int way = farthest_.full > farthest_.rest ? 1 : -1;
  if ((now->second - farthest_.rest) * way < reach(farthest_) / 4)
    result_[next_++] = std::exchange(farthest_, {});
}

void WheelCalibrator::skip() {
  if (asking()) ++next_;
  farthest_ = {};
}

}  // namespace pileup::viewer
