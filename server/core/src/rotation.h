#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/server/server.h"
#include "prepared_level.h"

namespace pileup::core {

/// Tells the game which level and mode come next.
class Rotation {
 public:
  Rotation(game::Game& game, std::shared_ptr<const PreparedLevel> first)
      : game_(game), level_(std::move(first)) {}

  /// Those of Server, which throw as it says.
  void change(std::shared_ptr<const PreparedLevel> level, std::string_view mode,
              const RoundPlan& plan = {});
  void set(std::vector<RotationEntry> entries);

  /// The rules name another mode, which the next round should have.
  void mode_changed() { follow_rules_ = true; }
  /// Goes on to what a mode has planned, or else to the next entry that can be played, or else
  /// repeats the round.
  void advance();

  /// The level of the last round that was begun or asked for.
  const std::shared_ptr<const PreparedLevel>& level() const { return level_; }
  /// Whether the next step begins a round.
  bool changing() const { return changed_; }
  void before_step() { changed_ = false; }

 private:
  void follow(const RoundPlan& plan);

  game::Game& game_;
  std::shared_ptr<const PreparedLevel> level_;
  std::vector<RotationEntry> entries_;
  std::size_t current_ = 0;
  bool follow_rules_ = false;
  bool changed_ = true;
};

}  // namespace pileup::core
