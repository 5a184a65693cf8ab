#pragma once

#include <memory>
#include <vector>

#include "pileup/game/mode.h"

namespace pileup::game {

class Timers {
 public:
  /// A `period` of 0 calls back once.
  TimerId add(std::uint64_t due_tick, std::uint64_t period, TimerCallback callback);
  void cancel(TimerId id);
  /// In the order in which they were set. Callbacks may set and cancel timers.
  void run_due(Match& match);

 private:
  struct Timer {
    TimerId id;
    std::uint64_t due_tick, period;
    std::shared_ptr<TimerCallback> callback;  ///< Shared, so that it can cancel itself.
  };

  std::vector<Timer> timers_;  ///< By rising id.
  TimerId last_id_ = 0;
};

}  // namespace pileup::game
