#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "clients.h"
#include "tick_clock.h"

namespace pileup::core {

/// Gives each playing client its turns: a snapshot, and as much of the reliable state as its budget
/// has room for. A crowd's turns are spread over the ticks, and snapshots are made on all threads.
class SnapshotSender {
 public:
  SnapshotSender(const ServerContext& context, TickClock& ticks)
      : context_(context), ticks_(ticks), packed_(context.game) {}

  /// Call it after every step. The last of its datagrams wait for the listener's flush().
  void broadcast(std::span<const std::unique_ptr<ClientConnection>> clients);

  std::uint64_t snapshots() const { return snapshots_; }
  double encoding_seconds() const { return encoding_seconds_; }

 private:
  struct PendingSnapshot {
    ClientConnection* client = nullptr;
    int allowance = 0;  ///< Bytes of UDP payload.
    bool reliable = false;
    replication::SnapshotRequest request;
    std::size_t size = 0;
    std::array<char, wire::kMaxSnapshotBytes> snapshot;
  };

  void find_due_and_pack(std::span<const std::unique_ptr<ClientConnection>> clients);
  void plan_turns();
  bool plan(ClientConnection& client, PendingSnapshot& pending);
  void choose_viewpoint(ClientConnection& client, replication::SnapshotRequest& request) const;
  void encode(std::span<PendingSnapshot> batch, replication::SnapshotScratch& scratch);
  void send_encoded();
  void send(const PendingSnapshot& pending);

  const ServerContext& context_;
  TickClock& ticks_;
  replication::PackedWorld packed_;
  std::vector<replication::SnapshotScratch> scratch_;  ///< By thread.
  std::vector<ClientConnection*> due_;
  std::vector<PendingSnapshot> pending_;
  std::size_t pending_count_ = 0;
  std::deque<std::atomic<bool>> unsent_;  ///< By job: whether its snapshots wait to be sent.
  bool turns_share_tick_ = false;
  std::uint32_t reliable_stride_ = 1;
  std::string events_;
  std::uint64_t snapshots_ = 0;
  std::atomic<double> encoding_seconds_ = 0;
};

}  // namespace pileup::core
