// Asking servers what they run, without joining them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "pileup/transport/clock.h"
#include "pileup/transport/socket.h"

namespace pileup::transport {

/// Texts are cut to 64 bytes. Anyone can ask, and the answer is neither secret nor signed.
struct ServerStatus {
  std::string name;
  std::string level;
  std::string mode;
  std::uint32_t players = 0;
  std::uint32_t max_players = 0;
  bool locked = false;  ///< Needs a password, a ticket or a place on the allow list.
  bool operator==(const ServerStatus&) const = default;
};

struct StatusReply {
  Address address;
  ServerStatus status;
  Time round_trip{};
};

/// Asking this address finds the servers on the local IPv4 network that use `port`.
Address lan_broadcast(std::uint16_t port = kDefaultPort);

class StatusQuery {
 public:
  /// Whose answers count. A broadcast needs kAnyone, but one who was asked can then forge
  /// another's.
  enum class Answers : std::uint8_t { kAnyone, kOnlyTheAsked };

  StatusQuery(std::unique_ptr<Socket> socket, const Clock& clock,
              Answers answers = Answers::kAnyone);

  /// Sends one question. Ask again if it may have been lost.
  void ask(const Address& server);
  /// The latest answer of each server that has given one, 256 at most.
  const std::vector<StatusReply>& poll();
  void forget_answers() { found_.clear(); }

 private:
  std::uint64_t token_for(const Address& server) const;

  std::unique_ptr<Socket> socket_;
  const Clock& clock_;
  Answers answers_;
  std::string secret_;
  std::vector<StatusReply> found_;
};

}  // namespace pileup::transport
