#pragma once

#include <cstdint>
#include <string>

#include "clients.h"

namespace pileup::core {

/// Sends the level in pieces, at a pace that neither one link nor the tick feels.
class Downloads {
 public:
  explicit Downloads(const ServerContext& context) : context_(context) {}

  /// Call it once a tick.
  void send(std::span<const std::unique_ptr<ClientConnection>> clients);
  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  void send_pieces(ClientConnection& client);

  const ServerContext& context_;
  double credit_ = 0;
  std::size_t next_ = 0;  ///< Whose turn it is, so that all share when the credit runs out.
  std::uint64_t bytes_sent_ = 0;
  std::string message_;
};

}  // namespace pileup::core
