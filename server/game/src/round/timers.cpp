#include "round/timers.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/physics/error.h"

namespace pileup::game {

TimerId Timers::add(std::uint64_t due_tick, std::uint64_t period, TimerCallback callback) {
  if (!callback) throw InputError("a timer needs a callback");
  if (timers_.size() == kMaxTimers)
    throw InputError(fmt::format("{} timers at most can be set at once", kMaxTimers));
  timers_.push_back(
      {++last_id_, due_tick, period, std::make_shared<TimerCallback>(std::move(callback))});
  return last_id_;
}

void Timers::cancel(TimerId id) {
  std::erase_if(timers_, [&](const Timer& timer) { return timer.id == id; });
}

void Timers::run_due(Match& match) {
  for (auto timer = timers_.begin(); timer != timers_.end();) {
    if (timer->due_tick > match.tick()) {
      ++timer;
      continue;
    }
    const Timer due = *timer;
    timer->due_tick += due.period;
    if (due.period == 0) timers_.erase(timer);
    (*due.callback)(match);
    timer = std::ranges::upper_bound(timers_, due.id, {}, &Timer::id);
  }
}

}  // namespace pileup::game
