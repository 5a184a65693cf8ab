#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sessions.h"

namespace pileup::server {

/// Gives each playing client its turns: a snapshot, and as much of the bulletin as its budget has
/// room for. The turns are spread over the ticks, and snapshots are made on all threads.
class Broadcaster {
 public:
  explicit Broadcaster(const Context& context) : context_(context), frame_(context.game) {}

  /// Call both after every step. Snapshots are `slowdown` times rarer than asked for.
  void prepare(std::span<const std::unique_ptr<Session>> sessions, int slowdown);
  void send();

  std::uint64_t snapshots() const { return snapshots_; }

 private:
  struct Turn {
    Session* session = nullptr;
    int allowance = 0;  ///< Bytes of UDP payload.
    bool bulletin = false;
    replication::ViewRequest request;
    std::size_t size = 0;
    std::array<char, wire::kMaxSnapshotBytes> snapshot;
  };

  bool plan(Session& session, int slowdown, Turn& turn);
  void aim(Session& session, replication::ViewRequest& request) const;

  const Context& context_;
  replication::Frame frame_;
  std::vector<replication::ViewScratch> scratch_;  ///< By thread.
  std::vector<Session*> due_;
  std::vector<Turn> turns_;
  std::size_t turn_count_ = 0;
  std::uint32_t news_stride_ = 1;
  std::string events_;
  std::uint64_t snapshots_ = 0;
};

}  // namespace pileup::server
