#pragma once

#include <algorithm>
#include <cstdint>

#include "pileup/transport/address.h"
#include "pileup/transport/clock.h"
#include "pileup/transport/connection.h"

namespace pileup::core {

/// How much of a download may be in flight. It follows what the link has delivered in its shortest
/// round trip, doubling until a queue forms, so that a slow link is not flooded.
class DownloadWindow {
 public:
  std::size_t bytes() const { return bytes_; }
  void note_queued(std::size_t bytes) { queued_ += bytes; }

  /// `backlog` is what is not yet acknowledged.
  void update(transport::Time now, std::size_t backlog, float round_trip_ms,
              transport::Carrier carrier) {
    // A data channel's own buffer holds no more than the usual window.
    if (carrier == transport::Carrier::kWebRtc) return;
    if (round_trip_ms > 0) shortest_trip_s_ = std::min(shortest_trip_s_, round_trip_ms / 1000.0);
    const double seconds = transport::to_seconds(now - since_);
    if (queued_ != 0 && seconds < shortest_trip_s_) return;
    const std::uint64_t delivered = queued_ - std::min<std::uint64_t>(queued_, backlog);
    const double per_trip =
        queued_ == 0 || delivered <= delivered_
            ? 0
            : static_cast<double>(delivered - delivered_) * shortest_trip_s_ / seconds;
    const bool queueing = round_trip_ms / 1000.0 > kQueueing * shortest_trip_s_;
    const double gain = queueing ? kQueueing : 2;
    // Acknowledgements come in bursts, so one span may catch few of them.
    const double best = std::max(per_trip, last_per_trip_);
    auto wanted = static_cast<std::size_t>(gain * best);
    // What TCP has yet to take waits in a short queue, and is dropped beyond that.
    if (carrier == transport::Carrier::kWebSocket)
      wanted = std::min(wanted, static_cast<std::size_t>(best) + transport::kUsualWindowBytes);
    bytes_ = std::clamp(wanted, transport::kUsualWindowBytes, transport::kMaxWindowBytes);
    last_per_trip_ = per_trip;
    delivered_ = delivered;
    since_ = now;
  }

 private:
  /// A round trip this many times the shortest means that the link is full.
  static constexpr double kQueueing = 1.25;

  std::size_t bytes_ = transport::kUsualWindowBytes;
  std::uint64_t queued_ = 0, delivered_ = 0;
  transport::Time since_{};
  double shortest_trip_s_ = 1;
  double last_per_trip_ = 0;
};

}  // namespace pileup::core
