// Changes to a level that are made from inside the game, and the level file that keeps them.
#pragma once

#include <string>
#include <vector>

#include "pileup/import/load_level.h"

namespace pileup::import {

inline constexpr std::size_t kMaxLevelEdits = 1000;

/// Each change throws InputError, in words for a player, and then changes nothing.
class LevelEdits {
 public:
  /// `base` is what load_level() was given, with `options`.
  LevelEdits(const std::string& base, const LoadOptions& options);

  /// The simple props, and then the built-in groups.
  static std::vector<std::string> placeable();

  /// Stands one of placeable() on the ground at `spot`.
  void place(const std::string& what, const Spawn& spot);
  /// Both are of the level as it was last loaded from file_text().
  void remove(const PropDef& prop);
  void remove(const PlacedGroup& group);
  void set_route(const Route& route);

  /// A level file that is the base with the changes.
  std::string file_text(const std::string& level_name) const;
  /// What to load that file with.
  const LoadOptions& options() const { return options_; }

 private:
  struct Addition {
    Position position;
    bool group = false;
    std::string table;
  };

  /// Returns whether it was one of the additions.
  bool take_back(Position position, bool group);
  void check_count() const;

  LoadOptions options_;
  std::string base_, route_;
  std::vector<std::string> removals_;
  std::vector<Addition> additions_;
};

/// Makes a route of the places that a car drives through.
class RouteRecorder {
 public:
  explicit RouteRecorder(float width) : width_(width) {}

  /// `place` is on the ground under the car. After a `reset`, what it drove beyond there is
  /// dropped.
  void add(Position place, bool reset);
  /// Whether it has come round to its start.
  bool has_lapped() const { return lapped_; }
  /// A loop if it has lapped, and otherwise a stage. Throws InputError if it is too short.
  Route route() const;

 private:
  float width_;
  std::vector<Position> places_;
  bool lapped_ = false;
};

}  // namespace pileup::import
