#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pileup/admin/server_handle.h"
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
};

/// Serves the web page, /healthz, /metrics and /api/ from threads of its own.
class Service {
 public:
  /// Throws std::runtime_error if the address cannot be bound.
  Service(const transport::Address& address, std::string token, Backend backend);
  ~Service();

  const transport::Address& address() const;
  void set_token(std::string token);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pileup::admin
