#pragma once

#include "datagram_queue.h"

namespace pileup::web {

/// The UDP socket and all tunnels as one socket, for the tick's thread.
class GameSocket final : public transport::Socket {
 public:
  /// `to_relay` gets what the game sends into tunnels, and the WebRTC packets that come by UDP.
  GameSocket(transport::Socket& udp, DatagramQueue& from_tunnels, DatagramQueue& to_relay);
  ~GameSocket() override;
  GameSocket(const GameSocket&) = delete;
  GameSocket& operator=(const GameSocket&) = delete;

  void send(std::span<const transport::Datagram> batch) override;
  std::size_t receive(std::span<transport::Datagram> batch) override;
  transport::Address local_address() const override { return udp_.local_address(); }
  int descriptor() const override { return either_readable_; }
  /// What they get is sealed, and so never WebRTC's.
  std::vector<std::unique_ptr<Socket>> open_shards(std::uint32_t count) override {
    return udp_.open_shards(count);
  }
  void steer_to_shards(bool steered) override { udp_.steer_to_shards(steered); }

 private:
  std::size_t receive_tunnelled(std::span<transport::Datagram> batch);
  std::size_t receive_udp(std::span<transport::Datagram> batch);

  transport::Socket& udp_;
  DatagramQueue& from_tunnels_;
  DatagramQueue& to_relay_;
  int either_readable_;
  std::vector<transport::Datagram> tunnelled_;
  std::size_t next_tunnelled_ = 0;
};

}  // namespace pileup::web
