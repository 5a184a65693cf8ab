#include "pileup/game/sim.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "sim/plot.h"
#include "sim/trace.h"

namespace pileup {
namespace {

using namespace game;

/// Gathers the figures of a SimReport, in memory that does not grow with the length of the run.
class SimTally {
 public:
  void add_step(const Game& game, std::chrono::nanoseconds took) {
    total_ns_ += static_cast<double>(took.count());
    std::int64_t unit = 1;  // Three figures are kept.
    while (took.count() / unit >= 1000) unit *= 10;
    ++steps_taking_ns_[took.count() / unit * unit];

    rounds_ += game.events().results.size();
    for (const ScriptLogLine& line : game.events().script_log) {
      log::write(line.level, "{}", fmt::make_format_args(line.text));
      if (line.level == log::Level::kError && script_error_.empty()) script_error_ = line.text;
    }
    contacts_ += game.world().contacts().size();
    for (const PlayerId id : game.events().scores) {
      const Standing* standing = game.standing(id);
      if (!standing || standing->laps == 0) continue;
      lapped_.insert(id);
      if (best_lap_s_ == 0 || standing->best_lap_s < best_lap_s_)
        best_lap_s_ = standing->best_lap_s;
    }
    if (game.tick() % static_cast<std::uint64_t>(game.world().tick_rate()) == 0)
      sample_speeds(game);
  }

  SimReport finish(const Game& game) {
    if (speed_samples_ == 0) sample_speeds(game);
    const double ticks = std::max(static_cast<double>(game.tick()), 1.0);
    return {.ticks = game.tick(),
            .cars = game.world().cars().all().size(),
            .hash = game.hash(),
            .simd = std::string(game.world().simd()),
            .mode = game.round().mode,
            .ms_mean = total_ns_ / ticks / 1e6,
            .ms_p99 = percentile_ns(0.99 * ticks) / 1e6,
            .respawns = game.respawns(),
            .cars_lapped = lapped_.size(),
            .best_lap_s = best_lap_s_,
            .mean_speed = speed_sum_ / std::max(static_cast<double>(speed_samples_), 1.0),
            .contacts_per_tick = static_cast<double>(contacts_) / ticks,
            .rounds_finished = rounds_,
            .script_error = script_error_};
  }

 private:
  void sample_speeds(const Game& game) {
    const Cars& cars = game.world().cars();
    for (const CarId car : cars.all()) speed_sum_ += length(cars.motion(car).velocity);
    speed_samples_ += cars.all().size();
  }

  double percentile_ns(double steps) const {
    for (const auto& [ns, count] : steps_taking_ns_) {
      steps -= static_cast<double>(count);
      if (steps <= 0) return static_cast<double>(ns);
    }
    return 0;
  }

  double total_ns_ = 0;
  std::map<std::int64_t, std::uint64_t> steps_taking_ns_;
  std::uint64_t contacts_ = 0;
  std::size_t rounds_ = 0;
  std::string script_error_;
  std::set<PlayerId> lapped_;
  double best_lap_s_ = 0;
  double speed_sum_ = 0;
  std::uint64_t speed_samples_ = 0;
};

std::ofstream create_output(const std::filesystem::path& path) {
  std::ofstream file(path, std::ios::binary);
  if (!file)
    throw InputError(fmt::format("{}: cannot write: {}", path.string(), std::strerror(errno)));
  return file;
}

/// Throws std::runtime_error if anything written to it was lost.
void close_output(std::ofstream& file, const std::filesystem::path& path) {
  file.close();
  if (file) return;
  throw std::runtime_error(
      fmt::format("{}: writing failed: {}", path.string(), std::strerror(errno)));
}

void check_everyone_fits(const Game& game) {
  const auto ids = game.players();
  const auto placed = std::ranges::count_if(ids, [&](PlayerId id) { return bool{game.car(id)}; });
  if (static_cast<std::size_t>(placed) == ids.size()) return;
  log::warn("the level has room for {} of the {} cars; the rest join as room is made", placed,
            ids.size());
}

}  // namespace

SimReport simulate(std::shared_ptr<const Level> level, const SimOptions& options) {
  if (options.trace_every == 0) throw InputError("--trace-every: must be 1 or more");
  GameOptions game_options = options.game;
  game_options.rotates = false;
  Venue venue(std::move(level));
  venue.scripts = scripts_of_level(*venue.level, options.level_scripts);
  Game game(std::move(venue), std::move(game_options));
  check_everyone_fits(game);

  std::ofstream trace, plot_file;
  std::optional<Plot> plot;
  if (!options.trace.empty()) trace = create_output(options.trace);
  if (!options.plot.empty()) {
    plot_file = create_output(options.plot);
    plot.emplace(game, options.ticks);
  }

  SimTally tally;
  while (!trace.fail()) {
    if (trace.is_open() && game.tick() % options.trace_every == 0) trace << trace_line(game);
    if (plot) plot->sample();
    if (game.tick() == options.ticks) break;
    const auto start = std::chrono::steady_clock::now();
    game.step();
    tally.add_step(game, std::chrono::steady_clock::now() - start);
  }

  if (trace.is_open()) close_output(trace, options.trace);
  if (plot) {
    plot_file << plot->svg();
    close_output(plot_file, options.plot);
  }
  return tally.finish(game);
}

void try_scripts(const Venue& venue, GameOptions options) {
  options.rules.cars = options.rules.seats = 3;
  options.rules.countdown_s = 0.5F;
  options.world.threads = 1;
  options.rotates = options.journal = false;
  Game game(venue, std::move(options));
  const PlayerId person = game.apply(JoinCommand{.name = "Trial", .identity = "trial"}).player;
  for (const int last = 2 * game.world().tick_rate(); std::cmp_less_equal(game.tick(), last);) {
    if (std::cmp_equal(game.tick(), last)) game.apply(LeaveCommand{person});
    game.step();
    for (const ScriptLogLine& line : game.events().script_log) {
      if (line.level == log::Level::kError) throw InputError(line.text);
    }
  }
}

std::string to_json(const SimReport& report) {
  const nlohmann::ordered_json json{
      {"ticks", report.ticks},
      {"cars", report.cars},
      {"hash", fmt::format("{:016x}", report.hash)},
      {"simd", report.simd},
      {"mode", report.mode},
      {"ms_mean", report.ms_mean},
      {"ms_p99", report.ms_p99},
      {"respawns", report.respawns},
      {"cars_lapped", report.cars_lapped},
      {"best_lap_s", report.cars_lapped > 0 ? nlohmann::ordered_json(report.best_lap_s) : nullptr},
      {"mean_speed", report.mean_speed},
      {"contacts_per_tick", report.contacts_per_tick},
      {"rounds_finished", report.rounds_finished},
      {"script_error", report.script_error.empty()
                           ? nullptr
                           : nlohmann::ordered_json(plain_text(report.script_error))}};
  return json.dump() + '\n';
}

std::string to_text(const SimReport& report) {
  std::string text = fmt::format(
      "{} ticks of {} with {} cars\n"
      "tick      {:.4f} ms mean, {:.4f} ms at the 99th percentile, on {}\n"
      "driving   {:.1f} m/s mean, {:.2f} contacts a tick, {} respawns\n",
      report.ticks, report.mode, report.cars, report.ms_mean, report.ms_p99, report.simd,
      report.mean_speed, report.contacts_per_tick, report.respawns);
  if (report.cars_lapped > 0) {
    text += fmt::format("laps      by {} cars, the best in {:.3f} s\n", report.cars_lapped,
                        report.best_lap_s);
  }
  if (report.rounds_finished > 0)
    text += fmt::format("rounds    {} finished\n", report.rounds_finished);
  return text + fmt::format("hash      {:016x}\n", report.hash);
}

}  // namespace pileup
