#include "event/director.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "event/ledger.h"
#include "event/poll.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr float kPointsShownS = 10;

/// From 0, of a word that counts from 1 to `count`.
std::size_t numbered(std::string_view word, std::size_t count) {
  std::size_t number = 0;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, number).ptr != end || number < 1 || number > count)
    throw InputError(fmt::format("Give a number from 1 to {}.", count));
  return number - 1;
}

class EventDirector final : public Mode {
 public:
  explicit EventDirector(Event event) : event_(std::move(event)) {}

  void start(Match& match) override {
    ledger_.emplace(event_, [&match](std::string_view key) { return match.stored(key); });
    index_ = ledger_->next();
    const RoundPlan plan = next_plan();
    match.plan_next(plan);  // A round that ends with no result is played again.
    count_points(match);
    add_commands(match);
    if (match.plan() != plan) {
      // A server's first round is on whatever level it starts with.
      if (match.tick() == 0) match.abandon();
    } else if (index_ == event_.rounds.size()) {
      step_ = Step::kOver;
    } else if (ledger_->level(index_).empty()) {
      open_vote(match);
    } else {
      open_round(match);
    }
    for (const PlayerId id : match.players()) show_points(match, id, step_ == Step::kOver);
  }

  void arrive(Match& match, PlayerId player) override {
    for (const std::string& line : event_.welcome) match.say(line, player);
    match.say(status(), player);
    show_points(match, player, step_ == Step::kOver);
  }

  void leave(Match& match, PlayerId player) override {
    if (match.competes(player)) keys_[player] = match.key(player);
  }

  void tick(Match& match) override {
    if (!poll_ || decided_ || poll_->tick(match)) return;
    decided_ = true;
    if (step_ == Step::kRound) return hold_start(match, false);
    const std::string& level = event_.rounds[index_].vote[poll_->winner()];
    match.say(fmt::format("The vote goes to {}.", level));
    keep(match, [&] { ledger_->set_level(match, index_, level); });
    match.abandon();
  }

  void phase_began(Match& match, Phase phase) override {
    if (phase != Phase::kResults || step_ != Step::kRound) return;
    step_ = Step::kAside;
    const std::vector<Placing> result = placings(match);
    // Autopilots do not get on with the event by themselves.
    if (std::ranges::all_of(result, &std::string::empty, &Placing::key)) return;
    keep(match, [&] {
      ledger_->set_result(match, index_, result);
      ledger_->set_next(match, index_ + 1);
    });
    count_points(match);
    for (const PlayerId id : match.players()) show_points(match, id, false);
    match.say(status());
  }

 private:
  /// kAside is a round that an admin asked for, or one whose result is in.
  enum class Step { kAside, kVote, kRound, kOver };

  /// A vote, and what follows the last round, are free driving on the level that was last played.
  RoundPlan next_plan() const {
    const std::size_t index = ledger_->next();
    const bool over = index == event_.rounds.size();
    const EventRound& round = event_.rounds[over ? index - 1 : index];
    RoundPlan plan = round.plan;
    plan.level = over ? "" : ledger_->level(index);
    if (!plan.level.empty()) return plan;
    return {.title = over ? event_.name : "Vote",
            .level = index > 0 ? ledger_->level(index - 1) : round.vote.front(),
            .mode = "sandbox",
            .round_s = 0.0F,
            .idle_s = round.plan.idle_s};
  }

  std::string status() const {
    const std::size_t index = ledger_->next();
    if (index == event_.rounds.size()) {
      return table_.empty() ? fmt::format("{} is over.", event_.name)
                            : fmt::format("{} is over. {} wins, with {} points.", event_.name,
                                          table_[0].name, table_[0].points);
    }
    return fmt::format("{}: {} is {}, round {} of {}. See /points and /records.", event_.name,
                       event_.rounds[index].plan.title, step_ == Step::kRound ? "on" : "next",
                       index + 1, event_.rounds.size());
  }

  /// Runs `write`, and plans what then comes next.
  void keep(Match& match, const std::function<void()>& write) const {
    try {
      write();
    } catch (const InputError& error) {
      match.say(fmt::format("The event cannot go on: {}.", error.what()));
    }
    match.plan_next(next_plan());
  }

  /// After a restart, the first to come back must not start without the others.
  std::vector<Placing> expected(const Match& match) const {
    const auto is_person = [&](PlayerId id) { return !match.player(id).autopilot; };
    if (index_ == 0 || std::ranges::any_of(match.players(), is_person)) return {};
    std::vector<Placing> drivers = ledger_->result(index_ - 1);
    std::erase_if(drivers, [](const Placing& it) { return it.key.empty() || it.left; });
    return drivers;
  }

  static void hold_start(Match& match, bool held) {
    RoundPolicy policy = match.policy();
    policy.hold_start = held;
    match.set_policy(policy);
  }

  void open_round(Match& match) {
    step_ = Step::kRound;
    if (match.round().phase != Phase::kWaiting) return;
    const EventRound& round = event_.rounds[index_];
    hold_start(match, true);
    poll_.emplace(round.plan.title + " starts when everyone is ready.",
                  std::vector<std::string>{"Ready"}, round.ready_s, expected(match));
  }

  void open_vote(Match& match) {
    step_ = Step::kVote;
    const EventRound& round = event_.rounds[index_];
    poll_.emplace(fmt::format("Where shall {} be?", round.plan.title), round.vote, event_.vote_s,
                  expected(match));
  }

  void add_commands(Match& match) {
    const auto answer = [this](Match& in, PlayerId player, Step step, std::string_view word) {
      if (!poll_ || step_ != step)
        throw InputError(step == Step::kVote ? "No vote is open." : "No round is waiting.");
      poll_->answer(in, player,
                    step == Step::kVote ? numbered(word, event_.rounds[index_].vote.size()) : 0);
    };
    match.add_command("ready", Role::kPlayer, [answer](Match& in, PlayerId player, auto words) {
      answer(in, player, Step::kRound, words);
    });
    match.add_command("vote NUMBER", Role::kPlayer,
                      [answer](Match& in, PlayerId player, auto words) {
                        answer(in, player, Step::kVote, words);
                      });
    match.add_command("points", Role::kPlayer, [this](Match& in, PlayerId player, auto) {
      if (table_.empty()) throw InputError("Nobody has any points yet.");
      if (player != 0) show_points(in, player, true);
    });
    match.add_command("start", Role::kModerator, [this](Match& in, PlayerId, auto) {
      if (!poll_ || decided_) throw InputError("Nobody is being waited for.");
      poll_->close(in);
    });
    match.add_command("next", Role::kAdmin, [this](Match& in, PlayerId, auto) { move_on(in); });
    match.add_command("round NUMBER", Role::kAdmin, [this](Match& in, PlayerId, auto words) {
      go_to(in, numbered(words, event_.rounds.size()));
    });
  }

  void move_on(Match& match) {
    if (step_ == Step::kVote) return poll_->close(match);
    if (step_ != Step::kRound) return match.abandon();
    const Phase phase = match.round().phase;
    phase == Phase::kRunning || phase == Phase::kResults ? match.finish()
                                                         : go_to(match, index_ + 1);
  }

  /// Forgets the results and votes of `round` and of all after it.
  void go_to(Match& match, std::size_t round) {
    keep(match, [&] {
      ledger_->set_next(match, round);
      for (; round < event_.rounds.size(); ++round) {
        ledger_->set_result(match, round, {});
        ledger_->set_level(match, round, "");
      }
    });
    step_ = Step::kAside;
    decided_ = true;
    match.abandon();
  }

  std::vector<Placing> placings(const Match& match) {
    const std::vector<std::uint32_t>& points = event_.rounds[index_].points;
    std::vector<Placing> result;
    for (const Standing& row : match.standings()) {
      if (result.size() == kMaxScoringPlaces) break;
      const bool left = !match.has_player(row.player);
      const bool scores = !row.dnf && row.place <= points.size();
      result.push_back({left ? keys_[row.player] : match.key(row.player),
                        left ? row.name : match.player(row.player).name, row.place,
                        scores ? points[row.place - 1] : 0, row.dnf, left});
    }
    return result;
  }

  void count_points(const Match& match) {
    table_ = points_table(event_, [&](std::string_view key) { return match.stored(key); });
  }

  /// The leaders, and the player's own row if that is further down.
  void show_points(Match& match, PlayerId player, bool pop_up) const {
    if (table_.empty() || match.player(player).autopilot) return;
    ScoreTable shown{.name = "points",
                     .title = event_.name,
                     .columns = {"Pos", "Driver", "Wins", "Last", "Points"},
                     .seconds = pop_up ? kPointsShownS : 0};
    const auto took_part = [](const Placing& it) { return it.place != 0; };
    for (std::size_t i = 0; i < table_.size(); ++i) {
      const PointsRow& row = table_[i];
      const bool own = row.key == match.key(player);
      if (shown.rows.size() == kMaxTableRows) {
        if (!own) continue;
        shown.rows.pop_back();
      }
      if (own) shown.own_row = static_cast<std::int32_t>(shown.rows.size());
      const Placing& last = *std::find_if(row.rounds.rbegin(), row.rounds.rend(), took_part);
      const auto wins = std::ranges::count_if(
          row.rounds, [](const Placing& it) { return it.place == 1 && !it.dnf; });
      shown.rows.push_back({std::to_string(i + 1), row.name, std::to_string(wins),
                            last.dnf ? "DNF" : std::to_string(last.place),
                            std::to_string(row.points)});
    }
    match.show_table(shown, player);
  }

  const Event event_;
  std::optional<Ledger> ledger_;
  std::size_t index_ = 0;
  Step step_ = Step::kAside;
  std::optional<Poll> poll_;
  bool decided_ = false;
  std::map<PlayerId, std::string> keys_;  ///< Of those who have left.
  std::vector<PointsRow> table_;
};

}  // namespace

std::unique_ptr<Mode> make_event_director(Event event) {
  return std::make_unique<EventDirector>(std::move(event));
}

}  // namespace pileup::game
