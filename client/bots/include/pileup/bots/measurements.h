// What bots measure.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace pileup::bots {

/// Gives percentiles to within 1%, in memory that does not grow with the length of a run.
class Distribution {
 public:
  void add(double value);
  void add(const Distribution& other);
  bool empty() const { return total_ == 0; }
  /// `share` is from 0 to 1. Gives 0 when empty.
  double percentile(double share) const;

 private:
  std::map<int, std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

/// Hearing nothing for this long means that the server is silent. Its reports come each second.
inline constexpr double kSilenceS = 2.5;

/// Sums over a span of time and over all bots that were playing.
struct Measurements {
  void add(const Measurements& other);

  double mean_bots() const;
  double mean_speed() const;
  double snapshot_hz() const;
  double kbit_down() const;
  double kbit_up() const;
  double bits_per_car() const;
  /// Of one core.
  double cpu_percent() const;
  /// The share of the bots' turns that this process had no time for.
  double skipped_percent() const;
  /// Whether this process, and not the server, held the figures back.
  bool bots_are_bottleneck() const;
  bool heard_server() const { return bytes_down > 0; }

  double seconds = 0;
  double bot_seconds = 0;
  double driving_seconds = 0;
  double metres = 0;
  std::uint64_t bytes_down = 0, bytes_up = 0;
  std::uint64_t snapshots = 0, snapshot_bytes = 0, car_updates = 0;
  Distribution rtt_ms;
  Distribution tick_ms;
  std::uint64_t late_ticks = 0;
  double cpu_seconds = 0;
  int threads = 1;
  double turns = 0, skipped_turns = 0;
  double longest_silence_s = 0;  ///< In which no bot heard from the server.
};

/// Who got in and who stayed, since the start.
struct ConnectionCounts {
  std::uint32_t joined = 0;    ///< Bots that reached the world; replacements are not counted.
  std::uint32_t failed = 0;    ///< Attempts that did not.
  std::uint32_t dropped = 0;   ///< Lost their connection afterward, even if they then resumed.
  std::uint32_t replaced = 0;  ///< Left on purpose, for churn.
  std::uint32_t lapped = 0;
  bool unreachable = false;  ///< Nothing has ever answered.
  bool server_full = false;
  std::map<std::string, std::uint32_t> reasons;  ///< Of failures and drops, with their counts.
};

/// One point of the plots. What was not heard is NaN.
struct TimelinePoint {
  TimelinePoint(double at_s, const Measurements& measured);

  double time_s, bots, mean_speed, snapshot_hz, kbit_down, kbit_up;
  double rtt_p50_ms, rtt_p99_ms, tick_p50_ms, tick_p99_ms, cpu_percent;
};

/// One count of bots that a search for the capacity tried.
struct Trial {
  std::uint32_t count = 0;
  Measurements measured;
  std::string fault;  ///< Empty if the server kept up.
};

struct RunVerdict {
  bool kept_up = false;
  std::string text;  ///< One line that says why.
};

struct Report {
  std::string address;
  std::string server_name;
  std::string level;
  std::uint32_t count = 0;  ///< The bots asked for or, after a search, the capacity.
  ConnectionCounts connections;
  Measurements measured;         ///< From when all had joined.
  std::uint64_t late_ticks = 0;  ///< From when the first had, as is the next.
  double longest_silence_s = 0;
  bool silent_at_end = false;
  bool full_clients = true;  ///< Whether the bots were sent all that a player's client is.
  int tick_rate = 0;         ///< 0 if no bot got in.
  int snapshot_rate = 0;     ///< That each bot should see; 0 if its link loses some on purpose.
  std::vector<TimelinePoint> timeline;
  std::vector<Trial> trials;  ///< Empty unless it was a search.
  std::string limit;          ///< What ended the search.

  bool went_silent() const { return longest_silence_s >= kSilenceS; }
  double tick_budget_ms() const { return tick_rate > 0 ? 1000.0 / tick_rate : 0; }
};

/// An overloaded server sends fewer snapshots before it misses ticks.
inline constexpr double kLeastSnapshotShare = 0.9;

}  // namespace pileup::bots
