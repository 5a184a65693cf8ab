#include "metrics.h"

#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <limits>

#include "pileup/base/version.h"

namespace pileup::admin {
namespace {

using prometheus::MetricType;

class Exposition {
 public:
  /// Begins a family. As Prometheus has it, a name that ends in _total is a counter's.
  Exposition& family(const std::string& name, const char* help) {
    families_.push_back(
        {name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge, {}});
    return *this;
  }

  template <class Number>
  Exposition& add(Number value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
    prometheus::ClientMetric& metric = families_.back().metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
    return *this;
  }

  void add_by_reason(const std::vector<NamedCount>& counts) {
    for (const auto& [reason, count] : counts) add(count, {{"reason", reason}});
  }

  void add_tick_histogram(const ServerStats& stats) {
    families_.back().type = MetricType::Histogram;
    auto& histogram = families_.back().metric.emplace_back().histogram;
    histogram.sample_sum = stats.tick_seconds;
    for (std::size_t i = 0; i < stats.tick_counts.size(); ++i) {
      histogram.sample_count += stats.tick_counts[i];
      histogram.bucket.push_back(
          {histogram.sample_count,
           i < kTickBuckets.size() ? kTickBuckets[i] : std::numeric_limits<double>::infinity()});
    }
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void expose_tick(const Status& status, Exposition& out) {
  const ServerStats& stats = status.stats;
  out.family("pileup_tick_rate_hertz", "Ticks that are due each second.").add(status.tick_rate);
  out.family("pileup_tick_seconds", "Time that a tick took.").add_tick_histogram(stats);
  out.family("pileup_tick_stage_seconds_total", "Time spent in each stage of the tick.");
  for (std::size_t i = 0; i < kTickStages.size(); ++i) {
    out.add(stats.stage_seconds[i], {{"stage", std::string(kTickStages[i])}});
  }
  out.family("pileup_late_ticks_total", "Ticks that began more than a whole tick late.")
      .add(stats.late_ticks);
  out.family("pileup_skipped_ticks_total", "Ticks given up after a stall.")
      .add(stats.skipped_ticks);
  out.family("pileup_snapshot_slowdown", "How many times rarer overload has made snapshots.")
      .add(stats.snapshot_slowdown);
  out.family("pileup_serial_seconds_total", "Processor time of work that only one thread can do.")
      .add(stats.serial_seconds);
}

void expose_islands(const ServerStats& stats, Exposition& out) {
  out.family("pileup_island_load", "The islands' share of the work that a tick has time for.")
      .add(stats.island_load);
  out.family("pileup_frozen_props", "Props that overload keeps from moving.")
      .add(stats.frozen_props);
  out.family("pileup_frozen_ticks_total", "Ticks in which any prop was frozen.")
      .add(stats.frozen_ticks);
  const IslandCost worst =
      stats.costliest_islands.empty() ? IslandCost{} : stats.costliest_islands.front();
  out.family("pileup_costliest_island_load", "Its part of pileup_island_load.").add(worst.load);
  out.family("pileup_costliest_island_bodies", "Its props and cars.").add(worst.bodies);
  out.family("pileup_costliest_island_metres", "Where its middle is.")
      .add(worst.centre.x, {{"axis", "x"}})
      .add(worst.centre.y, {{"axis", "y"}})
      .add(worst.centre.z, {{"axis", "z"}});
}

void expose_players(const Status& status, Exposition& out) {
  const ServerStats& stats = status.stats;
  out.family("pileup_players", "People in the game, with spectators.").add(stats.players);
  out.family("pileup_max_players", "The most people that may be in.").add(status.max_players);
  out.family("pileup_spectators", "People in the game who have no car.").add(stats.spectators);
  out.family("pileup_joining", "Connections that are not yet in the game.").add(stats.joining);
  out.family("pileup_cars", "Cars in the world.").add(stats.cars);
  out.family("pileup_refusals_total", "Joins that were refused.").add_by_reason(stats.refusals);
  out.family("pileup_disconnects_total", "Connections that ended after they were let in.")
      .add_by_reason(stats.disconnects);
}

void expose_traffic(const ServerStats& stats, Exposition& out) {
  out.family("pileup_network_bytes_total", "UDP payload.")
      .add(stats.bytes_in, {{"direction", "in"}})
      .add(stats.bytes_out, {{"direction", "out"}});
  out.family("pileup_datagrams_total", "UDP datagrams.")
      .add(stats.datagrams_in, {{"direction", "in"}})
      .add(stats.datagrams_out, {{"direction", "out"}});
  out.family("pileup_ignored_datagrams_total", "Datagrams that came in and were ignored.")
      .add_by_reason(stats.dropped);
  out.family("pileup_level_bytes_total", "Level downloads sent.").add(stats.level_bytes_out);
  out.family("pileup_snapshots_total", "Snapshots sent.").add(stats.snapshots);
  out.family("pileup_lost_snapshots_total", "Snapshots that clients did not acknowledge.")
      .add(stats.snapshots_lost);
  out.family("pileup_snapshot_seconds_total", "Time spent making snapshots, on all threads.")
      .add(stats.snapshot_seconds);
}

void expose_process(Exposition& out) {
  timespec cpu{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  out.family("process_cpu_seconds_total", "Processor time, user and system.")
      .add(static_cast<double>(cpu.tv_sec) + 1e-9 * static_cast<double>(cpu.tv_nsec));
  long pages = 0, resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> pages >> resident_pages) {
    out.family("process_resident_memory_bytes", "Resident memory.")
        .add(resident_pages * sysconf(_SC_PAGESIZE));
  }
  std::error_code error;
  if (const std::filesystem::directory_iterator open("/proc/self/fd", error); !error) {
    out.family("process_open_fds", "Open file descriptors.").add(std::distance(open, {}));
  }
}

}  // namespace

std::string metrics_text(const Status& status) {
  Exposition out;
  out.family("pileup_info", "Always 1; the labels say what runs.")
      .add(1, {{"version", std::string(version())},
               {"level", status.level},
               {"mode", status.round.mode}});
  out.family("pileup_healthy", "0 while the tick is stuck.").add(status.healthy);
  out.family("pileup_draining", "1 while the server waits to stop.").add(status.draining);
  out.family("pileup_uptime_seconds", "Time since the server started.").add(status.uptime_s);
  expose_tick(status, out);
  expose_islands(status.stats, out);
  expose_players(status, out);
  expose_traffic(status.stats, out);
  expose_process(out);
  return out.text();
}

}  // namespace pileup::admin
