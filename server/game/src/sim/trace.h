#pragma once

#include <string>

#include "pileup/game/game.h"

namespace pileup::game {

/// The level's name for a scripted car, and its player's for any other.
std::string car_name(const Game& game, CarId car);

/// The whole state as one line of JSON, with its newline.
std::string trace_line(const Game& game);

}  // namespace pileup::game
