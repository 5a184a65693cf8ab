#include "pileup/game/event.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup {
namespace {

void require_of_event(bool holds, std::string_view key, std::string_view rule) {
  if (!holds) throw InputError(fmt::format("{}: {}", key, rule));
}

}  // namespace

void validate(const EventRound& round) {
  validate(round.plan);
  require_of_event(round.vote.empty() || round.plan.level.empty(), "vote",
                   "give a level or a vote, not both");
  require_of_event(round.vote.size() != 1 && round.vote.size() <= kMaxChoiceOptions, "vote",
                   fmt::format("expected 2 to {} levels", kMaxChoiceOptions));
  require_of_event(round.points.size() <= kMaxScoringPlaces &&
                       std::ranges::all_of(round.points, [](auto it) { return it <= 1'000'000; }),
                   "points",
                   fmt::format("{} places at most score, 0 to 1000000 each", kMaxScoringPlaces));
  require_of_event(round.ready_s >= 0 && round.ready_s <= 3600, "ready_s", "expected 0 to 3600");
  require_of_event(round.plan.contact || round.plan.mode != "derby", "contact",
                   "a derby needs contact");
}

void validate(const Event& event) {
  require_of_event(
      !event.name.empty() && event.name.size() <= kMaxEventNameBytes && is_plain_text(event.name),
      "name", fmt::format("expected one line of 1 to {} bytes", kMaxEventNameBytes));
  const auto fits = [](const std::string& line) { return line.size() <= kMaxChatBytes; };
  require_of_event(
      event.welcome.size() <= kMaxWelcomeLines && std::ranges::all_of(event.welcome, fits),
      "welcome",
      fmt::format("expected up to {} lines of {} bytes", kMaxWelcomeLines, kMaxChatBytes));
  require_of_event(event.vote_s >= 1 && event.vote_s <= 3600, "vote_s", "expected 1 to 3600");
  require_of_event(!event.rounds.empty() && event.rounds.size() <= kMaxEventRounds, "round",
                   fmt::format("an event has 1 to {} rounds, each a [[round]]", kMaxEventRounds));
  require_of_event(!event.rounds[0].plan.level.empty() || !event.rounds[0].vote.empty(), "round",
                   "the first needs a level or a vote");
  for (const EventRound& round : event.rounds) validate(round);
}

}  // namespace pileup
