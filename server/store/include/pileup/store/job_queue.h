#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace pileup::store {

/// Runs slow jobs in order on a thread of its own, so that the tick never waits for them. What is
/// queued is finished on destruction.
class JobQueue {
 public:
  /// `purpose` names it in the log, where a job that throws is reported.
  JobQueue(std::string purpose, std::size_t capacity);

  /// Never waits. If the queue is full, logs that the job is dropped and returns false.
  bool add(std::function<void()> job);
  /// Waits until no job is queued or running. False if `limit` passes first.
  bool finish(std::chrono::milliseconds limit);

 private:
  void work(const std::stop_token& stop);

  const std::string purpose_;
  const std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::condition_variable finished_;
  std::deque<std::function<void()>> jobs_;
  bool running_ = false;
  std::jthread thread_;
};

}  // namespace pileup::store
