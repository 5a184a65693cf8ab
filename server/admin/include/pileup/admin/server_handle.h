#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "pileup/server/server.h"

namespace pileup::admin {

/// The tick did not get to a request, which was then not carried out.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Status {
  std::string name;
  std::string address;
  std::string key;
  std::string level;
  std::vector<std::string> modes;
  Round round;
  int tick_rate = 0;
  std::uint32_t max_players = 0;
  bool draining = false;
  bool healthy = true;
  double uptime_s = 0;  ///< When this was read.
  ServerStats stats;
};

/// About a second of the server's life.
struct HistorySample {
  double uptime_s = 0;
  double tick_ms = 0;
  double tick_p99_ms = 0;
  double kbit_in = 0;
  double kbit_out = 0;
  std::uint32_t players = 0;
};

/// Lets other threads use a running Server, and notices when its tick is stuck.
class ServerHandle {
 public:
  using SteadyClock = std::chrono::steady_clock;
  static constexpr std::size_t kSamplesKept = 120;
  static constexpr std::size_t kLeaversKept = 200;

  /// Make it before the server runs, and keep it until the server has stopped.
  ServerHandle(Server& server, SteadyClock::duration stuck_after);

  /// Runs `task` between two ticks and gives what it returns or throws. Throws Unavailable if the
  /// tick is stuck or has ended.
  template <class Task>
  auto call(Task task) {
    std::packaged_task<decltype(task(server_))()> packaged([&] { return task(server_); });
    auto result = packaged.get_future();
    if (known_stuck() || !run_on_tick([&] { packaged(); }, stuck_after_)) {
      throw Unavailable("the server's tick is stuck or has stopped");
    }
    return result.get();
  }

  /// Asks the tick for a sign of life, and does not wait. Call it a few times a second.
  void heartbeat();
  /// The server has stopped: calls that wait give up.
  void close() { closed_ = true; }

  /// As of the last heartbeat.
  Status last_status() const;
  /// As of now or, if the tick is slow to answer, of the last heartbeat.
  Status status();
  std::vector<HistorySample> history() const;

  // These three are for the tick's thread: a hook, or a task that call() runs.

  /// Rises when the level changes, and from one run of the server to the next.
  std::uint64_t level_serial();
  void note_left(const Visitor& who);
  /// The last who left, newest first, each key once. Some may have come back.
  const std::deque<Visitor>& leavers() const { return leavers_; }

 private:
  bool run_on_tick(const std::function<void()>& task, SteadyClock::duration patience);
  void read_status();
  bool known_stuck() const { return heartbeat_pending_ && !last_status().healthy; }

  Server& server_;
  const SteadyClock::duration stuck_after_;
  const SteadyClock::time_point started_ = SteadyClock::now();
  std::atomic<bool> heartbeat_pending_{false};
  std::atomic<bool> closed_{false};
  std::weak_ptr<const Level> level_;
  std::uint64_t level_serial_;
  std::deque<Visitor> leavers_;

  mutable std::mutex mutex_;
  Status status_;
  Status sampled_;  ///< What the newest sample was made from.
  SteadyClock::time_point last_answer_;
  std::deque<HistorySample> history_;
};

}  // namespace pileup::admin
