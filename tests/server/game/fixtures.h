// Small levels made by hand, and a Game with what a test needs to play on it.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "pileup/game/game.h"
#include "pileup/physics/autopilot.h"

namespace pileup::testing {

using namespace game;

void add_quad(Mesh& mesh, Position corner, Vec3 u, Vec3 v);
/// A square of ground about the origin, with one spawn there.
Level yard(float size = 200);
/// The same, with walls round it.
Level pen(float size);
/// A yard with a circular route 12 m wide, which starts at (radius, 0, 0) facing +Z, and a grid.
Level ring(float radius = 40);
PropDef box_prop(std::string name, Position position, Vec3 size, float mass = 5);

bool has(std::string_view text, std::string_view part);

class Table {
 public:
  explicit Table(Level level, GameOptions options = {});
  Table(Level level, const Rules& rules) : Table(std::move(level), GameOptions{.rules = rules}) {}

  PlayerId join(const std::string& name, Role role = Role::kPlayer);
  /// Gives the refusal, if there is one.
  std::string say(PlayerId player, const std::string& text);
  /// Has an autopilot work the player's inputs, as a bot would.
  void hand_to_bot(PlayerId player, DrivingStyle style = DrivingStyle::kRace);
  void take_from_bot(PlayerId player) { bots_.erase(player); }

  void step();
  void run(double seconds);
  /// False if it has not happened within `seconds`.
  bool run_until(const std::function<bool()>& happened, double seconds);
  bool run_until(Phase phase, double seconds);

  const Cars& cars() const { return game.world().cars(); }
  CarMotion motion(PlayerId player) const { return cars().motion(game.car(player)); }
  /// Behind the rules' back.
  World& world() { return const_cast<World&>(game.world()); }
  /// Moves the car in small steps, one to a tick, so that it passes whatever gates are on the way.
  void carry(PlayerId player, Position to);
  /// Whether the player has been sent a line of chat with `part` in it.
  bool heard(PlayerId player, std::string_view part) const;

  Game game;
  /// The lists that tests look back on, from every step so far.
  TickEvents all;

 private:
  std::map<PlayerId, Autopilot> bots_;
};

}  // namespace pileup::testing
