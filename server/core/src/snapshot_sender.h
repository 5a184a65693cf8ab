#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clients.h"
#include "tick_clock.h"

namespace pileup::core {

/// Gives each playing client its turns: a snapshot, and as much of the reliable state as its budget
/// has room for. A crowd's turns are spread over the ticks, and each shard of the listener is a
/// job for any thread.
class SnapshotSender {
 public:
  SnapshotSender(const ServerContext& context, TickClock& ticks)
      : context_(context), ticks_(ticks), packed_(context.game), due_(context.listener.shards()) {}

  /// Call it after every step. It flushes the listener.
  void broadcast(std::span<const std::unique_ptr<ClientConnection>> clients);

  std::uint64_t snapshots() const;
  double encoding_seconds() const;

 private:
  struct PendingSnapshot {
    ClientConnection* client = nullptr;
    int allowance = 0;  ///< Bytes of UDP payload.
    bool reliable = false;
    replication::SnapshotRequest request;
    std::size_t size = 0;
    std::array<char, wire::kMaxSnapshotBytes> snapshot;
  };

  /// One for each thread.
  struct alignas(64) Workspace {
    replication::SnapshotScratch scratch;
    /// Encoding a few in a row keeps its code in the cache, and their sending then its own.
    std::array<PendingSnapshot, 16> batch;
    std::string events;
    std::uint64_t snapshots = 0;
    double encoding_seconds = 0;
  };

  void find_due_and_pack(std::span<const std::unique_ptr<ClientConnection>> clients);
  void serve(std::span<ClientConnection* const> due, int thread);
  bool plan(ClientConnection& client, PendingSnapshot& pending) const;
  void choose_viewpoint(ClientConnection& client, replication::SnapshotRequest& request) const;
  void encode(std::span<PendingSnapshot> batch, Workspace& workspace);
  void send(const PendingSnapshot& pending, std::string& events) const;

  const ServerContext& context_;
  TickClock& ticks_;
  replication::PackedWorld packed_;
  std::vector<Workspace> workspaces_;
  std::vector<std::vector<ClientConnection*>> due_;  ///< By shard.
  bool turns_share_tick_ = false;
  std::uint32_t reliable_stride_ = 1;
};

}  // namespace pileup::core
