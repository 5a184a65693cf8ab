#pragma once

#include <chrono>
#include <memory>
#include <string_view>

namespace pileup::app {

struct LogLimits {
  std::size_t waiting_lines = 4096;  ///< Further lines are dropped, and counted in the log.
  /// In each window, a line is written this many times and then only counted. Warnings and errors
  /// that differ only in their numbers count as the same line.
  int repeats = 5;
  std::chrono::milliseconds window{10'000};
};

/// While it lives, the log goes to `descriptor` from a thread of its own, so that no caller waits
/// for a full disk or a reader that has stopped.
class DaemonLog {
 public:
  explicit DaemonLog(int descriptor, const LogLimits& limits = {});
  /// Writes what is waiting, unless the reader takes too long.
  ~DaemonLog();

  /// Takes the values of the settings log_level and log_format.
  void configure(std::string_view level, std::string_view format);

 private:
  class Sink;
  std::shared_ptr<Sink> sink_;
};

}  // namespace pileup::app
