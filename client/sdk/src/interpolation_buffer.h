// One body's motion between, and a little beyond, the snapshots that told of it.
#pragma once

#include <cstdint>
#include <vector>

#include "pileup/physics/car.h"

namespace pileup::sdk {

/// A far body comes twice a second, so this outlasts three losses in a row. It then stands.
inline constexpr double kMostExtrapolationS = 2;

/// For the bodies that are drawn at the player's time.
inline constexpr double kCorrectionHalfLifeS = 0.05;

/// A body at one instant.
struct Keyframe {
  double time = 0;  ///< Server time.
  Pose pose;
  Vec3 velocity;
  /// A car's points in its own frame. Blending these apart from the rotation is what keeps a
  /// spinning car from shrinking.
  CarPoints shape{};
  Controls controls;
  std::uint32_t resets = 0;
};

/// `share` runs from 0 at `from` to 1 at `to`. What cannot be blended is the nearer one's.
Keyframe blend(const Keyframe& from, const Keyframe& to, float share);

/// The rotation of a steady `spin`, in rad/s, over `seconds`.
Quat turn_by(Vec3 spin, float seconds);
/// The steady spin that takes `from` to `to` in `seconds`.
Vec3 spin_between(Quat from, Quat to, float seconds);

/// Hides a jump in a body's pose by spreading it over a moment.
class ErrorSmoother {
 public:
  /// The body was at `before`, and turns out to be at `after`. A jump too large to hide is shown.
  void absorb(const Pose& before, const Pose& after);
  /// After each `half_life_s`, half of what is hidden has been shown, unless the body would
  /// slide visibly fast.
  void fade(double elapsed_s, double half_life_s);
  void clear() { *this = {}; }
  Pose apply(const Pose& pose) const;

 private:
  Vec3 shift_;
  Quat turn_;
};

class InterpolationBuffer {
 public:
  /// Keyframes may come in any order.
  void add(const Keyframe& keyframe);
  /// For a car whose spec has changed.
  void reshape(const CarPoints& shape) {
    for (Keyframe& keyframe : keyframes_) keyframe.shape = shape;
  }
  /// The body as it should be drawn. `time` does not go back from call to call.
  Keyframe sample(double time);
  /// The best guess, with no smoothing.
  Keyframe at(double time) const;
  /// From the two newest keyframes.
  Vec3 spin() const;

  bool empty() const { return keyframes_.empty(); }
  const Keyframe& newest() const { return keyframes_.back(); }
  /// The keyframe before the newest, if the two tell of one unbroken motion.
  const Keyframe* previous() const;

 private:
  Keyframe extrapolate(double time) const;

  std::vector<Keyframe> keyframes_;  ///< By rising time.
  ErrorSmoother smoother_;
  double drawn_time_ = 0;
  bool drawn_ = false;
};

}  // namespace pileup::sdk
