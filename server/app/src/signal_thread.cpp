#include "signal_thread.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace pileup::app {
namespace {

sigset_t supervised_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  return signals;
}

}  // namespace

SignalThread::SignalThread() {
  // A closed pipe or a file at its size limit is then an error to handle, and not the end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const sigset_t signals = supervised_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::thread([this] { work(); });
}

SignalThread::~SignalThread() {
  closing_ = true;
  kill(getpid(), SIGHUP);  // Ends its wait.
  thread_.join();
}

void SignalThread::set_handler(SignalHandler handler) {
  const std::lock_guard lock(mutex_);
  handler_ = std::move(handler);
}

void SignalThread::exit_within(std::chrono::milliseconds limit, int status) {
  const std::lock_guard lock(mutex_);
  const auto deadline = std::chrono::steady_clock::now() + limit;
  deadline_ = std::min(deadline, deadline_.value_or(deadline));
  status_ = status;
}

void SignalThread::drop_handler(std::chrono::milliseconds limit, int status) {
  const std::lock_guard lock(mutex_);
  handler_ = nullptr;
  exit_within(limit, status);
}

void SignalThread::pause_deadline_during(const std::function<void()>& task) {
  const std::lock_guard lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  task();
  if (deadline_) *deadline_ += std::chrono::steady_clock::now() - start;
}

void SignalThread::work() {
  const sigset_t signals = supervised_signals();
  const timespec pause{0, 250'000'000};
  while (!closing_) {
    const int signal = std::max(0, sigtimedwait(&signals, nullptr, &pause));
    const std::lock_guard lock(mutex_);
    if (handler_) {
      handler_(signal);
    } else if (signal == SIGINT || signal == SIGTERM) {
      exit_within(std::chrono::milliseconds(deadline_ ? 1000 : 0), status_);
    }
    if (deadline_ && std::chrono::steady_clock::now() >= *deadline_) _exit(status_);
  }
}

}  // namespace pileup::app
