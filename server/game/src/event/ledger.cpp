#include "event/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

namespace pileup {
namespace game {

// The 1 is the version of the keys and their values.
std::string Ledger::key(std::string_view rest) const {
  return fmt::format("event1/{}/{}", event_.name, rest);
}

std::size_t Ledger::next() const {
  const std::string text = stored_(key("next"));
  std::size_t round = 0;
  std::from_chars(text.data(), text.data() + text.size(), round);
  return std::min(round, event_.rounds.size());
}

std::string Ledger::level(std::size_t round) const {
  const EventRound& of = event_.rounds[round];
  if (of.vote.empty()) return of.plan.level.empty() ? level(round - 1) : of.plan.level;
  std::string chosen = stored_(key(fmt::format("level/{}", round)));
  if (std::ranges::count(of.vote, chosen) != 0) return chosen;
  return round < next() ? of.vote.front() : "";  // The round was skipped, or the file has changed.
}

// A line for each driver, in as many values as that takes.
std::vector<Placing> Ledger::result(std::size_t round) const {
  std::vector<Placing> rows;
  for (int part = 0;; ++part) {
    std::istringstream lines(stored_(key(fmt::format("result/{}/{}", round, part))));
    if (lines.view().empty()) return rows;
    for (Placing row; lines >> row.place >> row.points >> row.dnf >> row.left && lines.ignore() &&
                      std::getline(lines, row.key, '\t') && std::getline(lines, row.name);) {
      rows.push_back(row);
    }
  }
}

void Ledger::set_next(Match& match, std::size_t round) const {
  match.store(key("next"), std::to_string(round));
}

void Ledger::set_level(Match& match, std::size_t round, std::string_view level) const {
  match.store(key(fmt::format("level/{}", round)), level);
}

void Ledger::set_result(Match& match, std::size_t round, std::span<const Placing> result) const {
  std::vector<std::string> parts(1);
  for (const Placing& row : result) {
    const std::string line = fmt::format("{} {} {:d} {:d} {}\t{}\n", row.place, row.points, row.dnf,
                                         row.left, row.key, row.name);
    if (parts.back().size() + line.size() > kMaxStoredValueBytes) parts.emplace_back();
    parts.back() += line;
  }
  for (std::size_t part = 0;; ++part) {
    const std::string name = key(fmt::format("result/{}/{}", round, part));
    if (part >= parts.size() && stored_(name).empty()) return;
    match.store(name, part < parts.size() ? parts[part] : "");
  }
}

}  // namespace game

std::vector<PointsRow> points_table(const Event& event, const ValueReader& stored) {
  const game::Ledger ledger(event, stored);
  std::vector<PointsRow> table;
  std::map<std::pair<std::string, std::string>, std::size_t> row_of;
  for (std::size_t round = 0, played = ledger.next(); round < played; ++round) {
    if (event.rounds[round].points.empty()) continue;
    for (const Placing& placing : ledger.result(round)) {
      const auto [known, added] =
          row_of.try_emplace({placing.key, placing.key.empty() ? placing.name : ""}, table.size());
      if (added) table.push_back({.rounds = std::vector<Placing>(event.rounds.size())});
      PointsRow& row = table[known->second];
      if (row.rounds[round].place != 0) continue;  // They left, came back and got a second row.
      row = {placing.key, placing.name, row.points + placing.points, std::move(row.rounds)};
      row.rounds[round] = placing;
    }
  }
  const auto best_places = [](const PointsRow& row) {
    std::vector<std::uint32_t> places;
    for (const Placing& it : row.rounds)
      places.push_back(it.place == 0 || it.dnf ? UINT32_MAX : it.place);
    std::ranges::sort(places);
    return places;
  };
  std::ranges::stable_sort(table, [&](const PointsRow& a, const PointsRow& b) {
    return a.points != b.points ? a.points > b.points : best_places(a) < best_places(b);
  });
  return table;
}

}  // namespace pileup
