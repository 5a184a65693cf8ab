#include "app/frame_clock.h"

#include <algorithm>
#include <thread>

namespace pileup::viewer {

float FrameClock::tick(double shortest_frame_s) {
  std::this_thread::sleep_until(last_ + std::chrono::duration<double>(shortest_frame_s));
  const auto now = std::chrono::steady_clock::now();
  const float seconds = std::min(std::chrono::duration<float>(now - last_).count(), 0.25F);
  last_ = now;
  mean_s_ += (seconds - mean_s_) * 0.1F;
  since_change_s_ += seconds;
  const float step = mean_s_ > 1.0F / 25 ? -0.125F : mean_s_ < 1.0F / 45 ? 0.125F : 0;
  if (step != 0 && since_change_s_ > 2) {
    resolution_ = std::clamp(resolution_ + step, 0.5F, 1.0F);
    since_change_s_ = 0;
  }
  return seconds;
}

}  // namespace pileup::viewer
