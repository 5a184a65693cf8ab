#include "pileup/transport/waiter.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <csignal>
#include <utility>

namespace pileup::transport {

struct Waiter::Impl {
  static constexpr Time kReadGap = std::chrono::milliseconds(4);

  void await_signal() {
    signals.async_wait([this](asio::error_code error, int number) {
      if (error) return;
      (number == SIGHUP ? reload : stop) = true;
      await_signal();
    });
  }

  /// Returns whether `descriptor`, unless it is -1, became readable.
  bool sleep_until(Time deadline, int descriptor) {
    bool done = false;
    bool readable = false;
    int waiting = 1;
    timer.expires_at(asio::steady_timer::time_point(deadline));
    timer.async_wait([&](asio::error_code) {
      done = true;
      --waiting;
    });
    // Asio wakes for every datagram on a descriptor that it holds, so it holds it only now.
    if (descriptor >= 0) {
      ++waiting;
      watched.assign(descriptor);
      watched.async_wait(asio::posix::descriptor_base::wait_read, [&](asio::error_code error) {
        readable = !error;
        done = true;
        --waiting;
      });
    }
    while (!done && !stop && !reload && !interrupted) context.run_one();
    timer.cancel();
    if (descriptor >= 0) watched.release();
    while (waiting > 0) context.run_one();
    return readable;
  }

  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  asio::steady_timer timer{context};
  asio::signal_set signals{context};
  asio::posix::stream_descriptor watched{context};
  bool stop = false;
  bool reload = false;
  bool interrupted = false;
};

Waiter::Waiter(bool catch_signals) : impl_(std::make_unique<Impl>()) {
  if (!catch_signals) return;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) impl_->signals.add(number);
  impl_->await_signal();
}

Waiter::~Waiter() = default;

Wake Waiter::wait_until(Time deadline, const Socket* socket) {
  Impl& impl = *impl_;
  const int descriptor = socket != nullptr ? socket->descriptor() : -1;
  const Time now = real_clock().now();
  const Time watch_from = now + Impl::kReadGap;
  bool readable = false;
  if (now >= deadline) {
    impl.context.poll();
  } else if (descriptor < 0 || watch_from >= deadline) {
    impl.sleep_until(deadline, -1);
  } else {
    impl.sleep_until(watch_from, -1);
    readable = impl.sleep_until(deadline, descriptor);
  }
  if (std::exchange(impl.stop, false)) return Wake::kStop;
  if (std::exchange(impl.reload, false)) return Wake::kReload;
  if (std::exchange(impl.interrupted, false)) return Wake::kInterrupted;
  return readable && real_clock().now() < deadline ? Wake::kReadable : Wake::kDeadline;
}

void Waiter::interrupt() {
  asio::post(impl_->context, [this] { impl_->interrupted = true; });
}

}  // namespace pileup::transport
