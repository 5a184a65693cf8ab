#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "pileup/game/game.h"

namespace pileup::game {

/// Throws InputError if the file cannot be made.
std::ofstream create_output(const std::filesystem::path& path);
/// Throws std::runtime_error if anything written to it was lost.
void close_output(std::ofstream& file, const std::filesystem::path& path);

/// The level's name for a scripted car, and its player's for any other.
std::string car_name(const Game& game, CarId car);

/// The whole state as one line of JSON, with its newline.
std::string trace_line(const Game& game);

}  // namespace pileup::game
