#include "lobby/roster.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {

Player& Roster::add(Player player) {
  const std::string name = std::move(player.info.name);
  player.info.name.clear();
  ids_.push_back(player.info.id);
  Player& added = *players_.emplace_back(std::make_unique<Player>(std::move(player)));
  if (!added.info.autopilot) people_.push_back(&added);
  rename(added, name);
  return added;
}

void Roster::remove(PlayerId id) {
  Player& player = at(id);
  names_.erase(lower_case(player.info.name));
  std::erase(people_, &player);
  const auto index = std::ranges::lower_bound(ids_, id) - ids_.begin();
  ids_.erase(ids_.begin() + index);
  players_.erase(players_.begin() + index);
}

void Roster::rename(Player& player, std::string_view name) {
  names_.erase(lower_case(player.info.name));
  // "#7" names a player by id in chat commands, so no name may look like that.
  name.remove_prefix(std::min(name.find_first_not_of("# "), name.size()));
  std::string stem(trimmed(plain_text(name, kMaxNameBytes)));
  if (stem.empty() || lower_case(stem) == "server") stem = "Driver";

  std::string unique = stem;
  // After a few tries the id is the quick way to a free number.
  for (std::uint64_t n = 2; !names_.insert(lower_case(unique)).second; ++n) {
    const std::string suffix = fmt::format(" {}", n < 10 ? n : n + player.info.id);
    unique = plain_text(stem, kMaxNameBytes - suffix.size()) + suffix;
  }
  player.info.name = std::move(unique);
}

Player* Roster::find(PlayerId id) const {
  const auto place = std::ranges::lower_bound(ids_, id);
  return place != ids_.end() && *place == id ? players_[place - ids_.begin()].get() : nullptr;
}

Player& Roster::at(PlayerId id) const {
  Player* player = find(id);
  if (!player) throw InputError(fmt::format("there is no player {}", id));
  return *player;
}

}  // namespace pileup::game
