#pragma once

#include <httplib.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

namespace pileup::testing {

/// Answers every request on a loopback port of its own, and keeps what it was sent.
class MockHttp {
 public:
  MockHttp() {
    const httplib::Server::Handler keep = [this](const auto& request, auto& response) {
      const std::lock_guard lock(mutex_);
      response.status = failures-- > 0 ? failure_status.load() : 200;
      response.set_content(answer_, "application/json");
      authorization_ = request.get_header_value("Authorization");
      if (response.status == 200 && request.method != "GET") {
        accepted_.push_back(request.method + " " + request.target + " " + request.body);
      }
    };
    server_.new_task_queue = [] { return new httplib::ThreadPool(1); };
    server_.Get(".*", keep).Post(".*", keep).Put(".*", keep).Patch(".*", keep);
    port_ = static_cast<std::uint16_t>(server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::thread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  ~MockHttp() {
    server_.stop();
    thread_.join();
  }

  std::uint16_t port() const { return port_; }
  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

  void answer_with(std::string body) {
    const std::lock_guard lock(mutex_);
    answer_ = std::move(body);
  }
  /// "METHOD PATH BODY" of each request but GET that was accepted since the last call.
  std::vector<std::string> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(accepted_, {});
  }
  std::string authorization() {
    const std::lock_guard lock(mutex_);
    return authorization_;
  }

  std::atomic<int> failures{0};  ///< So many of the next requests get `failure_status`.
  std::atomic<int> failure_status{503};

 private:
  httplib::Server server_;
  std::uint16_t port_ = 0;
  std::mutex mutex_;
  std::string answer_ = "{}";
  std::string authorization_;
  std::vector<std::string> accepted_;
  std::thread thread_;
};

}  // namespace pileup::testing
