#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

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

/// The processor time that the calling thread has used, in milliseconds.
double thread_cpu_ms();

/// What frames cost, for --json.
class FrameReport {
 public:
  struct Frame {
    double own_ms = 0;     ///< All but the next.
    double opengl_ms = 0;  ///< Handing the frame to the driver, with what it does on this thread.
    double wall_ms = 0;
    std::size_t cars_in_view = 0;
    int draw_calls = 0;  ///< Of the world; the display over it adds a few.
  };
  /// Frames past the first 100,000 are left out.
  void add(const Frame& frame);
  std::string json(std::string_view device) const;

 private:
  std::vector<Frame> frames_;
};

}  // namespace pileup::viewer
