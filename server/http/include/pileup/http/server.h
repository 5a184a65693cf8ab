#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "pileup/http/message.h"
#include "pileup/transport/address.h"

namespace pileup::http {

/// Of a request's head, and again of its body.
inline constexpr std::size_t kMaxRequestBytes = 32 << 10;
/// For a request to arrive, and again for its answer to be read.
inline constexpr std::chrono::seconds kTransferLimit{5};
/// One more closes the oldest that waits for its client.
inline constexpr std::size_t kMaxHttpConnections = 256;
inline constexpr std::size_t kHttpWorkers = 8;
/// Requests that have a worker or wait for one. More are answered with 503.
inline constexpr std::size_t kMaxHttpJobs = 64;

/// Neither may throw.
struct HttpHandlers {
  /// Sees each request first, on the thread that serves every connection, so it must not wait.
  /// Giving nothing passes the request to `on_worker`.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> at_once;
  std::function<HttpResponse(const HttpRequest&)> on_worker;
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

 private:
  class EventLoop;
  transport::Address address_;
  std::unique_ptr<EventLoop> loop_;
};

}  // namespace pileup::http
