#include "game_socket.h"

#include <sys/epoll.h>

#include <algorithm>

#include "stun.h"

namespace pileup::web {
namespace {

/// Bounds the time that one call gives to a flood of packets which are not the game's.
constexpr int kMaxUdpReads = 64;

/// RFC 7983 gives DTLS the first bytes from 20 to 63, and the game uses none of them.
bool is_webrtc(const transport::Datagram& datagram) {
  return datagram.size > 0 &&
         ((datagram.data[0] >= 20 && datagram.data[0] < 64) || is_stun(datagram.bytes()));
}

}  // namespace

GameSocket::GameSocket(transport::Socket& udp, DatagramQueue& from_tunnels, DatagramQueue& to_relay)
    : udp_(udp),
      from_tunnels_(from_tunnels),
      to_relay_(to_relay),
      either_readable_(epoll_create1(EPOLL_CLOEXEC)) {
  if (either_readable_ < 0) throw std::system_error(errno, std::generic_category());
  for (const int watched : {udp.descriptor(), from_tunnels.descriptor()}) {
    epoll_event event{.events = EPOLLIN};
    epoll_ctl(either_readable_, EPOLL_CTL_ADD, watched, &event);
  }
}

GameSocket::~GameSocket() { close(either_readable_); }

void GameSocket::send(std::span<const transport::Datagram> batch) {
  while (!batch.empty()) {
    const auto tunnelled = std::ranges::find_if(batch, [](const transport::Datagram& datagram) {
      return datagram.peer.carrier != transport::Carrier::kUdp;
    });
    udp_.send({batch.begin(), tunnelled});
    if (tunnelled == batch.end()) return;
    to_relay_.push(*tunnelled);
    batch = {tunnelled + 1, batch.end()};
  }
}

std::size_t GameSocket::receive(std::span<transport::Datagram> batch) {
  // Each kind is sure of half, so that a flood of one does not shut out the other.
  std::size_t count = receive_tunnelled(batch.first(batch.size() / 2));
  count += receive_udp(batch.subspan(count));
  return count + receive_tunnelled(batch.subspan(count));
}

std::size_t GameSocket::receive_tunnelled(std::span<transport::Datagram> batch) {
  std::size_t count = 0;
  for (; count < batch.size(); ++count) {
    if (next_tunnelled_ == tunnelled_.size()) {
      from_tunnels_.take(tunnelled_);
      next_tunnelled_ = 0;
      if (tunnelled_.empty()) break;
    }
    batch[count] = tunnelled_[next_tunnelled_++];
  }
  return count;
}

std::size_t GameSocket::receive_udp(std::span<transport::Datagram> batch) {
  std::size_t kept = 0;
  for (int read = 0; read < kMaxUdpReads && kept < batch.size(); ++read) {
    const std::size_t end = kept + udp_.receive(batch.subspan(kept));
    for (std::size_t i = kept; i < end; ++i) {
      if (is_webrtc(batch[i])) {
        to_relay_.push(batch[i]);
      } else if (kept++ != i) {
        batch[kept - 1] = batch[i];
      }
    }
    if (end < batch.size()) break;
  }
  return kept;
}

}  // namespace pileup::web
