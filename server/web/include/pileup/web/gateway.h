#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "pileup/transport/socket.h"

namespace pileup::web {

/// Lets browsers into a game. It serves the page on TCP, and carries their datagrams through
/// WebSockets there, and through WebRTC on the game's own UDP port. To the game they are all peers
/// of one socket. It works on threads of its own. A process has one at a time.
class Gateway {
 public:
  explicit Gateway(std::unique_ptr<transport::Socket> udp);
  /// Sends what the game has left, such as its farewells.
  ~Gateway();

  /// For the game, in place of `udp`. Call it once; the gateway must outlive what it gives.
  std::unique_ptr<transport::Socket> game_socket();

  /// Reads the page's files from `folder`, and gives the address as bound. Call it once. Throws
  /// std::system_error if the port cannot be had, and InputError for a file that cannot be read.
  transport::Address serve(const transport::Address& address, const std::filesystem::path& folder,
                           std::vector<transport::AddressRange> trusted_proxies);

 private:
  class Relay;
  std::unique_ptr<Relay> relay_;
};

}  // namespace pileup::web
