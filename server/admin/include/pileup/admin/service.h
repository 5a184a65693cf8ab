#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pileup/admin/server_handle.h"
#include "pileup/http/server.h"
#include "pileup/store/ban_registry.h"

namespace pileup::admin {

inline constexpr std::uint16_t kDefaultAdminPort = 7455;

/// What the admin port acts on. All of it must outlive the Service.
struct Backend {
  ServerHandle& handle;
  store::Store& store;
  store::BanRegistry& bans;
  /// Loads a level and returns once the server has it. Throws InputError. `mode` may be empty.
  std::function<void(const std::string& level, const std::string& mode)> change_level;
  std::vector<std::string> levels;  ///< For the page to offer.
  /// Reads the settings again, and gives its warnings. If it throws, the old ones stay.
  std::function<std::vector<std::string>()> reload;
};

/// Serves the web page, /healthz, /metrics and /api/ from threads of its own.
class Service {
 public:
  /// Throws std::runtime_error if the address cannot be bound.
  Service(const transport::Address& address, std::string token, Backend backend);

  const transport::Address& address() const { return http_->address(); }
  void set_token(std::string token);

 private:
  bool has_token(const http::HttpRequest& request);
  std::optional<http::HttpResponse> answer_at_once(const http::HttpRequest& request);
  http::HttpResponse answer_on_worker(const http::HttpRequest& request);

  Backend backend_;
  std::mutex token_mutex_;
  std::string token_;
  std::optional<http::HttpServer> http_;
};

}  // namespace pileup::admin
