#include <fmt/format.h>
#include <netdb.h>

#include <algorithm>
#include <cstring>

#include "pileup/physics/error.h"
#include "socket_address.h"

namespace pileup::transport {

std::vector<Address> resolve(std::string_view text, std::uint16_t default_port) {
  const auto [host, port] = split_host_port(text, default_port);
  try {
    return {parse_address(text, port)};
  } catch (const InputError&) {  // It is a name.
  }

  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &first); error != 0)
    throw std::runtime_error(fmt::format("cannot find {}: {}", host, gai_strerror(error)));
  std::vector<Address> found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    SocketAddress raw{};
    std::memcpy(&raw, entry->ai_addr, std::min<std::size_t>(entry->ai_addrlen, sizeof raw));
    found.push_back(from_socket_address(raw));
    found.back().port = port;
  }
  freeaddrinfo(first);
  std::ranges::stable_partition(found, &Address::is_v4);
  return found;
}

}  // namespace pileup::transport
