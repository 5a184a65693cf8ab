#include "pileup/store/job_queue.h"

#include "pileup/base/log.h"

namespace pileup::store {

JobQueue::JobQueue(std::string purpose, std::size_t capacity)
    : purpose_(std::move(purpose)),
      capacity_(capacity),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

bool JobQueue::add(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() >= capacity_) {
    lock.unlock();
    log::error("{}: {} jobs are waiting, so one more is dropped", purpose_, capacity_);
    return false;
  }
  jobs_.push_back(std::move(job));
  wake_.notify_one();
  return true;
}

bool JobQueue::finish(std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, limit, [&] { return jobs_.empty() && !running_; });
}

void JobQueue::work(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(mutex_);
    running_ = false;
    finished_.notify_all();
    if (!wake_.wait(lock, stop, [&] { return !jobs_.empty(); })) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    running_ = true;
    lock.unlock();
    try {
      job();
    } catch (const std::exception& error) {
      log::error("{}: {}", purpose_, error.what());
    }
  }
}

}  // namespace pileup::store
