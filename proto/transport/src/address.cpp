#include "pileup/transport/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <net/if.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "socket_address.h"

namespace pileup::transport {
namespace {

constexpr std::size_t kV4Offset = 12;

InputError bad_address(std::string_view text, std::string_view cause) {
  return InputError(fmt::format("\"{}\": {}", plain_text(text, 100), cause));
}

std::optional<unsigned> whole_number(std::string_view text, unsigned most) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value > most) return {};
  return value;
}

std::optional<Address> numeric_address(const std::string& host, std::uint16_t port) {
  if (!is_plain_text(host)) return {};
  Address address = Address::v4(0, 0, 0, 0, port);
  if (inet_pton(AF_INET, host.c_str(), address.ip.data() + kV4Offset) == 1) return address;
  const std::size_t percent = host.find('%');
  if (inet_pton(AF_INET6, host.substr(0, percent).c_str(), address.ip.data()) != 1) return {};
  if (percent == std::string::npos) return address;
  const std::string zone = host.substr(percent + 1);
  const std::optional<unsigned> number = whole_number(zone, ~0U);
  address.scope = number ? *number : if_nametoindex(zone.c_str());
  if (address.scope == 0) return {};
  return address;
}

}  // namespace

Address Address::v4(std::uint8_t a, std::uint8_t b, std::uint8_t c, std::uint8_t d,
                    std::uint16_t port) {
  return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, a, b, c, d}, port};
}

bool Address::is_v4() const {
  return std::equal(ip.begin(), ip.begin() + kV4Offset, v4(0, 0, 0, 0).ip.begin());
}

bool Address::is_loopback() const {
  if (is_v4()) return ip[kV4Offset] == 127;
  return std::memcmp(ip.data(), &in6addr_loopback, ip.size()) == 0;
}

bool Address::is_any() const { return ip == any_of_family().ip; }
Address Address::any_of_family() const { return is_v4() ? v4(0, 0, 0, 0) : Address{}; }

std::string Address::host() const {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  inet_ntop(is_v4() ? AF_INET : AF_INET6, ip.data() + (is_v4() ? kV4Offset : 0), buffer.data(),
            buffer.size());
  return scope == 0 ? std::string(buffer.data()) : fmt::format("{}%{}", buffer.data(), scope);
}

std::string Address::text() const { return HostPort{host(), port}.text(); }

std::string HostPort::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

HostPort split_host_port(std::string_view text, std::uint16_t default_port) {
  std::string_view host = text;
  std::string_view rest;
  if (text.starts_with('[')) {
    const std::size_t close = text.find(']');
    if (close == std::string_view::npos) throw bad_address(text, "no \"]\" closes the address");
    host = text.substr(1, close - 1);
    rest = text.substr(close + 1);
  } else if (std::ranges::count(text, ':') == 1) {
    host = text.substr(0, text.find(':'));
    rest = text.substr(host.size());
  }
  if (host.empty() || host.size() > 253 || !is_plain_text(host) ||
      host.find_first_of(" /[]") != std::string_view::npos)
    throw bad_address(text, "expected HOST:PORT, such as example.org:7454 or [::1]:7454");
  if (rest.empty()) return {std::string(host), default_port};
  const std::optional<unsigned> port = whole_number(rest.substr(1), 65535);
  if (rest[0] != ':' || !port) throw bad_address(text, "the port must be a number up to 65535");
  return {std::string(host), static_cast<std::uint16_t>(*port)};
}

Address parse_address(std::string_view text, std::uint16_t default_port) {
  const auto [host, port] = split_host_port(text, default_port);
  if (host == "localhost") return Address::loopback(port);
  if (const std::optional<Address> address = numeric_address(host, port)) return *address;
  throw bad_address(text, "not an IPv4 or IPv6 address");
}

AddressRange::AddressRange(const Address& address, int bits) : prefix_(address.ip), bits_(bits) {
  for (int bit = bits; bit < 128; ++bit)
    prefix_[static_cast<std::size_t>(bit / 8)] &= static_cast<std::uint8_t>(~(0x80 >> bit % 8));
}

AddressRange AddressRange::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string host(text.substr(0, slash));
  const std::optional<Address> address = numeric_address(host, 0);
  if (!address) throw bad_address(text, "expected an address or a range, such as 192.0.2.0/24");
  if (slash == std::string_view::npos) return {*address, 128};
  const unsigned width = host.find(':') == std::string::npos ? 32 : 128;
  const std::optional<unsigned> bits = whole_number(text.substr(slash + 1), width);
  if (!bits) throw bad_address(text, fmt::format("the prefix must be from 0 to {} bits", width));
  return {*address, static_cast<int>(128 - width + *bits)};
}

AddressRange AddressRange::subscriber(const Address& address) {
  return {address, address.is_v4() ? 128 : 64};
}

bool AddressRange::contains(const Address& address) const {
  return (!address.is_v4() || bits_ >= 96) && AddressRange(address, bits_) == *this;
}

std::string AddressRange::text() const {
  const Address first{.ip = prefix_};
  if (bits_ == 128) return first.host();
  return fmt::format("{}/{}", first.host(), first.is_v4() ? bits_ - 96 : bits_);
}

Address from_socket_address(const SocketAddress& address) {
  Address result = Address::v4(0, 0, 0, 0);
  if (address.any.sa_family == AF_INET) {
    std::memcpy(result.ip.data() + kV4Offset, &address.v4.sin_addr, 4);
    result.port = ntohs(address.v4.sin_port);
  } else {
    std::memcpy(result.ip.data(), &address.v6.sin6_addr, 16);
    result.port = ntohs(address.v6.sin6_port);
    result.scope = address.v6.sin6_scope_id;
  }
  return result;
}

socklen_t to_socket_address(const Address& address, int family, SocketAddress& out) {
  if (family == AF_INET) {
    out.v4 = {.sin_family = AF_INET, .sin_port = htons(address.port)};
    std::memcpy(&out.v4.sin_addr, address.ip.data() + kV4Offset, 4);
    return address.is_v4() ? sizeof out.v4 : 0;
  }
  out.v6 = {
      .sin6_family = AF_INET6, .sin6_port = htons(address.port), .sin6_scope_id = address.scope};
  std::memcpy(&out.v6.sin6_addr, address.ip.data(), 16);
  return sizeof out.v6;
}

}  // namespace pileup::transport
