#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lobby/player.h"

namespace pileup::game {

/// The players, by rising id. A Player stays at one address until it is removed.
class Roster {
 public:
  /// `player`'s id is above every other. Its name is made plain and unique.
  Player& add(Player player);
  void remove(PlayerId id);
  void rename(Player& player, std::string_view name);

  Player* find(PlayerId id) const;
  /// Throws InputError if there is none.
  Player& at(PlayerId id) const;
  std::span<const PlayerId> ids() const { return ids_; }
  std::span<const std::unique_ptr<Player>> all() const { return players_; }
  /// Those who are not autopilots.
  std::span<Player* const> people() const { return people_; }

 private:
  std::vector<PlayerId> ids_;
  std::vector<std::unique_ptr<Player>> players_;
  std::vector<Player*> people_;
  std::set<std::string> names_;  ///< In lower case.
};

}  // namespace pileup::game
