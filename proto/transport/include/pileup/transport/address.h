#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pileup::transport {

inline constexpr std::uint16_t kDefaultPort = 7454;

/// What a peer's datagrams travel in. A browser cannot send UDP, so it opens a tunnel.
enum class Carrier : std::uint8_t { kUdp, kWebSocket, kWebRtc };
/// "udp", "websocket" or "webrtc".
std::string_view name(Carrier carrier);

/// An IPv4 or IPv6 address and a UDP port. The default is "::", which binds to every address of
/// both families.
struct Address {
  std::array<std::uint8_t, 16> ip{};  ///< IPv4 is held as ::ffff:a.b.c.d.
  std::uint16_t port = 0;
  std::uint32_t scope = 0;  ///< The interface of a link-local IPv6 address.
  Carrier carrier = Carrier::kUdp;
  std::uint32_t tunnel = 0;  ///< Which one, unless the carrier is UDP. No peer can forge it.

  static Address v4(std::uint8_t a, std::uint8_t b, std::uint8_t c, std::uint8_t d,
                    std::uint16_t port = 0);
  static Address loopback(std::uint16_t port = 0) { return v4(127, 0, 0, 1, port); }

  bool is_v4() const;
  bool is_loopback() const;
  /// "::" or "0.0.0.0".
  bool is_any() const;
  /// The address to bind a socket to, so that it can reach this one.
  Address any_of_family() const;

  /// "192.0.2.1" or "2001:db8::1".
  std::string host() const;
  /// "192.0.2.1:7454" or "[2001:db8::1]:7454".
  std::string text() const;

  auto operator<=>(const Address&) const = default;
};

struct HostPort {
  std::string host;
  std::uint16_t port = 0;
  /// With brackets round an IPv6 host.
  std::string text() const;
};

/// Reads HOST, HOST:PORT, IPV6, [IPV6] or [IPV6]:PORT. Throws InputError, as do all below.
HostPort split_host_port(std::string_view text, std::uint16_t default_port = kDefaultPort);

/// The same forms, where HOST is a number or "localhost". Never waits.
Address parse_address(std::string_view text, std::uint16_t default_port = kDefaultPort);

/// The same forms, and may wait for DNS. Gives at least one address, IPv4 first. A name that is not
/// found throws std::runtime_error.
std::vector<Address> resolve(std::string_view text, std::uint16_t default_port = kDefaultPort);

/// All addresses that share a prefix, on any port.
class AddressRange {
 public:
  /// Reads "192.0.2.7", "192.0.2.0/24" or "2001:db8::/32".
  static AddressRange parse(std::string_view text);
  /// What one subscriber holds: a whole IPv4 address, or an IPv6 /64.
  static AddressRange subscriber(const Address& address);

  bool contains(const Address& address) const;
  /// A form that parse() reads, the same for equal ranges.
  std::string text() const;

  auto operator<=>(const AddressRange&) const = default;

 private:
  AddressRange(const Address& address, int bits);

  std::array<std::uint8_t, 16> prefix_{};
  int bits_ = 0;  ///< Of all 128.
};

}  // namespace pileup::transport
