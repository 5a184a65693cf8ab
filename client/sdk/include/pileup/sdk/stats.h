#pragma once

#include <cstdint>
#include <vector>

namespace pileup {

/// Counts run from the start of the session. Bytes are UDP payload.
struct NetStats {
  double rtt_ms = 0;
  double jitter_ms = 0;     ///< How much later than the fastest a snapshot tends to come.
  double loss_percent = 0;  ///< Of recent snapshots.
  double delay_ms = 0;      ///< How far behind the fastest snapshot the world is drawn.
  double lead_ms = 0;       ///< How early inputs reach the server.
  double correction_m = 0;  ///< How far the last snapshot moved the predicted car.

  std::uint64_t bytes_down = 0;
  std::uint64_t bytes_up = 0;
  std::uint64_t snapshots = 0;
  std::uint64_t snapshot_bytes = 0;  ///< Whole datagrams, less the player's own state.
  std::uint64_t car_updates = 0;     ///< Of other players' cars.
  std::uint32_t resumes = 0;         ///< Times that the link dropped and was dialled again.

  /// As the server reports them about once a second, for its last ten seconds.
  std::uint64_t server_reports = 0;
  double server_tick_p50_ms = 0;
  double server_tick_p99_ms = 0;
  std::uint64_t server_late_ticks = 0;  ///< Since the server started.
  std::vector<float> server_tick_ms;    ///< Each tick since the report before, within 2%.
};

/// A twentieth of a second of the connection.
struct NetSample {
  float rtt_ms = 0;
  float loss_percent = 0;
  float delay_ms = 0;
  float correction_m = 0;  ///< The largest.
  float kbit_down = 0;
  float kbit_up = 0;
};

}  // namespace pileup
