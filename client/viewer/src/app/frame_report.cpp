#include "app/frame_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "pileup/base/text.h"

namespace pileup::viewer {

double thread_cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

void FrameReport::add(const FrameCost& frame) {
  if (frames_.size() < 100'000) frames_.push_back(frame);
}

std::string FrameReport::json(std::string_view device) const {
  const auto percentile = [&](auto FrameCost::*field, std::size_t percent) {
    std::vector<double> values;
    for (const FrameCost& frame : frames_) values.push_back(static_cast<double>(frame.*field));
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[values.size() * percent / 100];
  };
  const auto spread = [&](double FrameCost::*field) {
    return fmt::format(R"({{"p50":{:.3f},"p99":{:.3f}}})", percentile(field, 50),
                       percentile(field, 99));
  };
  std::string name = plain_text(device);
  std::erase_if(name, [](char c) { return c == '"' || c == '\\'; });
  return fmt::format(
      R"({{"frames":{},"cars_in_view":{:.0f},"draw_calls":{:.0f},"own_cpu_ms":{},"opengl_cpu_ms":{},)"
      R"("frame_ms":{},"device":"{}"}})",
      frames_.size(), percentile(&FrameCost::cars_in_view, 50),
      percentile(&FrameCost::draw_calls, 50), spread(&FrameCost::own_ms),
      spread(&FrameCost::opengl_ms), spread(&FrameCost::wall_ms), name);
}

}  // namespace pileup::viewer
