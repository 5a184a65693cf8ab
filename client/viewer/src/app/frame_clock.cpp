#include "app/frame_clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "pileup/base/text.h"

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

double thread_cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

void FrameReport::add(const Frame& frame) {
  if (frames_.size() < 100'000) frames_.push_back(frame);
}

std::string FrameReport::json(std::string_view device) const {
  const auto percentile = [&](auto Frame::*field, std::size_t percent) {
    std::vector<double> values;
    for (const Frame& frame : frames_) values.push_back(static_cast<double>(frame.*field));
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[values.size() * percent / 100];
  };
  const auto spread = [&](double Frame::*field) {
    return fmt::format(R"({{"p50":{:.3f},"p99":{:.3f}}})", percentile(field, 50),
                       percentile(field, 99));
  };
  std::string name = plain_text(device);
  std::erase_if(name, [](char c) { return c == '"' || c == '\\'; });
  return fmt::format(
      R"({{"frames":{},"cars_in_view":{:.0f},"draw_calls":{:.0f},"own_cpu_ms":{},"opengl_cpu_ms":{},)"
      R"("frame_ms":{},"device":"{}"}})",
      frames_.size(), percentile(&Frame::cars_in_view, 50), percentile(&Frame::draw_calls, 50),
      spread(&Frame::own_ms), spread(&Frame::opengl_ms), spread(&Frame::wall_ms), name);
}

}  // namespace pileup::viewer
