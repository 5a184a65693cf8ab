// Between Address and the system's own structures.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "pileup/transport/address.h"

namespace pileup::transport {

union SocketAddress {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

Address from_socket_address(const SocketAddress& address);
/// Returns the length, or 0 for an IPv6 address on an IPv4 socket.
socklen_t to_socket_address(const Address& address, int family, SocketAddress& out);

}  // namespace pileup::transport
