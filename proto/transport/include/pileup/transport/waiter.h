#pragma once

#include <cstdint>
#include <memory>

#include "pileup/transport/clock.h"
#include "pileup/transport/socket.h"

namespace pileup::transport {

enum class Wake : std::uint8_t {
  kDeadline,
  kReadable,
  kInterrupted,  ///< By interrupt().
  kStop,         ///< SIGINT or SIGTERM.
  kReload,       ///< SIGHUP.
};

/// Sleeps, on Asio, until a tick is due, a socket has datagrams or a signal comes.
class Waiter {
 public:
  /// With `catch_signals`, SIGINT, SIGTERM and SIGHUP are caught for as long as it lives.
  explicit Waiter(bool catch_signals);
  ~Waiter();

  /// `deadline` is on real_clock(). Signals and interrupts are reported first, even when it has
  /// passed. The socket, if any, is left alone for the first 4 ms, so that its datagrams are read
  /// in batches.
  Wake wait_until(Time deadline, const Socket* socket = nullptr);
  /// Ends the current or the next wait. Any thread may call it.
  void interrupt();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pileup::transport
