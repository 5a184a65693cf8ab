#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "pileup/transport/address.h"

namespace pileup::transport {

/// The largest UDP payload that is sent or accepted.
inline constexpr std::size_t kMaxDatagramBytes = 1200;

/// Which of this machine's addresses a datagram came to, or is to leave from. A peer's firewall
/// drops a reply from any but the one that it sent to. Zeros let the system choose.
using LocalIp = std::array<std::uint8_t, 16>;

struct Datagram {
  Address peer;            ///< Where it goes, or where it came from.
  std::uint16_t size = 0;  ///< An oversized datagram is received with size 0.
  LocalIp local_ip{};      ///< Known only on a server's socket that is bound to every address.
  std::array<std::uint8_t, kMaxDatagramBytes> data;

  std::span<const std::uint8_t> bytes() const { return {data.data(), size}; }
};

/// Whether it is sealed, which a server does only for those who have finished a handshake.
bool is_sealed(const Datagram& datagram);

/// Carries datagrams in batches. No call waits or throws.
class Socket {
 public:
  virtual ~Socket() = default;

  /// A datagram that cannot be sent is lost, and those after it still go.
  virtual void send(std::span<const Datagram> batch) = 0;
  /// Fills the start of `batch` and returns how many. Fewer than fit means that no more wait.
  virtual std::size_t receive(std::span<Datagram> batch) = 0;

  virtual Address local_address() const = 0;
  /// The descriptor to wait on, or -1 if there is none.
  virtual int descriptor() const { return -1; }

  /// Opens `count` more sockets on its port, each for one thread at a time, or gives none if it
  /// cannot. Call it once. They receive only broadcasts, until steer_to_shards().
  virtual std::vector<std::unique_ptr<Socket>> open_shards(std::uint32_t /*count*/) { return {}; }
  /// Whether a sealed datagram goes to the shard that its connection id modulo `count` names.
  virtual void steer_to_shards(bool /*steered*/) {}
};

/// Opens a server's socket, with buffers of 4 MiB, and logs a warning if the system grants less.
/// Port 0 picks a free one. "::" falls back to "0.0.0.0" on a system without IPv6. Throws
/// std::runtime_error with one clear line, as for a port in use.
std::unique_ptr<Socket> open_server_socket(const Address& local);

/// Opens a socket on a free port that can reach `server`, and broadcast. Raises the process's soft
/// limit on descriptors if it must. Throws std::runtime_error.
std::unique_ptr<Socket> open_client_socket(const Address& server);

}  // namespace pileup::transport
