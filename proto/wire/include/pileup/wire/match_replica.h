// What the server has said about the match and its players, as opposed to its bodies.
#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "pileup/wire/messages.h"

namespace pileup::wire {

// What comes past these limits is left out.
inline constexpr std::size_t kMaxRosterRows = 1 << 17;
inline constexpr std::size_t kMaxKeptFields = 1 << 16;
inline constexpr std::size_t kMaxCarsWithEffects = 1 << 16;
inline constexpr std::size_t kMaxScreenTexts = 32;

/// A client and a replay both keep one. Times are seconds, on any one clock.
class MatchReplica {
 public:
  /// Moves the clock on, which ends the texts that have had their time, and counts tables' down.
  void set_time(double now);

  void apply(const Welcome& welcome);
  void apply(const WorldStart& start);
  void apply(const Round& latest) { round = latest; }
  void apply(const PlayerInfo& player);
  void apply(const PlayerLeft& left);
  void apply(const Standing& standing);
  void apply(const ResultsComplete& complete) { complete_round = complete.round; }
  void apply(const ScreenText& text);
  void apply(const FieldUpdate& update);
  void apply(const Team& team) { teams[team.id] = team; }
  void apply(const Marker& marker);
  void apply(const MarkerRemoved& removed) { markers.erase(removed.name); }
  void apply(const CarEffects& latest);
  void apply(const Choice& latest) { choice = latest; }
  void apply(const ScoreTable& table);
  void apply(const Pings& latest) { pings = latest.rows; }
  /// Drops the fields, markers and effects of the bodies that no longer exist.
  void keep_only(const std::function<bool(BodyId)>& exists);

  /// Appends the events that would bring an empty replica to this state.
  void restate(std::vector<ServerEvent>& events) const;
  const Standing* standing(PlayerId id) const;
  std::optional<std::string> field(BodyId body, std::string_view name) const;

  /// Null if it has none.
  const CarEffects* effects(CarId car) const;

  struct TimedText {
    ScreenText text;
    double end_time = 0;
  };

  Round round;
  std::optional<std::uint32_t> complete_round;
  std::map<PlayerId, PlayerInfo> players;
  std::map<PlayerId, Standing> standings;
  std::map<std::string, TimedText> texts;
  std::map<TeamId, Team> teams;
  std::map<std::string, Marker> markers;
  Choice choice;
  std::map<std::string, ScoreTable> tables;
  std::vector<Ping> pings;
  /// So that a reader copies these long lists only when it must. The reader clears them.
  bool players_changed = true, standings_changed = true;

 private:
  /// Car or prop, index, and name. A reused index takes over its last holder's entries.
  using FieldKey = std::tuple<bool, std::uint32_t, std::string>;
  static FieldKey key_of(BodyId body, std::string_view name);

  double now_ = 0;
  std::map<FieldKey, FieldUpdate> fields_;
  std::map<std::uint32_t, CarEffects> effects_;  ///< By the car's index.
};

}  // namespace pileup::wire
