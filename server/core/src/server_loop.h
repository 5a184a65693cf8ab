#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "downloads.h"
#include "overload.h"
#include "pileup/recording/round_recorder.h"
#include "pileup/server/server.h"
#include "pileup/transport/waiter.h"
#include "rotation.h"
#include "serial_meter.h"
#include "snapshot_sender.h"
#include "task_queue.h"
#include "tick_clock.h"

namespace pileup::core {

/// Runs the tick: receive, step the game, replicate, send.
class ServerLoop {
 public:
  ServerLoop(std::shared_ptr<const PreparedLevel> level, ServerOptions given,
             std::unique_ptr<transport::Socket> socket, const transport::Clock& clock);

  void run();
  bool poll();
  void stop(std::string reason);
  void configure(const ServerSettings& settings);
  ServerStats stats() const;

  ServerOptions options;
  TickClock ticks;
  transport::KeyPair keys;
  game::Game game;
  transport::Listener listener;
  replication::ReliableState reliable;
  ServerContext context;
  Clients clients;
  Rotation rotation;
  TaskQueue tasks;
  transport::Waiter waiter;
  bool draining = false;

 private:
  bool idle() const;
  void between_ticks();
  void receive(transport::Time until_tick);
  void tick();
  void step();
  void act_on(const game::ServerRequest& request);
  void report_stored(std::span<const game::StoredValue> values) const;
  void each_second();
  void update_status();
  bool finish_if_stopping();

  SnapshotSender snapshots_;
  Downloads downloads_;
  OverloadGuard overload_;
  SerialMeter serial_;
  std::optional<recording::RoundRecorder> recorder_;
  std::vector<const replication::ReliableState::Subscriber*> subscribers_;
  transport::Time next_second_{};
  std::size_t advertised_players_ = 0;
  bool had_players_ =
      false;  ///< At the last step. One more lets the round end as the last one leaves.
  bool was_idle_ = true;
  bool stopped_ = false;

  std::atomic<bool> stopping_ = false;
  std::mutex stop_mutex_;
  std::string stop_reason_;
};

}  // namespace pileup::core
