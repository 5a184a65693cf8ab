#pragma once

#include <ctime>

#include "pileup/physics/workers.h"

namespace pileup::core {

/// Sums the processor time of the tick's thread, less that of the jobs that it shares with others.
/// By Amdahl's law, that is what limits a world on a machine with many cores.
class SerialMeter {
 public:
  /// Counts for as long as it lives. They may nest.
  class Span {
   public:
    explicit Span(SerialMeter& meter) : meter_(meter) {
      if (meter_.depth_++ == 0) meter_.since_ = thread_seconds();
    }
    ~Span() {
      if (--meter_.depth_ == 0) meter_.seconds_ += thread_seconds() - meter_.since_;
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

   private:
    SerialMeter& meter_;
  };

  /// It must outlive their jobs.
  void watch(Workers& workers) {
    workers.watch([this](bool shared) {
      if (depth_ == 0) return;
      const double now = thread_seconds();
      if (shared) seconds_ += now - since_;
      since_ = now;
    });
  }
  double seconds() const { return seconds_; }

 private:
  static double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  int depth_ = 0;
  double since_ = 0;
  double seconds_ = 0;
};

}  // namespace pileup::core
