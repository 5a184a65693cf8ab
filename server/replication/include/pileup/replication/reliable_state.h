#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pileup/game/game.h"
#include "pileup/replication/change_log.h"
#include "pileup/wire/messages.h"

namespace pileup::replication {

/// All that clients must reliably learn of a game: the round, players, standings, chat, joints,
/// resting props and what the mode shows. It is kept once, and each client reads it as its
/// bandwidth allows.
class ReliableState {
 public:
  /// The topics take turns, so that a long one holds up no other.
  enum Topic : std::uint8_t { kRules, kBodies, kPoses, kOwnTeam, kRoster, kStandings, kTopics };

  /// One client's place in it.
  class Subscriber {
   public:
    /// More than this waiting for one client ends its connection.
    static constexpr std::size_t kMostQueuedBytes = 1 << 20;

    /// Queues encoded events that must all arrive, in order.
    void enqueue(std::string_view events);
    /// Appends what is queued until `out` has `limit` bytes, and returns whether there was any.
    bool take_queued(std::size_t limit, std::string& out);

   private:
    friend class ReliableState;

    std::size_t log_for(int topic) const { return topic == kOwnTeam ? log_of_team(team_) : topic; }

    PlayerId player_ = 0;
    TeamId team_ = 0;  ///< Whose facts it reads.
    bool roster_ = false;
    bool overflowed_ = false;
    std::uint64_t revision_ = 0;  ///< That of the state when this last had read it all.
    std::uint64_t load_tick_ = 0;
    std::string queue_;
    /// Bytes of the queue that must go before a new team's facts, whose names may be the same.
    std::size_t removals_waiting_ = 0;
    std::array<ChangeLog::Cursor, kTopics> cursors_{};
    std::uint64_t chat_ = 0;
    std::uint64_t next_standings_ = 0;
    std::int64_t debt_ = 0;  ///< Bytes by which a large event overran an allowance.
    std::optional<std::uint32_t> results_round_;
    PlayerInfo own_info_;
    Standing own_standing_;
    std::vector<Standing> leaders_;
    int next_source_ = 0;
    std::vector<std::uint32_t> queued_sizes_;
  };

  explicit ReliableState(const game::Game& game);
  ReliableState(const ReliableState&) = delete;
  ReliableState& operator=(const ReliableState&) = delete;

  /// Call it after every step of the game. After a new world, restart() every subscriber.
  void update();
  void post(const wire::ServerLoad& load, const wire::Pings& pings = {});

  /// With `roster`, it gets every player's row and not only its own.
  Subscriber subscribe(PlayerId player, bool roster) const;
  void restart(Subscriber& subscriber) const;
  bool has_unread(const Subscriber& subscriber) const {
    return subscriber.revision_ != revision_ || !subscriber.queue_.empty() || load_due(subscriber);
  }
  /// Threads may read() for different subscribers at once; for those with the roster, only after
  /// this.
  void prepare_roster_reads() {
    if (standings_stale_) note_standings();
  }
  /// Appends about `allowance` bytes of events. Whatever is over that, later calls make up for.
  /// Returns whether the allowance was too small for all that is due.
  bool read(Subscriber& subscriber, std::int64_t allowance, std::string& out);

  /// Frees what all of `subscribers`, which are all that there are, have read.
  void tidy(std::span<const Subscriber* const> subscribers);
  /// Whether the subscriber fell so far behind that it cannot be brought up to date.
  bool left_behind(const Subscriber& subscriber) const;

 private:
  /// One for each topic, and then one for each team. That of kOwnTeam stays empty, for no team.
  static constexpr std::size_t kLogs = kTopics + kMaxTeams;
  static std::size_t log_of_team(TeamId team) {
    return team == 0 ? std::size_t{kOwnTeam} : kTopics + team - 1;
  }

  /// Subscribers get it at different times, or each second would have one slow tick.
  bool load_due(const Subscriber& subscriber) const {
    return subscriber.load_tick_ != load_tick_ &&
           tick_ >= load_tick_ + subscriber.player_ % load_spread_;
  }
  void start_world();
  void note_players(const game::TickEvents& events);
  void note_bodies(const game::TickEvents& events);
  void note_poses();
  void note_joint(JointId joint);
  void note_standings();
  // mode_facts.cpp
  void note_mode_facts(const game::TickEvents& events);
  void note_field(const game::FieldChange& change);
  void end_orphaned_fields();
  /// When the player changes team, takes back the old team's facts and starts on the new one's.
  void follow_team(Subscriber& subscriber) const;

  void describe(const ChangeLog::Key& key, std::string& out) const;
  void read_own_rows(Subscriber& subscriber, bool with_load, std::string& out) const;
  bool read_shared(Subscriber& subscriber, std::size_t limit, std::string& out);

  const game::Game& game_;
  std::vector<ChangeLog> logs_;
  std::uint64_t revision_ = 1;
  std::uint64_t changes_ = 0;
  std::uint64_t tick_ = 0;

  std::string load_;
  std::string pings_;  ///< They go with the load, to those who have the roster.
  std::uint64_t load_tick_ = 0;
  std::uint32_t load_spread_ = 1;  ///< In ticks.

  std::deque<std::string> chat_;
  std::uint64_t chat_end_ = 0;

  bool standings_stale_ = true;
  std::unordered_map<PlayerId, PlayerInfo> players_;  ///< As the log knows them, as is the next.
  std::unordered_map<PlayerId, Standing> standings_;
  std::vector<Position> logged_places_;             ///< By prop index.
  std::map<std::uint32_t, JointId> logged_joints_;  ///< By index.
  std::map<std::pair<ChangeLog::Key, TeamId>, BodyId> fields_;
};

}  // namespace pileup::replication
