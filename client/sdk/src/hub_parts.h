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
  const net::Clock* clock = &net::real_clock();
  std::function<std::unique_ptr<net::Socket>(const net::Address& server)> open_socket =
      net::open_client_socket;
  sdk::LevelStore levels;
  /// Scratch space. Sharing it keeps it in the processor's cache.
  wire::Snapshot snapshot;
  std::string message;

  double now() const { return net::to_seconds(clock->now()); }
  /// As net::resolve(), but a thousand bots share one look-up.
  std::vector<net::Address> resolve(const std::string& address);

 private:
  struct Lookup {
    double time = 0;
    std::vector<net::Address> addresses;
  };
  std::map<std::string, Lookup> lookups_;
};

}  // namespace pileup
