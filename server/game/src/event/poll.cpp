#include "event/poll.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr std::size_t kAwaitedNamesShown = 4;

}  // namespace

Poll::Poll(std::string question, std::vector<std::string> options, double seconds,
           std::vector<Placing> expected)
    : question_(std::move(question)),
      options_(std::move(options)),
      seconds_(seconds),
      expected_(std::move(expected)) {}

bool Poll::tick(Match& match) {
  if (closed_) return false;
  if (match.world().tick() % (match.world().tick_rate() / 4) != 0) return true;
  const auto drives = [&](PlayerId id) {
    return match.has_player(id) && match.competes(id) && !match.player(id).autopilot;
  };
  std::erase_if(asked_, [&](const auto& entry) {
    if (drives(entry.first)) return false;
    if (match.has_player(entry.first)) match.ask(entry.first, "", {}, nullptr);
    return true;
  });
  std::vector<std::string_view> awaited;
  for (const PlayerId id : match.players()) {
    if (match.player(id).autopilot) continue;
    std::erase_if(expected_, [&](const Placing& it) { return it.key == match.key(id); });
    if (!drives(id)) continue;
    if (asked_.try_emplace(id).second && seconds_ > 0) {
      match.ask(id, question_, options_,
                [this](Match& in, PlayerId by, std::size_t option) { answer(in, by, option); });
    }
    if (!asked_[id]) awaited.push_back(match.player(id).name);
  }
  for (const Placing& absent : expected_) awaited.push_back(absent.name);

  if (asked_.empty() != !closes_s_) {
    closes_s_ = asked_.empty() ? std::nullopt : std::optional(match.seconds() + seconds_);
    match.end_phase_in(closes_s_ ? seconds_ + 0.5 : 0);  // For clients to count down.
  }
  if (!closes_s_) return true;
  if (awaited.empty() || match.seconds() >= *closes_s_) return close(match), false;
  const std::size_t shown = std::min(awaited.size(), kAwaitedNamesShown);
  match.show(
      {"event",
       fmt::format(
           "Waiting for {}{}", fmt::join(std::span(awaited).first(shown), ", "),
           shown < awaited.size() ? fmt::format(" and {} more", awaited.size() - shown) : "")});
  return true;
}

void Poll::answer(Match& match, PlayerId player, std::size_t option) {
  if (closed_) throw InputError("It is too late for that.");
  if (player == 0 || !match.competes(player)) throw InputError("Only those who drive are asked.");
  asked_[player] = option;
  match.ask(player, "", {}, nullptr);
}

void Poll::close(Match& match) {
  if (std::exchange(closed_, true)) return;
  for (const auto& [id, answer] : asked_) {
    if (match.has_player(id)) match.ask(id, "", {}, nullptr);
  }
  match.show({"event"});
  match.end_phase_in(0);
}

std::size_t Poll::winner() const {
  std::vector<int> votes(options_.size());
  for (const auto& [id, answer] : asked_) {
    if (answer) ++votes[*answer];
  }
  return static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace pileup::game
