#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pileup/http/message.h"
#include "pileup/transport/address.h"

namespace pileup::http {

/// Of a request's head, and again of its body.
inline constexpr std::size_t kMaxRequestBytes = 32 << 10;
/// For a request to arrive, and again for each 16 KiB of its answer to be read.
inline constexpr std::chrono::seconds kTransferLimit{5};
/// One more closes the oldest that waits for its client, of the address that has the most.
/// WebSockets do not count.
inline constexpr std::size_t kMaxHttpConnections = 256;
inline constexpr std::size_t kHttpWorkers = 8;
/// Requests that have a worker or wait for one. More are answered with 503.
inline constexpr std::size_t kMaxHttpJobs = 64;

/// One more that waits to be sent is dropped.
inline constexpr std::size_t kMaxWebSocketQueue = 128;
/// One that is larger ends the WebSocket.
inline constexpr std::size_t kMaxWebSocketMessageBytes = 1200;

using WebSocketId = std::uint32_t;

/// Both run on the thread that serves every connection. The owner bounds how many there are, and
/// how long they stay.
struct WebSocketHandlers {
  /// Gives an id that is not in use, or nothing to leave the request to `at_once`.
  std::function<std::optional<WebSocketId>(const HttpRequest&)> on_open;
  std::function<void(WebSocketId, std::string_view message)> on_message;
};

/// None may throw.
struct HttpHandlers {
  /// Sees each request first, on the thread that serves every connection, so it must not wait.
  /// Giving nothing passes the request to `on_worker`.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> at_once;
  std::function<HttpResponse(const HttpRequest&)> on_worker;
  WebSocketHandlers websockets;
  /// Whose X-Forwarded-For is believed.
  std::vector<transport::AddressRange> trusted_proxies;
};

/// An event-driven HTTP/1.1 server that takes one request from each connection. A slow or silent
/// client holds no thread, so it delays no other.
class HttpServer {
 public:
  /// Binds, and serves from threads of its own. Throws std::system_error.
  HttpServer(const transport::Address& address, HttpHandlers handlers);
  /// Requests that have reached the workers are still answered.
  ~HttpServer();

  /// As bound.
  const transport::Address& address() const { return address_; }

  /// Any thread may call these two. They do nothing once the WebSocket has closed.
  void send(WebSocketId to, std::string message);
  void close(WebSocketId id);

 private:
  class EventLoop;
  transport::Address address_;
  std::unique_ptr<EventLoop> loop_;
};

}  // namespace pileup::http
