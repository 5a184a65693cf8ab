#pragma once

#include <unordered_map>

#include "beast.h"
#include "pileup/http/server.h"

namespace pileup::http {

/// A server's open WebSockets. They live on the thread that runs `context`.
class WebSockets {
 public:
  WebSockets(io::io_context& context, const WebSocketHandlers& handlers)
      : context_(context), handlers_(handlers), stop_timer_(context) {}

  /// Takes the socket, if the request asks for a WebSocket and the handlers agree.
  bool adopt(Tcp::socket& socket, const BeastRequest& parsed, const HttpRequest& request);
  void close_all_within(std::chrono::milliseconds limit);

  /// Any thread may call these two.
  void send(WebSocketId to, std::string message);
  void close(WebSocketId id);

 private:
  struct Open;
  using OpenPtr = std::shared_ptr<Open>;

  void read(const OpenPtr& open);
  void write(const OpenPtr& open);
  void end(WebSocketId id);

  io::io_context& context_;
  const WebSocketHandlers& handlers_;
  io::steady_timer stop_timer_;
  std::unordered_map<WebSocketId, OpenPtr> open_;
};

}  // namespace pileup::http
