#include "moderation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api.h"
#include "api_arguments.h"
#include "pileup/physics/error.h"

namespace pileup::admin {
namespace {

constexpr std::size_t kMaxTargetBytes = 80;
constexpr std::size_t kMostNamesShown = 5;

std::vector<Visitor> present_players(Server& server) {
  std::vector<Visitor> present;
  for (PlayerStatus& player : server.players()) present.push_back(std::move(player.who));
  return present;
}

/// Among those here and then those who have left, by key or id, or else by name. Unlike an id, a
/// key means the same player after a restart.
Visitor find_player(Backend& backend, const std::string& wanted) {
  const std::vector<Visitor> known = backend.handle.call([&](Server& server) {
    std::vector<Visitor> all = present_players(server);
    all.insert(all.end(), backend.handle.leavers().begin(), backend.handle.leavers().end());
    return all;
  });
  auto found = std::ranges::find_if(known, [&](const Visitor& who) {
    return who.key == wanted || std::to_string(who.player) == wanted;
  });
  if (found == known.end()) found = std::ranges::find(known, wanted, &Visitor::name);
  if (found != known.end()) return *found;
  throw InputError(fmt::format("no player here has the id, name or key '{}'", wanted));
}

store::Ban ban_from(Backend& backend, const Json& arguments) {
  store::Ban ban;
  ban.reason = text_argument(arguments, "reason", store::kMaxReasonBytes);
  ban.created = store::unix_now();
  const std::int64_t seconds = whole_argument(arguments, "seconds", 0, store::kMaxBanSeconds);
  ban.expires = seconds == 0 ? 0 : ban.created + seconds;

  if (arguments.contains("target") == arguments.contains("player")) {
    throw InputError("give either a target or a player");
  }
  const std::string by = text_argument(arguments, "by", kMaxNameBytes);
  if (arguments.contains("target")) {
    if (!by.empty()) throw InputError("by: this goes with a player, not with a target");
    ban.target = store::ban_target(needed_argument(arguments, "target", kMaxTargetBytes));
    return ban;
  }
  if (!by.empty() && by != "key" && by != "address")
    throw InputError("by: expected key or address");
  const Visitor who = find_player(backend, needed_argument(arguments, "player", kMaxTargetBytes));
  ban.name = who.name;
  ban.target =
      by == "address"
          ? transport::AddressRange::subscriber(transport::parse_address(who.address)).text()
          : who.key;
  return ban;
}

/// The names of those in the game whom it covers.
std::vector<std::string> names_hit_by(Backend& backend, const store::Ban& ban) {
  const store::BanList alone({ban});
  std::vector<std::string> names;
  for (const Visitor& who : backend.handle.call(present_players)) {
    if (alone.find(transport::PublicKey::parse(who.key), transport::parse_address(who.address),
                   ban.created)) {
      names.push_back(who.name);
    }
  }
  return names;
}

std::string duration_text(const store::Ban& ban) {
  return ban.expires == 0 ? "for ever" : "until " + store::time_text(ban.expires);
}

/// The stored ban of the same target, if it would have lasted longer.
std::optional<store::Ban> shortened_by(const store::Ban& ban, const store::BanList& bans) {
  for (const store::Ban& old : bans.all()) {
    if (old.target == ban.target && !old.from_file && ban.expires != 0 && old.holds(ban.expires))
      return old;
  }
  return std::nullopt;
}

/// Empty unless the ban does more than its sender is likely to expect.
std::string warning_about(const store::Ban& ban, const std::optional<store::Ban>& shortened,
                          const std::vector<std::string>& hit) {
  std::vector<std::string> sentences;
  if (shortened) {
    sentences.push_back(fmt::format("{} is already banned {}, and this shortens that ban.",
                                    ban.target, duration_text(*shortened)));
  }
  // The player who is named may have left, and another may have the same address.
  if (hit.size() > 1 || (hit.size() == 1 && !ban.name.empty() && hit[0] != ban.name)) {
    const std::size_t shown = std::min(hit.size(), kMostNamesShown);
    sentences.push_back(fmt::format(
        "This puts out {} player{}: {}{}.", hit.size(), hit.size() == 1 ? "" : "s",
        fmt::join(std::span(hit).first(shown), ", "), shown < hit.size() ? " and more" : ""));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace

Json post_kick(Backend& backend, const Json& arguments) {
  const std::string reason = text_argument(arguments, "reason", store::kMaxReasonBytes);
  const Visitor who = find_player(backend, needed_argument(arguments, "player", kMaxTargetBytes));
  const bool kicked = backend.handle.call([&](Server& server) {
    return server.kick(who.player, reason.empty() ? "an admin removed you" : reason);
  });
  if (!kicked) throw InputError(who.name + " has already left");
  return done("kicked " + who.name);
}

Json post_ban(Backend& backend, const Json& arguments) {
  const store::Ban ban = ban_from(backend, arguments);
  // Counted first: once the ban is stored, another thread may be the one that puts them out.
  const std::vector<std::string> hit = names_hit_by(backend, ban);
  const std::optional<store::Ban> shortened = shortened_by(ban, *backend.bans.current());
  if (flag_argument(arguments, "ask_first")) {
    const std::string warning = warning_about(ban, shortened, hit);
    if (!warning.empty()) throw NeedsConfirmation(warning);
  }

  const auto enforce = [&] { backend.handle.call([](Server& server) { server.enforce_bans(); }); };
  try {
    backend.bans.add(ban);
  } catch (const std::runtime_error&) {
    enforce();  // It holds in memory all the same.
    throw;
  }
  enforce();
  Json answer = done(fmt::format("banned {}{} {}{}; {} put out", ban.target,
                                 ban.name.empty() ? "" : " (" + ban.name + ")", duration_text(ban),
                                 shortened ? ", and no longer " + duration_text(*shortened) : "",
                                 hit.size()));
  answer["target"] = ban.target;
  answer["put_out"] = hit.size();
  return answer;
}

Json post_unban(Backend& backend, const Json& arguments) {
  const std::string target =
      store::ban_target(needed_argument(arguments, "target", kMaxTargetBytes));
  backend.bans.remove(target);
  const std::shared_ptr<const store::BanList> rest = backend.bans.current();
  const store::Ban* wider = rest->find_covering(target, store::unix_now());
  return done("unbanned " + target +
              (wider ? ", but the ban of " + wider->target + " still applies" : ""));
}

}  // namespace pileup::admin
