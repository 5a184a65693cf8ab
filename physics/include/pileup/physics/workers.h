#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace pileup {

inline constexpr int kMaxThreads = 256;

/// A pool of threads, the caller's among them. One caller uses it at a time.
class Workers {
 public:
  /// 1 to kMaxThreads; with 1, no thread is started.
  explicit Workers(int threads);
  ~Workers();

  int threads() const;
  /// `watcher` is called on the caller's thread: with true as a job is shared among the threads,
  /// and with false once it is done.
  void watch(std::function<void(bool)> watcher);

  /// Calls `work(begin, end, thread)` over [0, count) in runs of `grain`, and returns when all are
  /// done. `thread` is below threads(), and 0 for the caller's. `work` must not throw. A single run
  /// stays on the calling thread, so small jobs pay nothing.
  template <class Work>
  void for_each(std::size_t count, std::size_t grain, const Work& work) {
    run(count, grain, &work,
        [](const void* context, std::size_t begin, std::size_t end, int thread) {
          (*static_cast<const Work*>(context))(begin, end, thread);
        });
  }

 private:
  using Call = void (*)(const void*, std::size_t, std::size_t, int);
  void run(std::size_t count, std::size_t grain, const void* context, Call call);

  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace pileup
