#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "pileup/base/log.h"

namespace pileup::core {

/// Work that other threads hand to the tick's thread.
class TaskQueue {
 public:
  static constexpr std::size_t kMostWaiting = 1024;

  /// Returns false if it is full or closed.
  bool push(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (closed_ || waiting_.size() == kMostWaiting) return false;
    waiting_.push_back(std::move(task));
    return true;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }

  void run() {
    {
      const std::lock_guard lock(mutex_);
      running_.swap(waiting_);
    }
    for (const std::function<void()>& task : running_) {
      try {
        task();
      } catch (const std::exception& error) {
        log::error("a task for the server failed: {}", error.what());
      }
    }
    running_.clear();
  }

 private:
  std::mutex mutex_;
  bool closed_ = false;
  std::vector<std::function<void()>> waiting_, running_;
};

}  // namespace pileup::core
