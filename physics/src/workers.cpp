#include "pileup/physics/workers.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "pileup/physics/error.h"

namespace pileup {

namespace {

/// A tick's jobs come in quick succession, and a sleep and a waking take about this long.
constexpr std::chrono::microseconds kPatience{50};

/// Returns once `ready()`, or when a sleep would have been cheaper.
template <class Ready>
void wait_briefly(const Ready& ready) {
  const auto end = std::chrono::steady_clock::now() + kPatience;
  while (!ready() && std::chrono::steady_clock::now() < end) continue;
}

}  // namespace

struct Workers::Pool {
  struct Job {
    std::size_t count = 0, grain = 1;
    const void* context = nullptr;
    Call call = nullptr;
  };

  void take_runs(const Job& taken, int thread) {
    for (std::size_t begin = next.fetch_add(taken.grain); begin < taken.count;
         begin = next.fetch_add(taken.grain)) {
      taken.call(taken.context, begin, std::min(begin + taken.grain, taken.count), thread);
    }
  }

  void serve(int thread) {
    std::unique_lock lock(mutex);
    for (std::uint64_t seen = 0;;) {
      wake.wait(lock, [&] { return stopping || (open && posted != seen); });
      if (stopping) return;
      seen = posted;
      const Job taken = job;
      ++busy;
      lock.unlock();
      take_runs(taken, thread);
      lock.lock();
      open = false;
      if (--busy == 0) done.notify_one();
    }
  }

  std::mutex mutex;
  std::condition_variable wake, done;
  Job job;
  std::uint64_t posted = 0;
  /// Whether a thread may still join the job. The caller never waits for one that has not, so a
  /// thread that the system is slow to wake costs nothing.
  bool open = false;
  bool stopping = false;
  std::atomic<int> busy = 0;
  std::atomic<std::size_t> next{0};
  std::vector<std::thread> threads;
  std::function<void(bool)> watcher;
};

Workers::Workers(int threads) : pool_(std::make_unique<Pool>()) {
  if (threads < 1 || threads > kMaxThreads) {
    throw InputError(fmt::format("threads: {} is not from 1 to {}", threads, kMaxThreads));
  }
  for (int i = 1; i < threads; ++i) pool_->threads.emplace_back([this, i] { pool_->serve(i); });
}

Workers::~Workers() {
  {
    const std::lock_guard lock(pool_->mutex);
    pool_->stopping = true;
  }
  pool_->wake.notify_all();
  for (std::thread& thread : pool_->threads) thread.join();
}

int Workers::threads() const { return static_cast<int>(pool_->threads.size()) + 1; }

void Workers::watch(std::function<void(bool)> watcher) { pool_->watcher = std::move(watcher); }

void Workers::run(std::size_t count, std::size_t grain, const void* context, Call call) {
  const Pool::Job job{count, std::max<std::size_t>(grain, 1), context, call};
  if (pool_->threads.empty() || count <= job.grain) {
    for (std::size_t begin = 0; begin < count; begin += job.grain) {
      call(context, begin, std::min(begin + job.grain, count), 0);
    }
    return;
  }
  if (pool_->watcher) pool_->watcher(true);
  std::unique_lock lock(pool_->mutex);
  pool_->job = job;
  pool_->next = 0;
  pool_->open = true;
  ++pool_->posted;
  lock.unlock();
  pool_->wake.notify_all();
  pool_->take_runs(job, 0);
  wait_briefly([&] { return pool_->busy == 0; });
  lock.lock();
  pool_->open = false;
  pool_->done.wait(lock, [&] { return pool_->busy == 0; });
  if (pool_->watcher) pool_->watcher(false);
}

}  // namespace pileup
