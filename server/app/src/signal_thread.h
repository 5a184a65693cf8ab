#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace pileup::app {

/// Takes the process's signals on a thread of its own, and ends the process if it is too slow to
/// stop. Make it before any other thread, so that they inherit its mask.
class SignalThread {
 public:
  /// Given SIGINT, SIGTERM or SIGHUP, or 0 four times a second. It must not wait.
  using SignalHandler = std::function<void(int signal)>;

  SignalThread();
  ~SignalThread();

  /// With no handler, SIGINT and SIGTERM end the process.
  void set_handler(SignalHandler handler);
  /// Ends the process then, finished or not. An earlier deadline stands, with the new status.
  void exit_within(std::chrono::milliseconds limit, int status);
  /// Drops the handler and calls exit_within(), with no signal in between.
  void drop_handler(std::chrono::milliseconds limit, int status);
  /// Runs `task`, whose time does not count against the deadline. Signals wait meanwhile.
  void pause_deadline_during(const std::function<void()>& task);

 private:
  void work();

  std::recursive_mutex mutex_;
  SignalHandler handler_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  int status_ = 0;
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

}  // namespace pileup::app
