#include "pileup/recording/verify.h"

#include <fmt/core.h>

#include "pileup/game/game.h"
#include "pileup/physics/error.h"
#include "pileup/replay/reader.h"

namespace pileup {

std::string VerifyReport::text() const {
  if (!first_difference)
    return fmt::format("all {} ticks match{}", ticks, cut_short ? ", up to where it is cut" : "");
  return fmt::format("tick {} is the first that differs, {:.2f} s into the replay{}",
                     *first_difference, difference_s,
                     other_version ? "; it was recorded with other physics or rules" : "");
}

std::string VerifyReport::json() const {
  return fmt::format(
      R"({{"matches":{},"ticks":{},"first_difference":{},"cut_short":{},"other_version":{}}})",
      !first_difference, ticks, first_difference ? std::to_string(*first_difference) : "null",
      cut_short, other_version);
}

VerifyReport verify_replay(const std::filesystem::path& file, const VerifyOptions& options) {
  replay::Reader reader(file);
  reader.check();
  const replay::Header& header = reader.header();
  if (!header.has_inputs) {
    throw InputError(fmt::format(
        "{}: it began too late in its round to hold the inputs, so it can only be played",
        file.string()));
  }
  VerifyReport report{.cut_short = reader.cut_short(),
                      .other_version = header.physics_version != kPhysicsVersion ||
                                       header.rules_version != game::kRulesVersion};
  game::Game game(game::Venue(std::make_shared<const Level>(reader.read_level())),
                  {.world = {.tick_rate = header.tick_rate, .threads = options.threads},
                   .modes = options.modes});
  const auto step = [&](std::string_view& journals) {
    try {
      game.replay(replay::Journals::take(journals));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
  };

  for (std::string_view journals = header.prelude.bytes(); !journals.empty();) step(journals);
  for (replay::Frame frame; reader.next(frame);) {
    std::string_view journals = frame.journals.bytes();
    for (const std::uint64_t hash : frame.hashes) {
      step(journals);
      if (game.hash() != hash) {
        report.first_difference = header.first_tick + report.ticks;
        report.difference_s = static_cast<double>(report.ticks) / header.tick_rate;
        return report;
      }
      ++report.ticks;
    }
  }
  return report;
}

}  // namespace pileup
