#include "round/scoreboard.h"

#include <algorithm>
#include <utility>

namespace pileup::game {

void Scoreboard::rank_by(std::function<RankKey(const Player&)> rank, bool live) {
  rank_ = std::move(rank);
  live_ = live;
}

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
  if (!std::exchange(stale_, false) && !live_) return;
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

}  // namespace pileup::game
