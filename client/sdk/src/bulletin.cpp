#include "bulletin.h"

#include <algorithm>

namespace pileup::sdk {
namespace {

template <class Key, class Row>
void put_row(std::map<Key, Row>& rows, const Key& key, const Row& row, std::size_t most) {
  if (rows.size() < most || rows.contains(key)) rows[key] = row;
}

template <class Item>
void queue_unread(std::vector<Item>& unread, const Item& item) {
  if (unread.size() == kMaxUnread) unread.erase(unread.begin());
  unread.push_back(item);
}

template <class Row>
const Row* find_row(const std::map<PlayerId, Row>& rows, PlayerId id) {
  const auto found = rows.find(id);
  return found != rows.end() ? &found->second : nullptr;
}

template <class Row>
void copy_rows(const std::map<PlayerId, Row>& rows, std::vector<Row>& list) {
  list.clear();
  for (const auto& [id, row] : rows) list.push_back(row);
}

}  // namespace

void Bulletin::apply(const wire::ServerEvent& event, double now) {
  now_ = now;
  std::visit([this](const auto& content) { this->take(content); }, event);
}

void Bulletin::take(const wire::Welcome& /*welcome*/) {
  players_.clear();
  players_changed_ = true;
}

void Bulletin::take(const wire::WorldStart& /*start*/) {
  standings_.clear();
  standings_changed_ = true;
  complete_round_.reset();
  texts_.clear();
  fields_.clear();
}

void Bulletin::take(const PlayerInfo& player) {
  put_row(players_, player.id, player, kMaxRosterRows);
  players_changed_ = true;
}

void Bulletin::take(const wire::PlayerLeft& left) {
  players_.erase(left.player);
  standings_.erase(left.player);
  players_changed_ = standings_changed_ = true;
}

void Bulletin::take(const Standing& standing) {
  if (standing.place == 0) {
    standings_.erase(standing.player);
  } else {
    put_row(standings_, standing.player, standing, kMaxRosterRows);
  }
  standings_changed_ = true;
}

void Bulletin::take(const ChatLine& line) { queue_unread(chat_, line); }

void Bulletin::take(const GameMessage& message) { queue_unread(messages_, message); }

void Bulletin::take(const ScreenText& text) {
  std::erase_if(texts_, [&](const auto& entry) { return entry.second.over(now_); });
  if (text.text.empty()) {
    texts_.erase(text.slot);
  } else {
    put_row(texts_, text.slot, {text, now_}, kMaxScreenTexts);
  }
}

Bulletin::FieldKey Bulletin::key_of(BodyId body, std::string_view name) {
  return {static_cast<bool>(body.car), body.car ? body.car.index : body.prop.index,
          std::string(name)};
}

void Bulletin::take(const wire::FieldUpdate& update) {
  const FieldKey key = key_of(update.body, update.field.name);
  if (update.field.value.empty()) {
    if (field(update.body, update.field.name)) fields_.erase(key);
  } else {
    put_row(fields_, key, {update.body, update.field.value}, kMaxKeptFields);
  }
}

std::optional<std::string> Bulletin::field(BodyId body, std::string_view name) const {
  const auto found = fields_.find(key_of(body, name));
  if (found == fields_.end() || found->second.body != body) return std::nullopt;
  return found->second.value;
}

const PlayerInfo* Bulletin::player(PlayerId id) const { return find_row(players_, id); }

const Standing* Bulletin::standing(PlayerId id) const { return find_row(standings_, id); }

void Bulletin::fill(Scene& scene, double now) {
  scene.round = round_;
  scene.results_final = complete_round_ == round_.number;
  if (std::exchange(players_changed_, false)) copy_rows(players_, scene.players);
  if (std::exchange(standings_changed_, false)) {
    copy_rows(standings_, scene.standings);
    std::stable_sort(scene.standings.begin(), scene.standings.end(),
                     [](const Standing& a, const Standing& b) { return a.place < b.place; });
  }
  scene.texts.clear();
  for (const auto& [slot, timed] : texts_) {
    if (!timed.over(now)) scene.texts.push_back(timed.text);
  }
}

}  // namespace pileup::sdk
