#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pileup::viewer {

/// The processor time that the calling thread has used, in milliseconds.
double thread_cpu_ms();

/// What frames cost, for --json.
class FrameReport {
 public:
  struct FrameCost {
    double own_ms = 0;     ///< All but the next.
    double opengl_ms = 0;  ///< Handing the frame to the driver, with what it does on this thread.
    double wall_ms = 0;
    std::size_t cars_in_view = 0;
    int draw_calls = 0;  ///< Of the world; the display over it adds a few.
  };
  /// Frames past the first 100,000 are left out.
  void add(const FrameCost& frame);
  std::string json(std::string_view device) const;

 private:
  std::vector<FrameCost> frames_;
};

}  // namespace pileup::viewer
