#pragma once

#include <string>

#include "pileup/transport/address.h"
#include "pileup/transport/clock.h"

namespace pileup::list {

/// Keeps a server on one list, and logs when it gets there or cannot.
class Announcer {
 public:
  /// `game` is the server's address as bound. A `web_port` of 0 is no page.
  Announcer(const std::string& list_url, const transport::Address& game, std::uint16_t web_port);

  /// Announces if that is due, which may take a few seconds. Call it about once a second.
  void update(transport::Time now);

 private:
  /// Empty if the server is listed.
  std::string announce() const;

  std::string url_;
  transport::Address game_;
  std::uint16_t web_port_;
  transport::Time next_{};
  int failures_ = 0;
  bool listed_ = false;
};

}  // namespace pileup::list
