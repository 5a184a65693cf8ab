#include "pileup/admin/server_handle.h"

#include "pileup/server/game_of.h"

namespace pileup::admin {
namespace {

HistorySample sample_between(const Status& before, const Status& after) {
  const ServerStats &old = before.stats, &now = after.stats;
  const double kbit_per_byte = 0.008 / (after.uptime_s - before.uptime_s);
  const auto ticks = static_cast<double>(now.ticks - old.ticks);
  return {.uptime_s = after.uptime_s,
          .tick_ms = ticks > 0 ? 1000 * (now.tick_seconds - old.tick_seconds) / ticks : 0,
          .tick_p99_ms = ticks > 0 ? now.tick_p99_ms : 0,
          .kbit_in = static_cast<double>(now.bytes_in - old.bytes_in) * kbit_per_byte,
          .kbit_out = static_cast<double>(now.bytes_out - old.bytes_out) * kbit_per_byte,
          .players = now.players};
}

}  // namespace

ServerHandle::ServerHandle(Server& server, SteadyClock::duration stuck_after)
    : server_(server),
      stuck_after_(stuck_after),
      level_serial_(static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch() /
                                               std::chrono::milliseconds(1))) {
  status_.address = server.address();
  status_.key = server.key();
  status_.modes = game_of(server).mode_names();
  status_.tick_rate = server.world().tick_rate();
  read_status();
}

bool ServerHandle::run_on_tick(const std::function<void()>& task, SteadyClock::duration patience) {
  // Whichever side claims it first decides whether the task runs, so a task that was given up on
  // never touches the caller's frame.
  struct PostedTask {
    std::atomic<bool> claimed{false};
    std::promise<void> done;
  };
  const auto shared = std::make_shared<PostedTask>();
  const std::future<void> done = shared->done.get_future();
  const bool posted = server_.post([shared, &task] {
    if (shared->claimed.exchange(true)) return;
    task();
    shared->done.set_value();
  });
  if (!posted) return false;

  const SteadyClock::time_point deadline = SteadyClock::now() + patience;
  while (done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if ((closed_ || SteadyClock::now() > deadline) && !shared->claimed.exchange(true)) return false;
  }
  return true;
}

void ServerHandle::read_status() {
  ServerStats stats = server_.stats();
  const std::lock_guard lock(mutex_);
  last_answer_ = SteadyClock::now();
  status_.name = server_.settings().name;
  status_.level = server_.level().name;
  status_.round = server_.round();
  status_.max_players = server_.settings().max_players;
  status_.draining = server_.draining();
  status_.uptime_s = std::chrono::duration<double>(last_answer_ - started_).count();
  status_.stats = std::move(stats);
}

void ServerHandle::heartbeat() {
  if (!heartbeat_pending_.exchange(true)) {
    const bool posted = server_.post([this] {
      read_status();
      heartbeat_pending_ = false;
    });
    if (!posted) heartbeat_pending_ = false;
  }

  const std::lock_guard lock(mutex_);
  if (status_.uptime_s - sampled_.uptime_s < 0.9) return;
  if (history_.size() == kSamplesKept) history_.pop_front();
  history_.push_back(sample_between(sampled_, status_));
  sampled_ = status_;
}

Status ServerHandle::last_status() const {
  const std::lock_guard lock(mutex_);
  Status status = status_;
  status.healthy = SteadyClock::now() - last_answer_ < stuck_after_;
  return status;
}

Status ServerHandle::status() {
  if (!known_stuck()) {
    run_on_tick([this] { read_status(); }, std::chrono::milliseconds(500));
  }
  return last_status();
}

std::uint64_t ServerHandle::level_serial() {
  if (level_.lock() != game_of(server_).venue().level) {
    level_ = game_of(server_).venue().level;
    ++level_serial_;
  }
  return level_serial_;
}

void ServerHandle::note_left(const Visitor& who) {
  std::erase_if(leavers_, [&](const Visitor& earlier) { return earlier.key == who.key; });
  if (leavers_.size() == kLeaversKept) leavers_.pop_back();
  leavers_.push_front(who);
}

std::vector<HistorySample> ServerHandle::history() const {
  const std::lock_guard lock(mutex_);
  return {history_.begin(), history_.end()};
}

}  // namespace pileup::admin
