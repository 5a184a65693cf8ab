// A datagram's local address, in the ancillary data of sendmsg and recvmsg.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "pileup/transport/socket.h"

namespace pileup::transport {

/// An IPv4 datagram on an IPv6 socket brings both forms.
struct alignas(cmsghdr) PacketInfo {
  std::array<std::uint8_t, CMSG_SPACE(sizeof(in_pktinfo)) + CMSG_SPACE(sizeof(in6_pktinfo))> bytes;
};

/// Makes `message` leave from `ip`, unless that is zeros. `storage` must last as long.
void write_local_ip(msghdr& message, PacketInfo& storage, const LocalIp& ip);
/// The address to answer a received message from, or zeros.
LocalIp read_local_ip(msghdr& message);

}  // namespace pileup::transport
