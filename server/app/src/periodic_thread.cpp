#include "periodic_thread.h"

#include <condition_variable>

#include "pileup/base/log.h"

namespace pileup::app {

PeriodicThread::PeriodicThread(std::chrono::milliseconds pause, std::function<void()> step)
    : thread_([pause, step = std::move(step)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wake;
        do {
          try {
            step();
          } catch (const std::exception& error) {
            log::error("{}", error.what());
          }
        } while (!wake.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }));
      }) {}

}  // namespace pileup::app
