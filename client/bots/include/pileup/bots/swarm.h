#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pileup/bots/bot_driver.h"
#include "pileup/bots/credentials.h"
#include "pileup/bots/measurements.h"
#include "pileup/physics/workers.h"

namespace pileup::bots {

/// With fewer snapshots a second than this, a bot cannot drive, and takes fewer turns.
inline constexpr int kLeastDrivingRate = 10;

struct SwarmOptions {
  /// For every bot. Each adds its number to the name, and to the seed of its faults.
  ClientOptions client{
      .name = "bot", .predict = false, .draws = false, .roster = false, .full_traffic = true};
  Credentials credentials;
  std::vector<DrivingStyle> styles{DrivingStyle::kRace};  ///< Dealt out in turn.
  double joins_per_s = 200;
  double churn_per_s = 0;  ///< Bots that leave, each to be replaced at once.
  Skill skill = Skill::kSteady;
  /// Bots past this many skim their snapshots, as in ClientOptions, and see only the other bots.
  std::uint32_t most_decoding = 128;
};

/// Many bots. They take turns, spread evenly over time as real players are.
class Swarm {
 public:
  /// It runs on as many threads as it has hubs, which share a clock and must outlive it.
  Swarm(std::span<Hub> hubs, SwarmOptions options);
  ~Swarm();

  /// More join at the set rate; those beyond the count leave at once.
  void set_count(std::uint32_t count);
  /// Does all that is due. Call it about once a millisecond.
  void step();
  /// Whether every bot has joined or failed to.
  bool settled() const;
  /// Whether every bot has been disconnected.
  bool gone() const;
  /// Lets the first bot that was disconnected, and all after it, join anew.
  void dismiss_gone();

  /// What was measured since the last call.
  Measurements take_measurements();
  /// Gives a span that was too short for any report of the server's ticks those of the last, if
  /// that is recent.
  void fill_in_ticks(Measurements& measured) const;
  /// When a report of the server's last came, on the hub's clock.
  double last_report_time() const { return last_report_; }
  /// How long no bot has heard from the server; 0 while none is connected.
  double silence_s() const { return hub_.now() - last_heard_; }
  const ConnectionCounts& connections() const { return connections_; }
  /// A client that is playing; null if none is.
  const Client* any_playing_client() const;

 private:
  struct Bot;

  double turns_per_s() const;
  std::unique_ptr<Bot> make_bot(std::uint32_t number);
  void launch(double elapsed);
  void churn(double elapsed);
  void take_turns(std::size_t count, double now);
  void take_turn(Bot& bot, double now) const;
  void renew_crowd();
  void note_change(Bot& bot, double now);
  void collect(Bot& bot, double now);
  void collect_server_stats();
  void read_server_stats(Bot& bot, double now);

  std::span<Hub> hubs_;  ///< A bot has the one that its place in `bots_` modulo their count names.
  const Hub& hub_;
  SwarmOptions options_;
  std::vector<RoadMaps> maps_;  ///< By hub.
  Workers workers_;
  std::vector<std::unique_ptr<Bot>> bots_;
  Crowd crowd_;
  std::vector<Crowd::Member> members_;
  double next_crowd_ = 0;
  std::uint32_t count_ = 0;

  double last_step_;
  double joins_owed_ = 1, churn_owed_ = 0, turns_owed_ = 0;
  std::size_t next_turn_ = 0, next_to_leave_ = 0;

  ConnectionCounts connections_;
  Measurements measured_;
  double span_start_, span_start_cpu_;
  std::optional<std::uint64_t> server_late_ticks_;
  std::vector<float> last_tick_ms_;
  double next_server_stats_ = 0;
  double last_report_ = 0;
  double last_heard_;
};

}  // namespace pileup::bots
