#include "pileup/http/server.h"

#include <list>
#include <sstream>
#include <system_error>
#include <thread>
#include <utility>

#include "beast.h"
#include "pileup/base/text.h"
#include "websockets.h"

namespace pileup::http {
namespace {

using BeastParser = beast::http::request_parser<beast::http::string_body>;

constexpr std::size_t kWritePieceBytes = 16 << 10;
/// How long a client has to close its end, and how long a stop waits for one to read.
constexpr std::chrono::milliseconds kLingerLimit{200};

HttpRequest request_of(const BeastParser& parser) {
  const auto& message = parser.get();
  HttpRequest request{
      std::string(message.method_string()), std::string(message.target()), {}, message.body()};
  for (const auto& field : message) {
    std::string& value = request.headers[lower_case(std::string(field.name_string()))];
    value += (value.empty() ? "" : ", ") + std::string(field.value());
  }
  return request;
}

std::string wire_form(const HttpResponse& response, bool with_body) {
  beast::http::response_header<> head;
  head.result(static_cast<unsigned>(response.status));
  for (const auto& [name, value] : response.headers) head.set(name, value);
  if (response.status != 304)
    head.set("Content-Length", std::to_string(response.body.size() + response.file.size()));
  head.set("Connection", "close");
  std::ostringstream text;
  text << head;
  return with_body ? text.str() + response.body : text.str();
}

transport::Address peer_of(const Tcp::socket& socket) {
  IoError gone;
  const Tcp::endpoint remote = socket.remote_endpoint(gone);
  const io::ip::address ip = remote.address();
  return {
      (ip.is_v4() ? io::ip::make_address_v6(io::ip::v4_mapped, ip.to_v4()) : ip.to_v6()).to_bytes(),
      remote.port()};
}

HttpResponse refusal(int status, const std::string& why) {
  return {status, {{"Content-Type", "application/json"}}, R"({"error":")" + why + "\"}\n"};
}

}  // namespace

struct HttpConnection {
  explicit HttpConnection(Tcp::socket accepted)
      : socket(std::move(accepted)), deadline(socket.get_executor()) {
    parser.header_limit(kMaxRequestBytes);
    parser.body_limit(kMaxRequestBytes);
  }

  Tcp::socket socket;
  transport::Address peer = peer_of(socket);
  transport::AddressRange subscriber = transport::AddressRange::subscriber(peer);
  io::steady_timer deadline;
  beast::flat_buffer input{2 * kMaxRequestBytes};
  BeastParser parser;
  std::string output;
  std::string_view unsent, unsent_file;
  bool with_worker = false;
};
using HttpConnectionPtr = std::shared_ptr<HttpConnection>;

class HttpServer::EventLoop {
 public:
  EventLoop(transport::Address& address, HttpHandlers handlers) : handlers_(std::move(handlers)) {
    const Tcp::endpoint local(io::ip::make_address(address.host()), address.port);
    acceptor_.open(local.protocol());
    acceptor_.set_option(Tcp::acceptor::reuse_address(true));
    if (!address.is_v4()) acceptor_.set_option(io::ip::v6_only(false));
    // A slow reader is then seen to make progress, and stale snapshots do not pile up.
    const int unsent_bytes = kWritePieceBytes;
    setsockopt(acceptor_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes,
               sizeof unsent_bytes);
    acceptor_.set_option(Tcp::no_delay(true));
    acceptor_.bind(local);
    acceptor_.listen();
    address.port = acceptor_.local_endpoint().port();
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  ~EventLoop() {
    io::post(context_, [this] {
      acceptor_.close();
      websockets_.close_all_within(kLingerLimit);
      for (const HttpConnectionPtr& connection : std::list(connections_)) {
        if (connection->with_worker) continue;
        close_after(connection, connection->output.empty() ? kLingerLimit.zero() : kLingerLimit);
      }
    });
    thread_.join();
    workers_.join();
  }

  WebSockets& websockets() { return websockets_; }

 private:
  void accept() {
    acceptor_.async_accept([this](IoError error, Tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error || connections_.size() >= kMaxHttpConnections) close_oldest();
      if (!error) {
        read(connections_.emplace_back(std::make_shared<HttpConnection>(std::move(socket))));
        return accept();
      }
      // As when the process is out of descriptors, which trying again at once would not cure.
      accept_pause_.expires_after(std::chrono::milliseconds(50));
      accept_pause_.async_wait([this](IoError) { accept(); });
    });
  }

  void close_oldest() {
    std::map<transport::AddressRange, int> held;
    for (const HttpConnectionPtr& connection : connections_) ++held[connection->subscriber];
    HttpConnectionPtr chosen;
    for (const HttpConnectionPtr& connection : connections_) {
      if (!connection->with_worker &&
          (!chosen || held[connection->subscriber] > held[chosen->subscriber]))
        chosen = connection;
    }
    if (chosen) close(chosen);
  }

  void close(const HttpConnectionPtr& connection) {
    IoError ignored;
    connection->socket.close(ignored);
    connection->deadline.cancel();
    connections_.remove(connection);
  }

  void close_after(const HttpConnectionPtr& connection, std::chrono::milliseconds limit) {
    connection->deadline.expires_after(limit);
    connection->deadline.async_wait([this, connection](IoError cancelled) {
      if (!cancelled) close(connection);
    });
  }

  void read(const HttpConnectionPtr& connection) {
    close_after(connection, kTransferLimit);
    beast::http::async_read(connection->socket, connection->input, connection->parser,
                            [this, connection](IoError error, std::size_t) {
                              if (!connection->socket.is_open() || !connection->parser.got_some()) {
                                return close(connection);
                              }
                              if (error)
                                return write(connection,
                                             refusal(400, "the request is malformed or too large"));
                              dispatch(connection, request_of(connection->parser));
                            });
  }

  void dispatch(const HttpConnectionPtr& connection, HttpRequest request) {
    request.peer = connection->peer;
    request.peer = original_peer(request, handlers_.trusted_proxies);
    if (acceptor_.is_open() &&
        websockets_.adopt(connection->socket, connection->parser.get(), request))
      return close(connection);
    if (const auto response = handlers_.at_once(request)) return write(connection, *response);
    if (jobs_ == kMaxHttpJobs) return write(connection, refusal(503, "too many requests wait"));
    ++jobs_;
    connection->with_worker = true;
    // Also keeps the loop running until the worker is done.
    close_after(connection, std::chrono::hours(24));
    io::post(workers_, [this, held = connection, job = std::move(request)]() mutable {
      io::post(context_, [this, done = std::move(held), response = handlers_.on_worker(job)] {
        --jobs_;
        done->with_worker = false;
        write(done, response);
      });
    });
  }

  void write(const HttpConnectionPtr& connection, const HttpResponse& response) {
    const bool head_only = connection->parser.get().method() == beast::http::verb::head;
    connection->output = wire_form(response, !head_only);
    connection->unsent = connection->output;
    if (!head_only) connection->unsent_file = response.file;
    close_after(connection, kLingerLimit);
    write_more(connection);
  }

  void write_more(const HttpConnectionPtr& connection) {
    if (connection->unsent.empty()) std::swap(connection->unsent, connection->unsent_file);
    if (acceptor_.is_open()) close_after(connection, kTransferLimit);
    io::async_write(connection->socket, io::buffer(connection->unsent.substr(0, kWritePieceBytes)),
                    [this, connection](IoError error, std::size_t size) {
                      connection->unsent.remove_prefix(size);
                      if (error) return close(connection);
                      if (!connection->unsent.empty() || !connection->unsent_file.empty())
                        return write_more(connection);
                      connection->socket.shutdown(Tcp::socket::shutdown_send, error);
                      close_after(connection, kLingerLimit);
                      discard_input(connection);
                    });
  }

  /// Closing with input unread would reset the connection, and the answer could be lost.
  void discard_input(const HttpConnectionPtr& connection) {
    connection->socket.async_read_some(io::buffer(connection->output),
                                       [this, connection](IoError error, std::size_t) {
                                         error ? close(connection) : discard_input(connection);
                                       });
  }

  const HttpHandlers handlers_;
  io::io_context context_;
  WebSockets websockets_{context_, handlers_.websockets};
  Tcp::acceptor acceptor_{context_};
  io::steady_timer accept_pause_{context_};
  std::list<HttpConnectionPtr> connections_;  ///< Oldest first.
  std::size_t jobs_ = 0;
  io::thread_pool workers_{kHttpWorkers};
  std::thread thread_;
};

HttpServer::HttpServer(const transport::Address& address, HttpHandlers handlers)
    : address_(address) {
  try {
    loop_ = std::make_unique<EventLoop>(address_, std::move(handlers));
  } catch (const boost::system::system_error& error) {
    throw std::system_error(error.code().value(), std::generic_category());
  }
}

HttpServer::~HttpServer() = default;

void HttpServer::send(WebSocketId to, std::string message) {
  loop_->websockets().send(to, std::move(message));
}

void HttpServer::close(WebSocketId id) { loop_->websockets().close(id); }

}  // namespace pileup::http
