#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace pileup::app {

/// Calls a function again and again on a thread of its own, and logs what it throws.
class Repeater {
 public:
  Repeater(std::chrono::milliseconds pause, std::function<void()> step);
  ~Repeater();

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace pileup::app
