#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "pileup/transport/clock.h"
#include "pileup/transport/connection.h"
#include "pileup/transport/keys.h"
#include "pileup/transport/socket.h"

namespace pileup::transport {

struct DialOptions {
  /// Asked once, when the server has proven its key and before it learns ours. Returning false
  /// ends with Reason::kKeyRejected. Unset, it trusts any key.
  std::function<bool(const PublicKey&)> trust;
  Time answer_timeout = std::chrono::seconds(5);  ///< For any sign of a server: kNoAnswer.
  Time join_timeout = std::chrono::seconds(30);   ///< For a busy server to let us in.
  Time timeout = std::chrono::seconds(10);        ///< Of silence, or of acknowledging nothing.
};

struct Message {
  Delivery delivery = Delivery::kReliable;
  std::string_view data;
};

/// The client's end of one connection. For one thread at a time. Call poll() at least every few
/// seconds, even while loading; a call with nothing to do costs one system call.
class Dialler {
 public:
  enum class State : std::uint8_t { kConnecting, kConnected, kClosed };

  /// Starts to connect. The clock must outlive it. Destruction tells the server nothing, just as a
  /// crash would: see close().
  Dialler(std::unique_ptr<Socket> socket, const Clock& clock, const Address& server,
          const KeyPair& keys, DialOptions options = {});
  ~Dialler();

  /// Reads, resends and times out. The messages last until the next poll(). The call that closes
  /// the connection can still give some.
  std::span<const Message> poll();

  /// Queues a copy; does nothing unless connected. Throws std::length_error above
  /// kMaxUnreliableBytes or kMaxReliableBytes.
  void send(std::string_view message, Delivery delivery);
  /// Seals and sends all that is queued.
  void flush();
  /// Flushes, and tells the server at once.
  void close(Reason reason = Reason::kLeft, std::string_view text = {});

  State state() const;
  /// Once closed: why, and the plain text that came with it, which may be empty.
  Reason reason() const;
  const std::string& reason_text() const;

  /// Zeros until the server has proven it.
  const PublicKey& server_key() const;
  LinkStats stats() const;
  /// Reliable bytes not yet acknowledged, plus 64 a message.
  std::size_t backlog() const;
  const Socket& socket() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pileup::transport
