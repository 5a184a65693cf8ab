// Runs a Game with no network, as fast as it can.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "pileup/game/game.h"

namespace pileup {

struct SimOptions {
  game::GameOptions game;  ///< `--cars` and `--mode` are its rules; `--simd` and so on, its world.
  std::uint64_t ticks = 0;
  std::filesystem::path trace;  ///< JSON Lines; empty for none.
  std::uint64_t trace_every = 1;
  std::filesystem::path plot;  ///< SVG; empty for none.
  std::vector<Script> level_scripts;
};

struct SimReport {
  std::uint64_t ticks = 0;
  std::size_t cars = 0;
  std::uint64_t hash = 0;
  std::string simd;
  std::string mode;
  double ms_mean = 0;  ///< Of a step, without the trace and the plot.
  double ms_p99 = 0;
  std::uint64_t respawns = 0;
  std::size_t cars_lapped = 0;
  double best_lap_s = 0;  ///< 0 if there was no lap.
  double mean_speed = 0;  ///< Over all cars, sampled once a second, in m/s.
  double contacts_per_tick = 0;
  std::size_t rounds_finished = 0;
  std::string script_error;  ///< Why the first script to be stopped was; empty if none was.
};

/// Throws InputError for bad options or a file that cannot be made, before it takes a step.
SimReport simulate(std::shared_ptr<const Level> level, const SimOptions& options);

/// Has a person and three autopilots join and play for a moment. Throws InputError, with the file
/// and line, if that stops a script.
void try_scripts(const game::Venue& venue, game::GameOptions options);

/// Each ends with a newline.
std::string to_json(const SimReport& report);
std::string to_text(const SimReport& report);

}  // namespace pileup
