#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace pileup::app {

/// Calls a function again and again on a thread of its own, and logs what it throws.
class PeriodicThread {
 public:
  PeriodicThread(std::chrono::milliseconds pause, std::function<void()> step);

 private:
  std::jthread thread_;
};

}  // namespace pileup::app
