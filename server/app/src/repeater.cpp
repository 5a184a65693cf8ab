#include "repeater.h"

#include "pileup/base/log.h"

namespace pileup::app {

Repeater::Repeater(std::chrono::milliseconds pause, std::function<void()> step)
    : thread_([this, pause, step = std::move(step)] {
        for (;;) {
          try {
            step();
          } catch (const std::exception& error) {
            log::error("{}", error.what());
          }
          std::unique_lock lock(mutex_);
          if (wake_.wait_for(lock, pause, [&] { return closing_; })) return;
        }
      }) {}

Repeater::~Repeater() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

}  // namespace pileup::app
