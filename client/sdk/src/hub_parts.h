#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "level_store.h"
#include "pileup/sdk/hub.h"
#include "pileup/transport/clock.h"
#include "pileup/transport/socket.h"
#include "pileup/wire/snapshot.h"

namespace pileup {

/// The defaults are the real network. Tests put a simulated one in its place.
struct Hub::Parts {
  const transport::Clock* clock = &transport::real_clock();
  std::function<std::unique_ptr<transport::Socket>(const transport::Address& server)> open_socket =
      transport::open_client_socket;
  std::function<std::vector<transport::Address>(const std::string& address)> look_up =
      [](const std::string& address) { return transport::resolve(address); };
  sdk::LevelStore levels;
  /// Scratch space. Sharing it keeps it in the processor's cache.
  wire::Snapshot snapshot;
  std::string message;

  double now() const { return transport::to_seconds(clock->now()); }
  /// As transport::resolve(), but a thousand bots share one look-up.
  std::vector<transport::Address> resolve(const std::string& address);

 private:
  struct Lookup {
    double time = 0;
    std::vector<transport::Address> addresses;
  };
  std::map<std::string, Lookup> lookups_;
};

}  // namespace pileup
