#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "sessions.h"
#include "tick_clock.h"

namespace pileup::core {

/// Gives each playing client its turns: a snapshot, and as much of the bulletin as its budget has
/// room for. A crowd's turns are spread over the ticks, and snapshots are made on all threads.
class Broadcaster {
 public:
  Broadcaster(const Context& context, TickClock& ticks)
      : context_(context), ticks_(ticks), frame_(context.game) {}

  /// Call it after every step. The last of its datagrams wait for the listener's flush().
  void broadcast(std::span<const std::unique_ptr<Session>> sessions);

  std::uint64_t snapshots() const { return snapshots_; }
  double encoding_seconds() const { return encoding_seconds_; }

 private:
  struct Turn {
    Session* session = nullptr;
    int allowance = 0;  ///< Bytes of UDP payload.
    bool bulletin = false;
    replication::ViewRequest request;
    std::size_t size = 0;
    std::array<char, wire::kMaxSnapshotBytes> snapshot;
  };

  void quantise(std::span<const std::unique_ptr<Session>> sessions);
  void plan_turns();
  bool plan(Session& session, Turn& turn);
  void aim(Session& session, replication::ViewRequest& request) const;
  void encode(std::span<Turn> turns, replication::ViewScratch& scratch);
  void send_encoded();
  void send(const Turn& turn);

  const Context& context_;
  TickClock& ticks_;
  replication::Frame frame_;
  std::vector<replication::ViewScratch> scratch_;  ///< By thread.
  std::vector<Session*> due_;
  std::vector<Turn> turns_;
  std::size_t turn_count_ = 0;
  std::deque<std::atomic<bool>> unsent_;  ///< By job: whether its snapshots wait to be sent.
  bool turns_share_tick_ = false;
  std::uint32_t news_stride_ = 1;
  std::string events_;
  std::uint64_t snapshots_ = 0;
  std::atomic<double> encoding_seconds_ = 0;
};

}  // namespace pileup::core
