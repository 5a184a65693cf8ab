#include "packet_info.h"

#include <cstring>

#include "socket_address.h"

namespace pileup::transport {
namespace {

template <class Info>
void attach_info(msghdr& message, PacketInfo& storage, int level, int type, const Info& info) {
  storage = {};
  message.msg_control = storage.bytes.data();
  message.msg_controllen = CMSG_SPACE(sizeof info);
  cmsghdr* item = CMSG_FIRSTHDR(&message);
  item->cmsg_len = CMSG_LEN(sizeof info);
  item->cmsg_level = level;
  item->cmsg_type = type;
  std::memcpy(CMSG_DATA(item), &info, sizeof info);
}

template <class Info>
Info info_in(cmsghdr* item) {
  Info info;
  std::memcpy(&info, CMSG_DATA(item), sizeof info);
  return info;
}

}  // namespace

void write_local_ip(msghdr& message, PacketInfo& storage, const LocalIp& ip) {
  if (ip == LocalIp{}) return;
  // No interface is named, so the routing table still chooses the way out.
  SocketAddress raw{};
  if (to_socket_address({ip}, AF_INET, raw) != 0) {
    attach_info(message, storage, IPPROTO_IP, IP_PKTINFO,
                in_pktinfo{.ipi_spec_dst = raw.v4.sin_addr});
  } else {
    to_socket_address({ip}, AF_INET6, raw);
    attach_info(message, storage, IPPROTO_IPV6, IPV6_PKTINFO,
                in6_pktinfo{.ipi6_addr = raw.v6.sin6_addr});
  }
}

LocalIp read_local_ip(msghdr& message) {
  LocalIp ip{};
  for (cmsghdr* item = CMSG_FIRSTHDR(&message); item != nullptr;
       item = CMSG_NXTHDR(&message, item)) {
    if (item->cmsg_level == IPPROTO_IP && item->cmsg_type == IP_PKTINFO) {
      // For a broadcast, this field alone has an address of ours.
      const in_addr ours = info_in<in_pktinfo>(item).ipi_spec_dst;
      return from_socket_address({.v4 = {.sin_family = AF_INET, .sin_addr = ours}}).ip;
    }
    if (item->cmsg_level == IPPROTO_IPV6 && item->cmsg_type == IPV6_PKTINFO) {
      const in6_addr asked = info_in<in6_pktinfo>(item).ipi6_addr;
      // A link-local source needs an interface, which only a link-local peer's address names.
      const bool has_link = static_cast<const sockaddr_in6*>(message.msg_name)->sin6_scope_id != 0;
      if (IN6_IS_ADDR_MULTICAST(&asked) || (IN6_IS_ADDR_LINKLOCAL(&asked) && !has_link)) continue;
      std::memcpy(ip.data(), &asked, ip.size());
    }
  }
  return ip;
}

}  // namespace pileup::transport
