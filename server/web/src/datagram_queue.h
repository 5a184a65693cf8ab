#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <mutex>
#include <system_error>
#include <vector>

#include "pileup/transport/socket.h"

namespace pileup::web {

/// Hands datagrams to another thread. Its lock is held only to copy one, or to swap two buffers,
/// and it allocates nothing once it has grown.
class DatagramQueue {
 public:
  /// One more is dropped, as by a full socket buffer.
  static constexpr std::size_t kCapacity = 8192;

  DatagramQueue() {
    if (event_ < 0) throw std::system_error(errno, std::generic_category());
  }
  ~DatagramQueue() { close(event_); }
  DatagramQueue(const DatagramQueue&) = delete;
  DatagramQueue& operator=(const DatagramQueue&) = delete;

  void push(const transport::Datagram& datagram) {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) eventfd_write(event_, 1);
    if (waiting_.size() < kCapacity) waiting_.push_back(datagram);
  }

  /// Replaces the content of `batch` with all that waits.
  void take(std::vector<transport::Datagram>& batch) {
    batch.clear();
    const std::lock_guard lock(mutex_);
    eventfd_t ignored = 0;
    if (!waiting_.empty()) eventfd_read(event_, &ignored);
    std::swap(batch, waiting_);
  }

  /// Readable while something waits.
  int descriptor() const { return event_; }

 private:
  int event_ = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  std::mutex mutex_;
  std::vector<transport::Datagram> waiting_;
};

}  // namespace pileup::web
