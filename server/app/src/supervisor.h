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
class Supervisor {
 public:
  /// Given SIGINT, SIGTERM or SIGHUP, or 0 four times a second. It must not wait.
  using Listener = std::function<void(int signal)>;

  Supervisor();
  ~Supervisor();

  /// With no listener, SIGINT and SIGTERM end the process.
  void listen(Listener listener);
  /// Ends the process then, finished or not. An earlier deadline stands, with the new status.
  void exit_within(std::chrono::milliseconds limit, int status);
  /// Drops the listener and calls exit_within(), with no signal in between.
  void stop_listening(std::chrono::milliseconds limit, int status);
  /// Runs `task`, whose time does not count against the deadline. Signals wait meanwhile.
  void off_the_clock(const std::function<void()>& task);

 private:
  void work();

  std::recursive_mutex mutex_;
  Listener listener_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  int status_ = 0;
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

}  // namespace pileup::app
