#pragma once

#include <optional>

#include "periodic_thread.h"
#include "pileup/app/settings.h"
#include "pileup/list/announcer.h"
#include "pileup/web/gateway.h"

namespace pileup::app {

/// The ways by which players come: the game's port, the page, and the lists that tell of them.
class PublicPorts {
 public:
  /// Binds the game's port, and gives its socket, which must not outlive this. Throws
  /// std::runtime_error.
  std::unique_ptr<transport::Socket> open_game_port(const DaemonSettings& settings);
  /// Serves the page, or says why not, and begins to announce.
  void publish(const DaemonSettings& settings);

 private:
  /// Gives its port, or 0.
  std::uint16_t serve_page(const DaemonSettings& settings);

  transport::Address game_;
  std::optional<web::Gateway> gateway_;
  std::optional<list::Announcer> announcer_;
  std::optional<PeriodicThread> announcing_;
};

}  // namespace pileup::app
