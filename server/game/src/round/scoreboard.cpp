#include "round/scoreboard.h"

#include <fmt/core.h>

#include <utility>

#include "pileup/physics/error.h"

namespace pileup::game {

namespace {

/// In one round, so that coming and going cannot grow the standings without end.
constexpr std::size_t kMaxDepartedRows = 4096;

}  // namespace

void Scoreboard::enter(Player& player) {
  if (player.entry.standing.dnf) edit(player).dnf = false;
  if (std::exchange(player.entry.ranked, true)) return;
  edit(player) = {.player = player.info.id, .place = ++entered_};
}

void Scoreboard::withdraw(Player& player) {
  const Standing& standing = player.entry.standing;
  if (!player.entry.ranked || standing.finished || standing.out || standing.dnf) return;
  player.entry.ranked = false;
  --entered_;
  stale_ = true;
}

void Scoreboard::depart(Player& player) {
  if (!player.entry.ranked) return;
  stale_ = true;
  if (retired_.size() == kMaxDepartedRows) return;
  const PlayerId id = player.info.id;
  player.entry.standing.name = player.info.name;
  retired_[id] = {rank_(player), {player.info, player.identity, player.entry.standing}};
  // The results are not sorted again.
  const auto row = std::ranges::find(rows_, id, &Standing::player);
  if (row != rows_.end()) row->name = player.info.name;
  events_.standings = true;
}

const Standing* Scoreboard::departed(PlayerId id) const {
  const auto found = retired_.find(id);
  return found == retired_.end() ? nullptr : &found->second.row.standing;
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
  for (auto& [id, gone] : retired_) rivals_.push_back({gone.rank, &gone.row.standing});
  std::ranges::sort(rivals_, [](const Rival& a, const Rival& b) {
    return a.rank != b.rank ? a.rank > b.rank : a.standing->player < b.standing->player;
  });

  std::swap(rows_, old_rows_);
  rows_.clear();
  std::uint32_t place = 0;
  for (const Rival& rival : rivals_) {
    rival.standing->place = ++place;
    rows_.push_back(*rival.standing);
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
  for (const auto& [id, gone] : retired_) rows.push_back(gone.row);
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
