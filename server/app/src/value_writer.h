#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "pileup/store/job_queue.h"
#include "pileup/store/store.h"

namespace pileup::app {

/// Takes modes' stored values to the database. Those that come during one write share the next, so
/// a value that changes every tick cannot outrun the disk.
class ValueWriter {
 public:
  explicit ValueWriter(store::Store& store) : store_(store) {}

  /// Never waits for the disk. This must outlive `disk`.
  void write(const std::string& key, const std::string& value, store::JobQueue& disk) {
    const std::lock_guard lock(mutex_);
    waiting_[key] = value;
    if (!queued_) queued_ = disk.add([this] { flush(); });
  }

 private:
  void flush() {
    std::unique_lock lock(mutex_);
    queued_ = false;
    auto batch = std::exchange(waiting_, {});
    lock.unlock();
    try {
      store_.set_values(batch);
    } catch (...) {
      lock.lock();
      waiting_.merge(batch);  // They go with the next value, unless newer ones have come.
      throw;
    }
  }

  store::Store& store_;
  std::mutex mutex_;
  std::map<std::string, std::string> waiting_;
  bool queued_ = false;
};

}  // namespace pileup::app
