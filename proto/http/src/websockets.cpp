#include "websockets.h"

#include <boost/beast/websocket/rfc6455.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>

namespace pileup::http {
namespace {

/// One type of handler for every call, so that Beast's templates are compiled fewer times.
using TransferDone = std::function<void(IoError, std::size_t)>;

}  // namespace

struct WebSockets::Open {
  Open(WebSocketId given, Tcp::socket socket) : id(given), stream(std::move(socket)) {}

  WebSocketId id;
  beast::websocket::stream<Tcp::socket, false> stream;
  beast::flat_buffer input;
  std::deque<std::string> output;  ///< The first is being written.
  bool accepted = false;
};

bool WebSockets::adopt(Tcp::socket& socket, const BeastRequest& parsed,
                       const HttpRequest& request) {
  if (!handlers_.on_open || !beast::websocket::is_upgrade(parsed)) return false;
  const std::optional<WebSocketId> id = handlers_.on_open(request);
  if (!id) return false;
  const OpenPtr open = open_[*id] = std::make_shared<Open>(*id, std::move(socket));
  open->stream.binary(true);
  open->stream.read_message_max(kMaxWebSocketMessageBytes);
  open->stream.async_accept(parsed, [this, open](IoError error) {
    open->accepted = !error;
    error ? end(open->id) : read(open);
  });
  return true;
}

void WebSockets::read(const OpenPtr& open) {
  open->stream.async_read(
      open->input, TransferDone([this, open](IoError error, std::size_t size) {
        if (error || !open_.contains(open->id)) return end(open->id);
        handlers_.on_message(open->id, {static_cast<const char*>(open->input.data().data()), size});
        open->input.clear();
        read(open);
      }));
}

void WebSockets::write(const OpenPtr& open) {
  open->stream.async_write(io::buffer(open->output.front()),
                           TransferDone([this, open](IoError error, std::size_t) {
                             if (error) return end(open->id);
                             open->output.pop_front();
                             if (!open->output.empty()) write(open);
                           }));
}

void WebSockets::end(WebSocketId id) {
  const auto ended = open_.extract(id);
  if (ended.empty()) return;
  IoError ignored;
  ended.mapped()->stream.next_layer().close(ignored);
  if (open_.empty()) stop_timer_.cancel();
}

void WebSockets::close_all_within(std::chrono::milliseconds limit) {
  if (open_.empty()) return;
  stop_timer_.expires_after(limit);
  stop_timer_.async_wait([this](IoError) {
    while (!open_.empty()) end(open_.begin()->first);
  });
}

void WebSockets::send(WebSocketId to, std::string message) {
  io::post(context_, [this, to, held = std::move(message)]() mutable {
    const auto found = open_.find(to);
    if (found == open_.end()) return;
    const OpenPtr open = found->second;
    if (!open->accepted || open->output.size() == kMaxWebSocketQueue) return;
    open->output.push_back(std::move(held));
    if (open->output.size() == 1) write(open);
  });
}

void WebSockets::close(WebSocketId id) {
  io::post(context_, [this, id] { end(id); });
}

}  // namespace pileup::http
