#pragma once

#include <string>
#include <vector>

#include "pileup/transport/dialler.h"
#include "pileup/wire/messages.h"
#include "pileup/wire/snapshot.h"

namespace pileup::testing {

/// The least client that gets into a game. It keeps all that is said, and can be made to misbehave.
class WireClient {
 public:
  struct Said {
    transport::Delivery delivery;
    std::string data;
  };

  WireClient(std::unique_ptr<transport::Socket> socket, const transport::Clock& clock,
             const transport::Address& server, wire::Hello hello = {});

  /// Reads, and answers what joining calls for.
  void read();
  /// Sends one input for the near future.
  void drive(const Input& input = {});
  void send(const wire::ClientMessage& message);

  transport::Dialler dialler;
  bool joined = false;
  bool acknowledges_snapshots = true;
  std::vector<Said> said;
  std::vector<Said> heard;

 private:
  void answer(const wire::ServerEvent& event);
  void send_bytes(const std::string& bytes, transport::Delivery delivery);

  std::optional<wire::Hello> hello_;
  wire::WorldStart world_;
  wire::SnapshotDecoder decoder_{60};
  wire::Snapshot snapshot_;
};

}  // namespace pileup::testing
