#include "http_server.h"

#include <fmt/core.h>
#include <poll.h>

#include <semaphore>
#include <utility>

namespace pileup::admin {
namespace {

constexpr int kHttpThreads = 8;
constexpr int kMaxConnections = 64;

/// While it is full, further connections wait in the kernel's backlog and take no descriptor.
class BoundedPool : public httplib::ThreadPool {
 public:
  BoundedPool() : ThreadPool(kHttpThreads) {}

  void enqueue(std::function<void()> job) override {
    room_.acquire();
    ThreadPool::enqueue([this, job = std::move(job)] {
      job();
      room_.release();
    });
  }

 private:
  std::counting_semaphore<kMaxConnections> room_{kMaxConnections};
};

/// One request and its answer.
class BoundedStream : public httplib::Stream {
 public:
  BoundedStream(socket_t connection, const std::atomic<bool>& stopping)
      : connection_(connection), stopping_(stopping) {}

  bool is_readable() const override { return next_ < input_.size() || wait_for(POLLIN); }
  bool is_writable() const override { return writing_ ? wait_for(POLLOUT) : true; }

  ssize_t read(char* bytes, std::size_t size) override {
    if (next_ == input_.size()) {
      if (input_.size() >= kMaxRequestBytes || !wait_for(POLLIN)) return -1;
      std::array<char, 4096> block{};
      const ssize_t count = recv(connection_, block.data(), block.size(), MSG_DONTWAIT);
      if (count <= 0) return count;
      input_.append(block.data(), static_cast<std::size_t>(count));
    }
    const std::size_t count = input_.copy(bytes, size, next_);
    next_ += count;
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, std::size_t size) override {
    if (!std::exchange(writing_, true)) deadline_ = SteadyClock::now() + kTransferLimit;
    return wait_for(POLLOUT) ? send(connection_, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL) : -1;
  }

  /// Closing with input unread would reset the connection, and the answer could be lost.
  void finish() {
    shutdown(connection_, SHUT_WR);
    deadline_ = SteadyClock::now() + std::chrono::milliseconds(200);
    std::array<char, 4096> block{};
    while (wait_for(POLLIN) && recv(connection_, block.data(), block.size(), MSG_DONTWAIT) > 0) {
    }
  }

  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return connection_; }

 private:
  using SteadyClock = std::chrono::steady_clock;

  bool wait_for(short event) const {
    while (SteadyClock::now() < deadline_) {
      pollfd watched{connection_, event, 0};
      if (poll(&watched, 1, stopping_ ? 0 : 100) > 0) return true;
      if (stopping_) break;
    }
    return false;
  }

  socket_t connection_;
  const std::atomic<bool>& stopping_;
  SteadyClock::time_point deadline_ = SteadyClock::now() + kTransferLimit;
  std::string input_;
  std::size_t next_ = 0;
  bool writing_ = false;
};

}  // namespace

HttpServer::HttpServer(const transport::Address& address) : address_(address) {
  new_task_queue = [] { return new BoundedPool; };
  set_payload_max_length(kMaxRequestBytes);
  // The default, SO_REUSEPORT, would let a second server take half of this one's requests.
  set_socket_options([](socket_t listener) {
    const int on = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });

  if (address.port == 0) {
    address_.port = static_cast<std::uint16_t>(std::max(0, bind_to_any_port(address.host())));
  }
  if (address.port == 0 ? address_.port == 0 : !bind_to_port(address.host(), address.port)) {
    const std::string cause = std::strerror(errno);
    throw std::runtime_error(fmt::format("cannot serve admin on {}: {}", address.text(), cause));
  }
  ::listen(svr_sock_, SOMAXCONN);  // The library asks for a backlog of 5.
}

HttpServer::~HttpServer() {
  stopping_ = true;
  // stop() does nothing until the thread is in its loop, so close the socket here.
  const socket_t listener = svr_sock_.exchange(INVALID_SOCKET);
  shutdown(listener, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
  close(listener);
}

void HttpServer::start() {
  thread_ = std::thread([this] { listen_after_bind(); });
}

bool HttpServer::process_and_close_socket(socket_t connection) {
  BoundedStream stream(connection, stopping_);
  bool closed = false;
  const bool served = process_request(stream, true, closed, [](httplib::Request& request) {
    // Ranges and compression would let a small request cost much memory and time.
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    request.headers.erase("Content-Encoding");
    // Otherwise the library waits for a body that is not coming.
    if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
      request.set_header("Content-Length", "0");
    }
  });
  stream.finish();
  close(connection);
  return served;
}

}  // namespace pileup::admin
