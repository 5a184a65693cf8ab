#include "pileup/wire/match_replica.h"

#include <algorithm>
#include <utility>

namespace pileup::wire {
namespace {

template <class Key, class Value>
void put_row(std::map<Key, Value>& rows, const Key& key, const Value& row, std::size_t most) {
  if (rows.size() < most || rows.contains(key)) rows[key] = row;
}

}  // namespace

void MatchReplica::set_time(double now) {
  const auto elapsed = static_cast<float>(std::max(0.0, now - std::exchange(now_, now)));
  for (auto& [name, table] : tables) table.seconds = std::max(0.0F, table.seconds - elapsed);
  std::erase_if(texts, [&](const auto& entry) {
    return entry.second.text.seconds > 0 && now >= entry.second.end_time;
  });
}

void MatchReplica::apply(const Welcome& /*welcome*/) {
  players.clear();
  pings.clear();
  players_changed = true;
}

void MatchReplica::apply(const WorldStart& /*start*/) {
  standings.clear();
  standings_changed = true;
  complete_round.reset();
  texts.clear();
  fields_.clear();
  teams.clear();
  markers.clear();
  effects_.clear();
  choice = {};
  tables.clear();
}

void MatchReplica::apply(const PlayerInfo& player) {
  put_row(players, player.id, player, kMaxRosterRows);
  players_changed = true;
}

void MatchReplica::apply(const PlayerLeft& left) {
  players.erase(left.player);
  if (const Standing* row = standing(left.player); row != nullptr && row->name.empty())
    standings.erase(left.player);
  players_changed = standings_changed = true;
}

void MatchReplica::apply(const Standing& standing) {
  put_row(standings, standing.player, standing, kMaxRosterRows);
  if (standing.place == 0) standings.erase(standing.player);
  standings_changed = true;
}

void MatchReplica::apply(const ScreenText& text) {
  put_row(texts, text.slot, {text, now_ + text.seconds}, kMaxScreenTexts);
  if (text.text.empty()) texts.erase(text.slot);
}

void MatchReplica::apply(const FieldUpdate& update) {
  const FieldKey key = key_of(update.body, update.field.name);
  if (!update.field.value.empty()) return put_row(fields_, key, update, kMaxKeptFields);
  if (field(update.body, update.field.name)) fields_.erase(key);
}

void MatchReplica::apply(const Marker& marker) {
  // A client never hears that a car has gone, so this leaves room for markers that went with one.
  put_row(markers, marker.name, marker, 16 * kMaxMarkers);
}

void MatchReplica::apply(const CarEffects& latest) {
  if (!latest.empty()) return put_row(effects_, latest.car.index, latest, kMaxCarsWithEffects);
  if (effects(latest.car) != nullptr) effects_.erase(latest.car.index);
}

void MatchReplica::apply(const ScoreTable& table) {
  put_row(tables, table.name, table, kMaxScoreTables);
  if (table.columns.empty()) tables.erase(table.name);
}

void MatchReplica::keep_only(const std::function<bool(BodyId)>& exists) {
  const auto gone = [&](const auto& entry) {
    return entry.second.body && !exists(entry.second.body);
  };
  std::erase_if(fields_, gone);
  std::erase_if(markers, gone);
  std::erase_if(effects_, [&](const auto& entry) { return !exists(entry.second.car); });
}

const CarEffects* MatchReplica::effects(CarId car) const {
  const auto found = effects_.find(car.index);
  return found != effects_.end() && found->second.car == car ? &found->second : nullptr;
}

void MatchReplica::restate(std::vector<ServerEvent>& events) const {
  events.emplace_back(round);
  for (const auto& [id, player] : players) events.emplace_back(player);
  for (const auto& [id, standing] : standings) events.emplace_back(standing);
  for (const auto& [id, team] : teams) events.emplace_back(team);
  for (const auto& [name, marker] : markers) events.emplace_back(marker);
  for (const auto& [name, table] : tables) events.emplace_back(table);
  for (const auto& [index, effects] : effects_) events.emplace_back(effects);
  for (const auto& [key, update] : fields_) events.emplace_back(update);
  for (const auto& [slot, timed] : texts) {
    const auto seconds = static_cast<float>(timed.text.seconds > 0 ? timed.end_time - now_ : 0);
    events.emplace_back(ScreenText{slot, timed.text.text, seconds});
  }
}

const Standing* MatchReplica::standing(PlayerId id) const {
  const auto found = standings.find(id);
  return found != standings.end() ? &found->second : nullptr;
}

MatchReplica::FieldKey MatchReplica::key_of(BodyId body, std::string_view name) {
  return {static_cast<bool>(body.car), body.car ? body.car.index : body.prop.index,
          std::string(name)};
}

std::optional<std::string> MatchReplica::field(BodyId body, std::string_view name) const {
  const auto found = fields_.find(key_of(body, name));
  if (found == fields_.end() || found->second.body != body) return std::nullopt;
  return found->second.field.value;
}

}  // namespace pileup::wire
