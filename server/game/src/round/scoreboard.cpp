#include "round/scoreboard.h"

#include <fmt/core.h>

#include <utility>

#include "pileup/physics/error.h"

namespace pileup::game {

void Scoreboard::enter(Player& player) {
  if (std::exchange(player.entry.ranked, true)) return;
  edit(player) = {.player = player.info.id, .place = ++entered_};
}

void Scoreboard::withdraw(Player& player) {
  if (!std::exchange(player.entry.ranked, false)) return;
  const Standing& standing = player.entry.standing;
  if (standing.finished || standing.out) {
    retired_.push_back({rank_(player), {player.info, player.identity, standing}});
  } else {
    --entered_;
  }
  stale_ = true;
}

Standing& Scoreboard::edit(Player& player) {
  stale_ = true;
  events_.scores.push_back(player.info.id);
  return player.entry.standing;
}

void Scoreboard::refresh() {
  if (!std::exchange(stale_, false) && !policy_.live_ranks) return;
  rivals_.clear();
  for (const auto& player : roster_.all()) {
    if (player->entry.ranked) rivals_.push_back({rank_(*player), &player->entry.standing});
  }
  for (Retired& gone : retired_) rivals_.push_back({gone.rank, &gone.row.standing});
  std::ranges::sort(rivals_, [](const Rival& a, const Rival& b) {
    return a.rank != b.rank ? a.rank > b.rank : a.standing->player < b.standing->player;
  });

  std::swap(rows_, old_rows_);
  rows_.clear();
  std::uint32_t place = 0;
  for (const Rival& rival : rivals_) {
    rival.standing->place = ++place;
    if (retired_.empty() || roster_.find(rival.standing->player)) rows_.push_back(*rival.standing);
  }
  events_.standings |= rows_ != old_rows_;
}

std::vector<RoundResult::Row> Scoreboard::result() const {
  std::vector<RoundResult::Row> rows;
  for (const auto& player : roster_.all()) {
    if (player->entry.ranked) {
      rows.push_back({player->info, player->identity, player->entry.standing});
    }
  }
  for (const Retired& gone : retired_) rows.push_back(gone.row);
  std::ranges::sort(rows, {}, [](const RoundResult::Row& row) { return row.standing.place; });
  return rows;
}

TeamId Scoreboard::add_team(std::string name, Colour colour) {
  if (teams_.size() == kMaxTeams)
    throw InputError(fmt::format("a round has {} teams at most", kMaxTeams));
  teams_.push_back({static_cast<TeamId>(teams_.size() + 1), std::move(name), colour});
  place_teams();
  return teams_.back().id;
}

const Team& Scoreboard::team(TeamId id) const {
  if (id == 0 || id > teams_.size()) throw InputError(fmt::format("there is no team {}", id));
  return teams_[id - 1];
}

void Scoreboard::add_team_score(TeamId id, int points) {
  const std::int32_t score = score_plus(team(id).score, points);
  if (std::exchange(teams_[id - 1].score, score) != score) place_teams();
}

void Scoreboard::place_teams() {
  for (Team& team : teams_) {
    const auto ahead = [&](const Team& other) { return other.score > team.score; };
    team.place = 1 + static_cast<std::uint32_t>(std::ranges::count_if(teams_, ahead));
  }
  events_.teams = stale_ = true;
}

}  // namespace pileup::game
