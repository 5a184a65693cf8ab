#include <fmt/format.h>
#include <linux/filter.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "packet_info.h"
#include "packets.h"
#include "pileup/base/log.h"
#include "pileup/transport/socket.h"
#include "socket_address.h"

namespace pileup::transport {
namespace {

constexpr int kServerBufferBytes = 4 << 20;
constexpr int kClientBufferBytes = 1 << 20;

/// The arguments of one sendmmsg or recvmmsg. Only the entries in use are set.
struct SystemBatch {
  static constexpr std::size_t kSize = 64;

  void set(std::size_t i, const Datagram& datagram, std::size_t size, socklen_t address_size) {
    pieces[i] = {const_cast<std::uint8_t*>(datagram.data.data()), size};
    headers[i] = {};
    headers[i].msg_hdr.msg_name = &addresses[i];
    headers[i].msg_hdr.msg_namelen = address_size;
    headers[i].msg_hdr.msg_iov = &pieces[i];
    headers[i].msg_hdr.msg_iovlen = 1;
  }

  std::array<mmsghdr, kSize> headers;
  std::array<iovec, kSize> pieces;
  std::array<SocketAddress, kSize> addresses;
  std::array<PacketInfo, kSize> infos;
};

int new_udp_descriptor(int family) {
  const auto attempt = [&] { return socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0); };
  const int descriptor = attempt();
  if (descriptor >= 0 || errno != EMFILE) return descriptor;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return attempt();
}

class UdpSocket final : public Socket {
 public:
  UdpSocket(Address local, int buffer_bytes, bool shares_port = false)
      : family_(local.is_v4() ? AF_INET : AF_INET6) {
    descriptor_ = new_udp_descriptor(family_);
    if (descriptor_ < 0 && errno == EAFNOSUPPORT && local.is_any()) {
      local = Address::v4(0, 0, 0, 0, local.port);
      descriptor_ = new_udp_descriptor(family_ = AF_INET);
    }
    if (descriptor_ < 0) fail(local);
    if (family_ == AF_INET6) set_option(IPPROTO_IPV6, IPV6_V6ONLY, 0);
    set_option(SOL_SOCKET, SO_RCVBUF, buffer_bytes);
    set_option(SOL_SOCKET, SO_SNDBUF, buffer_bytes);
    if (shares_port) set_option(SOL_SOCKET, SO_REUSEPORT, 1);
    SocketAddress raw{};
    socklen_t size = to_socket_address(local, family_, raw);
    if (bind(descriptor_, &raw.any, size) != 0 || getsockname(descriptor_, &raw.any, &size) != 0)
      fail(local);
    local_ = from_socket_address(raw);
  }
  ~UdpSocket() override { close(descriptor_); }
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;

  void set_option(int level, int option, int value) const {
    setsockopt(descriptor_, level, option, &value, sizeof value);
  }

  void learn_local_ips() const {
    if (!local_.is_any()) return;
    set_option(IPPROTO_IP, IP_PKTINFO, 1);
    set_option(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
  }

  /// Linux reports twice what it granted.
  int receive_buffer_bytes() const {
    int doubled = 0;
    socklen_t size = sizeof doubled;
    getsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &doubled, &size);
    return doubled / 2;
  }

  void send(std::span<const Datagram> batch) override {
    SystemBatch call;
    while (!batch.empty()) {
      const std::size_t count = std::min(batch.size(), SystemBatch::kSize);
      for (std::size_t i = 0; i < count; ++i) {
        call.set(i, batch[i], batch[i].size,
                 to_socket_address(batch[i].peer, family_, call.addresses[i]));
        write_local_ip(call.headers[i].msg_hdr, call.infos[i], batch[i].local_ip);
      }
      // The call stops at the first that fails, and fails only if that is the first: skip it.
      const int sent = sendmmsg(descriptor_, call.headers.data(), static_cast<unsigned>(count), 0);
      batch = batch.subspan(static_cast<std::size_t>(std::max(sent, 1)));
    }
  }

  std::size_t receive(std::span<Datagram> batch) override {
    SystemBatch call;
    std::size_t total = 0;
    while (total < batch.size()) {
      const std::size_t room = std::min(batch.size() - total, SystemBatch::kSize);
      for (std::size_t i = 0; i < room; ++i) {
        call.set(i, batch[total + i], kMaxDatagramBytes, sizeof(SocketAddress));
        call.headers[i].msg_hdr.msg_control = &call.infos[i];
        call.headers[i].msg_hdr.msg_controllen = sizeof(PacketInfo);
      }
      const auto count = static_cast<std::size_t>(std::max(
          0, recvmmsg(descriptor_, call.headers.data(), static_cast<unsigned>(room), 0, nullptr)));
      for (std::size_t i = 0; i < count; ++i) {
        Datagram& datagram = batch[total++];
        const bool cut = (call.headers[i].msg_hdr.msg_flags & MSG_TRUNC) != 0;
        datagram.size = cut ? 0 : static_cast<std::uint16_t>(call.headers[i].msg_len);
        datagram.peer = from_socket_address(call.addresses[i]);
        datagram.local_ip = read_local_ip(call.headers[i].msg_hdr);
      }
      if (count < room) break;
    }
    return total;
  }

  Address local_address() const override { return local_; }
  int descriptor() const override { return descriptor_; }

  /// This one was bound without SO_REUSEPORT, so another server is still refused the port.
  std::vector<std::unique_ptr<Socket>> open_shards(std::uint32_t count) override {
    std::vector<std::unique_ptr<Socket>> shards;
    set_option(SOL_SOCKET, SO_REUSEPORT, 1);
    try {
      while (shards.size() < count) {
        auto shard = std::make_unique<UdpSocket>(local_, kServerBufferBytes, true);
        shard->learn_local_ips();
        shards.push_back(std::move(shard));
        // A program can be attached only once there is a group.
        if (shards.size() == 1 && !attach_steering(0))
          throw std::runtime_error(fmt::format("cannot steer datagrams: {}", std::strerror(errno)));
      }
    } catch (const std::runtime_error& error) {
      log::warn("one thread at a time will receive and send: {}", error.what());
      set_option(SOL_SOCKET, SO_REUSEPORT, 0);
      return {};
    }
    shards_ = count;
    return shards;
  }

  void steer_to_shards(bool steered) override {
    if (shards_ != 0) attach_steering(steered ? shards_ : 0);
  }

 private:
  /// The program reads the UDP payload, and gives a socket's place in the order of binding. If it
  /// reads past the end, it gives 0.
  bool attach_steering(std::uint32_t shards) const {
    constexpr auto kFirstSealed = static_cast<std::uint32_t>(PacketType::kEnet);
    constexpr auto kLastSealed = static_cast<std::uint32_t>(PacketType::kStream);
    std::array<sock_filter, 9> steps{{{BPF_LD | BPF_B | BPF_ABS, 0, 0, 0},
                                      {BPF_JMP | BPF_JGE | BPF_K, 0, 6, kFirstSealed},
                                      {BPF_JMP | BPF_JGT | BPF_K, 5, 0, kLastSealed},
                                      {BPF_LD | BPF_W | BPF_ABS, 0, 0, 0},
                                      {BPF_ALU | BPF_AND | BPF_K, 0, 0, 0xFFFFFF},
                                      {BPF_ALU | BPF_MOD | BPF_K, 0, 0, shards},
                                      {BPF_ALU | BPF_ADD, 0, 0, 1},
                                      {BPF_RET | BPF_A, 0, 0, 0},
                                      {BPF_RET | BPF_K, 0, 0, 0}}};
    const sock_fprog program =
        shards == 0 ? sock_fprog{1, &steps.back()} : sock_fprog{steps.size(), steps.data()};
    return setsockopt(descriptor_, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program,
                      sizeof program) == 0;
  }

  [[noreturn]] void fail(const Address& local) const {
    const int code = errno;
    if (descriptor_ >= 0) close(descriptor_);
    throw std::runtime_error(fmt::format("cannot open UDP port {}: {}{}", local.text(),
                                         std::strerror(code),
                                         code == EMFILE ? " (raise ulimit -n)" : ""));
  }

  int family_;
  int descriptor_ = -1;
  Address local_;
  std::uint32_t shards_ = 0;
};

}  // namespace

std::unique_ptr<Socket> open_server_socket(const Address& local) {
  auto socket = std::make_unique<UdpSocket>(local, kServerBufferBytes);
  socket->learn_local_ips();
  if (const int granted = socket->receive_buffer_bytes(); granted < kServerBufferBytes) {
    log::warn(
        "the system granted a socket buffer of {} KiB, which may lose inputs above a few hundred "
        "players; on the host, run: sysctl -w net.core.rmem_max={} net.core.wmem_max={}",
        granted / 1024, kServerBufferBytes, kServerBufferBytes);
  }
  return socket;
}

std::unique_ptr<Socket> open_client_socket(const Address& server) {
  auto socket = std::make_unique<UdpSocket>(server.any_of_family(), kClientBufferBytes);
  socket->set_option(SOL_SOCKET, SO_BROADCAST, 1);
  return socket;
}

}  // namespace pileup::transport
