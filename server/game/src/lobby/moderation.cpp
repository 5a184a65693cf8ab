#include "lobby/moderation.h"

#include <fmt/core.h>

#include <algorithm>

#include "pileup/game/mode.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr std::size_t kMaxMutes = 4096;
constexpr double kVoteS = 30;
constexpr double kVoteIntervalS = 120;  ///< Between votes that one player opens.
constexpr double kVoteBanS = 300;       ///< Or the loser would be straight back.
constexpr std::size_t kLeastAyes = 2;

std::string mute_key(const Player& player) {
  return player.identity.empty() ? fmt::format("#{}", player.info.id) : player.identity;
}

std::size_t ayes_needed(const Lobby& lobby) {
  const auto voters = std::ranges::count_if(lobby.roster.people(), [&](const Player* player) {
    return player->info.id != lobby.vote.target && player->info.id <= lobby.vote.last_voter;
  });
  return std::max(static_cast<std::size_t>(voters) / 2 + 1, kLeastAyes);
}

void open_vote(Lobby& lobby, TickEvents& events, Player& voter, const Player& target) {
  if (target.info.role != Role::kPlayer) throw InputError("Moderators cannot be voted out.");
  if (lobby.roster.people().size() <= kLeastAyes) throw InputError("A vote needs three people.");
  if (is_muted(lobby, voter)) throw InputError("You cannot open a vote while muted.");
  if (!lobby.allow(voter.votes, kVoteIntervalS)) {
    throw InputError("You opened a vote a short while ago.");
  }
  lobby.vote = {target.info.id, lobby.last_id, lobby.tick + lobby.ticks_in(kVoteS)};
  tell(events, kEveryone,
       fmt::format("{} wants to kick {}. Say /yes to agree; it takes {} votes.", voter.info.name,
                   target.info.name, ayes_needed(lobby)));
}

}  // namespace

bool is_muted(const Lobby& lobby, const Player& player) {
  const auto found = std::ranges::find(lobby.mutes, mute_key(player), &Mute::who);
  return found != lobby.mutes.end() && found->until_tick > lobby.tick;
}

void mute(Lobby& lobby, const Player& player, double seconds) {
  const std::string key = mute_key(player);
  std::erase_if(lobby.mutes,
                [&](const Mute& old) { return old.who == key || old.until_tick <= lobby.tick; });
  if (lobby.mutes.size() >= kMaxMutes) lobby.mutes.erase(lobby.mutes.begin());
  if (seconds > 0) lobby.mutes.push_back({key, lobby.tick + lobby.ticks_in(seconds)});
}

void vote_against(Lobby& lobby, TickEvents& events, Player& voter, const Player& target) {
  Vote& vote = lobby.vote;
  if (!lobby.rules.vote_kick) throw InputError("This server has no vote kicks.");
  if (&voter == &target) throw InputError("You cannot vote on yourself.");
  if (vote.target == 0) open_vote(lobby, events, voter, target);
  if (vote.target != target.info.id) throw InputError("Another vote is open.");
  if (voter.info.id > vote.last_voter) throw InputError("You joined after this vote opened.");
  if (std::ranges::count(vote.ayes, voter.info.id) > 0) throw InputError("You have voted.");
  vote.ayes.push_back(voter.info.id);
  tell(events, voter.info.id,
       fmt::format("Your vote makes {} of {}.", vote.ayes.size(), ayes_needed(lobby)));
}

void count_vote(Lobby& lobby, TickEvents& events) {
  Vote& vote = lobby.vote;
  if (vote.target == 0) return;
  std::erase_if(vote.ayes, [&](PlayerId id) { return !lobby.roster.find(id); });
  const Player* target = lobby.roster.find(vote.target);
  if (!target) {
    tell(events, kEveryone, "The vote is over: that player has left.");
  } else if (vote.ayes.size() >= ayes_needed(lobby)) {
    tell(events, kEveryone, fmt::format("{} was voted out.", target->info.name));
    events.requests.push_back({ServerAction::kBan, vote.target, 0, "Voted out", kVoteBanS});
  } else if (lobby.tick >= vote.until_tick) {
    tell(events, kEveryone, fmt::format("The vote to kick {} failed.", target->info.name));
  } else {
    return;
  }
  vote = {};
}

}  // namespace pileup::game
