#pragma once

#include <vector>

#include "pileup/transport/connection.h"
#include "pileup/transport/socket.h"

namespace pileup::transport {

/// Gathers datagrams, so that one system call sends many.
class SendQueue {
 public:
  SendQueue(Socket& socket, Traffic& traffic, std::size_t batch)
      : socket_(socket), traffic_(traffic), batch_(batch) {}

  /// A datagram to fill before the next call.
  Datagram& next(const Address& to, const LocalIp& from = {}) {
    if (count_ == batch_) flush();
    if (count_ == datagrams_.size()) datagrams_.emplace_back();
    datagrams_[count_].peer = to;
    datagrams_[count_].local_ip = from;
    return datagrams_[count_++];
  }

  Datagram& reply_to(const Datagram& cause) { return next(cause.peer, cause.local_ip); }

  void flush() {
    if (count_ == 0) return;
    traffic_.datagrams_sent += count_;
    for (std::size_t i = 0; i < count_; ++i) traffic_.bytes_sent += datagrams_[i].size;
    socket_.send({datagrams_.data(), count_});
    count_ = 0;
  }

 private:
  Socket& socket_;
  Traffic& traffic_;
  std::size_t batch_;
  std::vector<Datagram> datagrams_;
  std::size_t count_ = 0;
};

}  // namespace pileup::transport
