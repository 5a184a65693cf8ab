#pragma once

#include <chrono>

namespace pileup::viewer {

/// Paces frames, and lowers the resolution while they come too slowly.
class FrameClock {
 public:
  /// Waits out what is left of the shortest frame. Returns the seconds since the last call, but
  /// no more than a quarter.
  float tick(double shortest_frame_s);
  float frames_per_second() const { return 1 / mean_s_; }
  /// The share of the window's width and height that keeps 25 to 45 frames a second.
  float resolution() const { return resolution_; }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  float mean_s_ = 1.0F / 30, resolution_ = 1, since_change_s_ = 0;
};

}  // namespace pileup::viewer
