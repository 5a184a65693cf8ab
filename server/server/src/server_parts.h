#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "broadcaster.h"
#include "downloads.h"
#include "pileup/recording/round_recorder.h"
#include "pileup/server/server.h"
#include "pileup/transport/waiter.h"
#include "rotation.h"
#include "task_queue.h"
#include "tick_clock.h"

namespace pileup {

/// Holds the parts together, and runs the tick.
class Server::Parts {
 public:
  Parts(std::shared_ptr<const PreparedLevel> level, ServerOptions given,
        std::unique_ptr<net::Socket> socket, const net::Clock& clock);

  void run();
  bool poll();
  void stop(std::string reason);
  void configure(const ServerSettings& settings);
  ServerStats stats() const;

  ServerOptions options;
  net::KeyPair keys;
  Game game;
  net::Listener listener;
  replication::Bulletin bulletin;
  server::Context context;
  server::Sessions sessions;
  server::Rotation rotation;
  server::TaskQueue tasks;
  net::Waiter waiter;
  bool draining = false;

 private:
  bool idle() const;
  void between_ticks();
  void tick();
  void step();
  void act_on(const Request& request);
  void each_second();
  void update_status();
  bool finish_if_stopping();

  server::TickClock ticks_;
  server::Broadcaster broadcaster_;
  server::Downloads downloads_;
  std::optional<RoundRecorder> recorder_;
  std::vector<const replication::Bulletin::Reader*> readers_;
  net::Time next_second_{};
  std::size_t advertised_players_ = 0;
  bool was_idle_ = true;
  bool stopped_ = false;

  std::atomic<bool> stopping_ = false;
  std::mutex stop_mutex_;
  std::string stop_reason_;
};

}  // namespace pileup
