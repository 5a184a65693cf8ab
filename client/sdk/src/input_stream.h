// The player's inputs: one for each tick, made just early enough to reach the server in time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clock.h"
#include "pileup/wire/snapshot.h"

namespace pileup::sdk {

class InputStream {
 public:
  /// `round_trip_s` is a first guess, used until the server says how early inputs come.
  InputStream(int tick_rate, int snapshot_rate, double round_trip_s);

  /// Learns from a snapshot. `loss` is the share of them that is lost.
  void note_snapshot(double now, const wire::SnapshotHeader& header, double loss);
  /// Gives `input` to every tick that is now due. The `tapped` buttons are down in the first of
  /// them at least. Returns false if none was due.
  bool advance(double now, const Input& input, std::uint32_t tapped = 0);
  /// Replaces `message`, if it is time to send one.
  bool encode(double now, std::optional<wire::SnapshotAck> ack, std::string& message);

  /// The server time at which the own car now is. It lies within tick().
  double time() const { return clock_.time(); }
  /// The newest that has an input.
  std::uint64_t tick() const { return tick_; }
  /// For a tick after the newest snapshot's.
  const Input& at(std::uint64_t tick) const;

  /// Without the time that inputs wait in the server.
  double round_trip_s() const { return round_trip_s_; }
  double lead_s() const { return lead_s_; }

 private:
  struct Sent {
    std::uint64_t tick = 0;  ///< Of the message's newest input.
    double time = 0;
    /// The clock's offset at which its inputs would have been sure to leave by then.
    double offset = 0;
  };

  void measure(double now, const wire::InputAck& ack, std::uint64_t snapshot_tick);

  double tick_s_;
  double send_interval_s_;
  double round_trip_s_;
  bool round_trip_measured_ = false;
  double lead_s_ = 0;

  OffsetWindow needed_;  ///< The clock's offsets at which inputs would have come just in time.
  SteeredClock clock_;
  std::optional<double> target_offset_;
  double limit_ = 0;
  double usual_ahead_s_ = 0;  ///< Of the newest snapshot.

  std::vector<Input> inputs_;  ///< For the ticks up to tick_.
  std::uint64_t tick_ = 0, sent_tick_ = 0, acked_tick_ = 0;
  std::vector<Sent> sent_;
  double sent_time_ = 0, next_send_ = 0;
};

}  // namespace pileup::sdk
