#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/sdk/hub.h"

namespace pileup {

/// What a server says of itself to anyone who asks. The text is plain, but nothing is proven.
struct FoundServer {
  std::string address;  ///< As given to ask(), or ADDR:PORT for one found on the LAN.
  std::string name;
  std::string level;
  std::string mode;
  std::uint32_t players = 0;
  std::uint32_t max_players = 0;
  bool needs_password = false;  ///< Or a ticket, or a place on the allow list.
  bool on_lan = false;          ///< It answered search_lan().
  double rtt_ms = 0;
};

/// Asks servers for their status without joining. No call waits for an answer.
class ServerFinder {
 public:
  ServerFinder();
  /// `hub` must outlive the finder.
  explicit ServerFinder(Hub& hub);
  ~ServerFinder();

  /// Throws InputError for a malformed address or an unknown host.
  void ask(std::string_view address);
  /// Broadcasts the question on the local networks. Port 0 is the default one.
  void search_lan(std::uint16_t port = 0);
  /// Collects answers, and gives all so far: one for each address, at most 256.
  const std::vector<FoundServer>& update();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup
