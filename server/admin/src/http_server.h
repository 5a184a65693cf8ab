#pragma once

#include <httplib.h>

#include <atomic>
#include <string>
#include <thread>

#include "pileup/transport/address.h"

namespace pileup::admin {

inline constexpr std::size_t kMaxRequestBytes = 32 << 10;
inline constexpr std::chrono::seconds kTransferLimit{5};

/// cpp-httplib with the bounds that it lacks: on a request's size in any encoding, on the time to
/// read or write one, on waiting connections, and on the time to stop.
class HttpServer : public httplib::Server {
 public:
  /// Binds. Throws std::runtime_error.
  explicit HttpServer(const transport::Address& address);
  ~HttpServer() override;

  void start();
  const transport::Address& address() const { return address_; }

 private:
  bool process_and_close_socket(socket_t connection) override;

  transport::Address address_;
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace pileup::admin
