#include "data_channel.h"

#include <arpa/inet.h>
#include <usrsctp.h>

#include <unordered_map>

namespace pileup::web {
namespace {

constexpr std::uint16_t kSctpPort = 5000;
constexpr std::uint32_t kBinaryMessage = 53;  // RFC 8831.
constexpr int kSctpBufferBytes = 96 << 10;
constexpr std::size_t kSctpHeaderBytes = 12;

std::unordered_map<void*, PacketSink>& sctp_sinks() {
  static std::unordered_map<void*, PacketSink> sinks;
  return sinks;
}

int transmit_sctp(void* id, void* packet, std::size_t size, std::uint8_t, std::uint8_t) {
  if (const auto sink = sctp_sinks().find(id); sink != sctp_sinks().end())
    sink->second({static_cast<const std::uint8_t*>(packet), size});
  return 0;
}

void start_usrsctp() {
  usrsctp_init_nothreads(0, transmit_sctp, nullptr);
  // A data channel needs none of these, and each is code that a stranger could reach.
  usrsctp_sysctl_set_sctp_asconf_enable(0);
  usrsctp_sysctl_set_sctp_auto_asconf(0);
  usrsctp_sysctl_set_sctp_auth_enable(0);
  usrsctp_sysctl_set_sctp_ecn_enable(0);
  // With the defaults, losing a few packets in a row would stop snapshots for a second or more.
  usrsctp_sysctl_set_sctp_rto_min_default(250);
  usrsctp_sysctl_set_sctp_rto_initial_default(500);
  usrsctp_sysctl_set_sctp_rto_max_default(1000);
  usrsctp_sysctl_set_sctp_delayed_sack_time_default(50);
}

void* new_sctp_id() {
  static std::uintptr_t last = 0;
  if (last == 0) start_usrsctp();
  return reinterpret_cast<void*>(++last);
}

template <class Value>
void set_sctp_option(struct socket* socket, int level, int option, const Value& value) {
  usrsctp_setsockopt(socket, level, option, &value, sizeof value);
}

}  // namespace

DataChannel::DataChannel(PacketSink transmit)
    : id_(new_sctp_id()),
      socket_(usrsctp_socket(AF_CONN, SOCK_STREAM, IPPROTO_SCTP, nullptr, nullptr, 0, nullptr)) {
  if (socket_ == nullptr) throw std::bad_alloc();
  sctp_sinks()[id_] = std::move(transmit);
  usrsctp_register_address(id_);
  usrsctp_set_non_blocking(socket_, 1);
  set_sctp_option(socket_, SOL_SOCKET, SO_LINGER, linger{1, 0});
  set_sctp_option(socket_, SOL_SOCKET, SO_SNDBUF, kSctpBufferBytes);
  set_sctp_option(socket_, SOL_SOCKET, SO_RCVBUF, kSctpBufferBytes);
  set_sctp_option(socket_, IPPROTO_SCTP, SCTP_NODELAY, 1);
  set_sctp_option(socket_, IPPROTO_SCTP, SCTP_INITMSG,
                  sctp_initmsg{.sinit_num_ostreams = 1, .sinit_max_instreams = 1});
  sctp_paddrparams path{};
  path.spp_flags = SPP_PMTUD_DISABLE;
  path.spp_pathmtu = (transport::kMaxDatagramBytes - kDtlsOverheadBytes - kSctpHeaderBytes) & ~3U;
  set_sctp_option(socket_, IPPROTO_SCTP, SCTP_PEER_ADDR_PARAMS, path);

  sockaddr_conn address{.sconn_family = AF_CONN, .sconn_port = htons(kSctpPort), .sconn_addr = id_};
  usrsctp_bind(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address);
  usrsctp_connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address);
}

DataChannel::~DataChannel() {
  usrsctp_close(socket_);
  usrsctp_deregister_address(id_);
  sctp_sinks().erase(id_);
}

void DataChannel::receive(PacketBytes packet, const PacketSink& take) {
  usrsctp_conninput(id_, packet.data(), packet.size(), 0);
  std::array<std::uint8_t, transport::kMaxDatagramBytes> message;
  for (;;) {
    sctp_rcvinfo info{};
    socklen_t info_size = sizeof info;
    unsigned info_type = 0;
    int flags = 0;
    const ssize_t size = usrsctp_recvv(socket_, message.data(), message.size(), nullptr, nullptr,
                                       &info, &info_size, &info_type, &flags);
    if (size <= 0) return;
    const bool ends = (flags & MSG_EOR) != 0;
    if (ends && !in_oversized_message_ && (flags & MSG_NOTIFICATION) == 0)
      take({message.data(), static_cast<std::size_t>(size)});
    in_oversized_message_ = !ends;
  }
}

void DataChannel::send(PacketBytes message) {
  sctp_sendv_spa how{};
  how.sendv_flags = SCTP_SEND_SNDINFO_VALID | SCTP_SEND_PRINFO_VALID;
  how.sendv_sndinfo.snd_flags = SCTP_UNORDERED | SCTP_EOR;
  how.sendv_sndinfo.snd_ppid = htonl(kBinaryMessage);
  how.sendv_prinfo.pr_policy = SCTP_PR_SCTP_RTX;  // With no resends.
  usrsctp_sendv(socket_, message.data(), message.size(), nullptr, 0, &how, sizeof how,
                SCTP_SENDV_SPA, 0);
}

void DataChannel::advance_timers(std::chrono::milliseconds elapsed) {
  if (!sctp_sinks().empty()) usrsctp_handle_timers(static_cast<std::uint32_t>(elapsed.count()));
}

}  // namespace pileup::web
