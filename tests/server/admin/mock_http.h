#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "pileup/http/client.h"
#include "pileup/http/server.h"

namespace pileup::testing {

/// Answers every request on a loopback port of its own, and keeps what it was sent.
class MockHttp {
 public:
  explicit MockHttp(const transport::Address& address = transport::Address::loopback())
      : server_(address, {[this](const http::HttpRequest& request) { return answer(request); }}) {}

  std::uint16_t port() const { return server_.address().port; }
  std::string url() const { return "http://" + server_.address().text(); }

  void answer_with(std::string body) {
    const std::lock_guard lock(mutex_);
    answer_ = std::move(body);
  }
  /// For one request, which then counts as not accepted.
  void answer_once(http::HttpResponse response) {
    const std::lock_guard lock(mutex_);
    scripted_.push_back(std::move(response));
  }
  /// "METHOD PATH BODY" of each request but GET that was accepted since the last call.
  std::vector<std::string> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(accepted_, {});
  }
  /// Of the last request.
  std::string header(std::string_view name) {
    const std::lock_guard lock(mutex_);
    return last_.header(name);
  }

  std::atomic<int> failures{0};  ///< So many of the next requests get status 503.

 private:
  http::HttpResponse answer(const http::HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    last_ = request;
    if (failures-- > 0) return {503};
    if (!scripted_.empty()) {
      http::HttpResponse response = std::move(scripted_.front());
      scripted_.pop_front();
      return response;
    }
    if (request.method != "GET") {
      accepted_.push_back(request.method + " " + request.target + " " + request.body);
    }
    return {200, {}, answer_};
  }

  std::mutex mutex_;
  std::string answer_ = "{}";
  std::deque<http::HttpResponse> scripted_;
  http::HttpRequest last_;
  std::vector<std::string> accepted_;
  http::HttpServer server_;
};

}  // namespace pileup::testing
