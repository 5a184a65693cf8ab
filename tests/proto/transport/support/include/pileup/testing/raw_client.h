// A client that does only what it is told, to test servers against those that misbehave.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "packet_cipher.h"

namespace pileup::testing {

transport::Datagram datagram_to(const transport::Address& to, std::string_view bytes);

/// What a client names in ENet's connect command.
struct EnetTerms {
  std::uint32_t mtu = 1400;
  std::uint32_t bandwidth = 0;
  std::uint32_t connect_id = 1;
};

// ENet's commands, as they are on the wire.
std::string enet_connect(const EnetTerms& terms);
std::string enet_reliable(std::uint16_t sequence, std::string_view data);

std::string enet_fragment(std::uint32_t count, std::uint32_t number, std::uint32_t total,
                          std::uint32_t offset, std::string_view data);
std::string enet_bandwidth_limit(std::uint32_t bytes_per_s);

class RawClient {
 public:
  enum class Stage : std::uint8_t { kKnocking, kHasCookie, kHasKeys, kSealed, kConnected };

  /// It goes no further than `last`.
  RawClient(std::unique_ptr<transport::Socket> socket, const transport::Address& server,
            Stage last = Stage::kConnected, const EnetTerms& terms = {},
            const transport::KeyPair& keys = transport::KeyPair::generate());

  /// Reads what has come, and takes or repeats the next step of joining.
  void poll();
  Stage stage() const { return stage_; }

  /// Sends ENet commands behind a header that names this client's slot.
  void send_commands(std::string_view commands);
  void send_reliable(std::string_view message);
  void send_sealed(transport::PacketType type, std::string_view payload);
  transport::Socket& socket() { return *socket_; }

  bool acknowledges = true;
  std::uint16_t enet_header = 0;             ///< Its slot and session, once connected.
  std::vector<std::uint8_t> commands_heard;  ///< The number of each ENet command.
  int unreliable_heard = 0;
  std::optional<transport::ControlFrame> farewell;

 private:
  void receive(const transport::Datagram& datagram);
  void receive_enet(transport::Bytes payload);
  void send(transport::Datagram& datagram);

  std::unique_ptr<transport::Socket> socket_;
  transport::Address server_;
  Stage stage_ = Stage::kKnocking;
  Stage last_;
  EnetTerms terms_;
  transport::KeyPair ephemeral_ = transport::KeyPair::generate();
  transport::NoiseHandshake handshake_;
  transport::ConnectRequest knock_;
  transport::Datagram finish_;
  std::optional<transport::PacketCipher> sealer_;
  std::uint16_t last_sequence_ = 0;
};

}  // namespace pileup::testing
