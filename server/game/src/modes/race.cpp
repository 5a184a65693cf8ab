#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "modes/contest.h"
#include "modes/grid.h"
#include "modes/modes.h"
#include "pileup/game/results.h"

namespace pileup::game {
namespace {

/// A race is stopped when even this speed, in m/s, would have finished it.
constexpr double kSlowestRacer = 5;
/// In a larger field the back of the grid is far from the line, so each car's time starts there.
constexpr std::size_t kLargestMassStart = 32;
/// It starts by itself after this long for each car in the field, so that nobody can hang back.
constexpr double kLatestStartSPerCar = 0.6;

class Race final : public Contest {
 public:
  Race() : Contest(1) {}

  RankKey rank_key(const Match& match, PlayerId player) override {
    const Standing& standing = match.standing(player);
    if (standing.finished) return {2, -standing.finish_s};
    return {standing.dnf ? 0.0 : 1.0, match.progress(player)};
  }

  void checkpoint_passed(Match& match, PlayerId player, std::uint32_t index) override {
    if (index != 0 || latest_start_s_ == 0 || match.standing(player).laps > 0) return;
    const double start_s = std::min(since_start(match.seconds()), latest_start_s_);
    starts_s_.emplace(player, start_s);
  }

  void lap_ended(Match& match, PlayerId player, const Lap& lap) override {
    const std::uint32_t laps = match.standing(player).laps;
    if (laps == 1 && latest_start_s_ > 0)  // Finer than a tick.
      starts_s_[player] = std::min(since_start(lap.ended_s - lap.seconds), latest_start_s_);
    if (laps < match.round().laps) return;
    const double finish_s = since_start(lap.ended_s) - start_s(player);
    match.set_finished(player, finish_s);
    best_s_ = std::min(finish_s, best_s_.value_or(finish_s));
    // Those who are done must not decide the race for those who are not.
    match.set_ghost(match.car(player), true);
    match.hold(player, !match.course().closed);
    if (!match.player(player).autopilot)
      match.show({"banner", "Finished in " + lap_time_text(finish_s), 5}, player);
    set_deadline(match);
  }

 private:
  RoundPolicy opening_policy(const Match& match) const override {
    return {.resets = ResetRule::kEarned, .laps = match.course().closed ? match.rules().laps : 1};
  }

  void order(const Match& match, std::vector<PlayerId>& field) override {
    grid_.sort(match, field);
  }

  double begin(Match& match, RoundPolicy& policy) override {
    policy.time_laps = true;
    if (const std::size_t field = match.standings().size(); field > kLargestMassStart) {
      latest_start_s_ = kLatestStartSPerCar * static_cast<double>(field);
      match.say("The field is large, so your time starts as you cross the line.");
    }
    const double round_s = match.rules().round_s;
    return limit_s_ = round_s > 0 ? round_s
                                  : 60 + latest_start_s_ +
                                        match.course().length * policy.laps / kSlowestRacer;
  }

  double start_s(PlayerId player) const {
    const auto found = starts_s_.find(player);
    return found == starts_s_.end() ? latest_start_s_ : found->second;
  }

  /// Every car gets the winner's time and `finish_s` more, from its own start.
  void set_deadline(Match& match) {
    if (match.seconds() < next_deadline_s_) return;
    next_deadline_s_ = match.seconds() + 1;
    double last_start_s = 0;
    for (const PlayerId id : match.players()) {
      if (match.car(id) && !match.standing(id).finished)
        last_start_s = std::max(last_start_s, start_s(id));
    }
    const double end_s = last_start_s + best_s_.value_or(0) + match.rules().finish_s;
    if (end_s >= limit_s_) return;
    limit_s_ = end_s;
    match.end_phase_in(std::max(end_s - since_start(match.seconds()), 1e-3));
  }

  void run(Match& match) override {
    const auto races = [&](PlayerId id) { return match.car(id) && !match.standing(id).finished; };
    if (time_is_up(match)) {
      for (const PlayerId id : match.players()) {
        if (!match.standing(id).finished) match.set_dnf(id, 0);
      }
    } else if (best_s_ ? !anyone_awaited(match) : std::ranges::none_of(match.players(), races)) {
      match.finish();
    }
  }

  void quit(Match& match, PlayerId id) override {
    grid_.note_leaver(match, id);
    if (!match.standing(id).finished) match.set_dnf(id, 0);
  }

  void conclude(Match& match, const Standing& first, const std::string& winner) override {
    grid_.remember(match, true);
    match.say(first.finished
                  ? fmt::format("{} wins the race in {}.", winner, lap_time_text(first.finish_s))
                  : "The race is over, and nobody finished.");
  }

  Grid grid_;
  // All from the green light.
  double latest_start_s_ = 0, limit_s_ = 0;
  std::map<PlayerId, double> starts_s_;
  std::optional<double> best_s_;
  double next_deadline_s_ = 0;
};

}  // namespace

CustomMode race_mode() {
  return {"race", [] { return std::make_unique<Race>(); }, require_course};
}

}  // namespace pileup::game
