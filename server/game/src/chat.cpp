#include "chat.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "lobby/moderation.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr int kChatBurst = 5;
constexpr std::size_t kMaxListLines = 4;
constexpr double kMaxMinutes = 525'600;
constexpr std::array<std::string_view, 3> kRoleNames{"player", "moderator", "admin"};

template <class Number, class... Base>
std::optional<Number> parse_whole_word(std::string_view word, Base... base) {
  Number number{};
  const auto [end, error] =
      std::from_chars(word.data(), word.data() + word.size(), number, base...);
  if (error != std::errc{} || end != word.data() + word.size()) return {};
  return number;
}

/// " Did you mean X?", or nothing if no name is close.
std::string hint(std::string_view word, std::span<const std::string> names, const char* before,
                 const char* after) {
  const std::string nearest = nearest_name(word, names);
  return nearest.empty() ? "" : fmt::format(" Did you mean {}{}{}?", before, nearest, after);
}

/// One chat command being run: who gave it, and the words that are still to be read.
class ChatCall {
 public:
  ChatCall(LiveMatch& in, const CommandRunner& runner, Player* caller, std::string_view words)
      : match(in), run(runner), caller_(caller), rest_(words) {}

  LiveMatch& match;
  const CommandRunner& run;
  Lobby& lobby = match.state().lobby;
  TickEvents& events = match.state().events;
  std::string_view usage;

  PlayerId id() const { return caller_ ? caller_->info.id : 0; }
  Role role() const { return caller_ ? caller_->info.role : Role::kAdmin; }
  Player& caller() const {
    if (!caller_) throw InputError("Only a player can do that.");
    return *caller_;
  }

  [[noreturn]] void misused() const { throw InputError(fmt::format("Say it as /{}", usage)); }
  std::string rest() { return std::string(std::exchange(rest_, {})); }
  std::string required_rest() {
    if (rest_.empty()) misused();
    return rest();
  }
  std::string_view word() {
    if (rest_.empty()) misused();
    return take(rest_.find(' '));
  }
  /// Takes the next word if it is a number of minutes.
  double seconds_or(double otherwise) {
    const auto minutes = parse_whole_word<double>(rest_.substr(0, rest_.find(' ')));
    if (!minutes) return otherwise;
    if (!(*minutes > 0 && *minutes <= kMaxMinutes)) misused();
    word();
    return *minutes * 60;
  }

  /// Takes "#ID", a person's whole name, or a word that begins one name only.
  Player& person() {
    const std::string text = lower_case(rest_) + ' ';
    Player* whole = nullptr;
    for (Player* player : lobby.roster.people()) {
      if (text.starts_with(lower_case(player->info.name) + ' ') &&
          (!whole || player->info.name.size() > whole->info.name.size())) {
        whole = player;
      }
    }
    if (whole) return take(whole->info.name.size()), *whole;

    const std::string start = lower_case(word());
    std::vector<Player*> found;
    for (Player* player : lobby.roster.people()) {
      if (start == fmt::format("#{}", player->info.id) ||
          lower_case(player->info.name).starts_with(start)) {
        found.push_back(player);
      }
    }
    if (found.size() == 1) return *found.front();
    throw InputError(fmt::format("{} called \"{}\". /who lists names and numbers.",
                                 found.empty() ? "Nobody is" : "Several are", start));
  }
  /// The same, of one whom the caller outranks. The host outranks everyone.
  Player& subordinate() {
    Player& player = person();
    if (caller_ && player.info.role >= role()) {
      throw InputError(fmt::format("You do not outrank {}.", player.info.name));
    }
    return player;
  }

  void announce(std::string_view text) const { tell(events, kEveryone, text); }
  void answer(std::string_view text) const {
    if (caller_) tell(events, id(), text);
  }
  void list(std::string line, const std::vector<std::string>& items) const {
    std::size_t lines = 1;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (line.size() + items[i].size() > kMaxChatBytes - 24) {
        if (lines++ == kMaxListLines)
          return answer(fmt::format("{} and {} more", line, items.size() - i));
        answer(std::exchange(line, {}));
      }
      line += (line.empty() ? "" : " ") + items[i] + (i + 1 < items.size() ? "," : "");
    }
    answer(line);
  }
  void request(ServerAction action, PlayerId player, std::string text, double seconds = 0) const {
    events.requests.push_back({action, player, id(), std::move(text), seconds});
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = trimmed(rest_.substr(taken.size()));
    return taken;
  }

  Player* caller_;
  std::string_view rest_;
};

void chat_help(ChatCall& call);

void choose_for(ChatCall& call, ChooseCommand choice) {
  choice.player = call.caller().info.id;
  call.run(choice);
}

void chat_who(ChatCall& call) {
  std::vector<std::string> names;
  for (const Player* player : call.lobby.roster.people()) {
    names.push_back(fmt::format("#{} {}", player->info.id, player->info.name));
  }
  call.list("Here:", names);
}

void chat_colour(ChatCall& call) {
  std::string_view hex = call.word();
  if (hex.starts_with('#')) hex.remove_prefix(1);
  const auto rgb = parse_whole_word<std::uint32_t>(hex, 16);
  if (!rgb || hex.size() != 6) call.misused();
  const auto byte = [&](int shift) { return static_cast<std::uint8_t>(*rgb >> shift); };
  choose_for(call, {.colour = Colour{byte(16), byte(8), byte(0)}});
}

void chat_reset(ChatCall& call) {
  if (!call.match.resets().ask(call.caller())) {
    throw InputError("You cannot reset now.");
  }
}

void pass_on(LiveMatch& match, const Player& speaker, std::string_view text, TeamId team) {
  RoundState& state = match.state();
  if (is_muted(state.lobby, speaker)) throw InputError("You are muted.");
  if (!match.allows_chat(speaker.info.id, text)) return;
  state.events.chat.push_back(
      {kEveryone, {speaker.info.id, speaker.info.name, std::string(text), team}});
}

void chat_team(ChatCall& call) {
  if (call.caller().info.team == 0) throw InputError("You are in no team.");
  pass_on(call.match, call.caller(), call.required_rest(), call.caller().info.team);
}

void chat_yes(ChatCall& call) {
  const Player* target = call.lobby.roster.find(call.lobby.vote.target);
  if (!target) throw InputError("No vote is open.");
  vote_against(call.lobby, call.events, call.caller(), *target);
}

void chat_mute(ChatCall& call) {
  const Player& player = call.subordinate();
  const double seconds = call.seconds_or(600);
  mute(call.lobby, player, seconds);
  call.announce(fmt::format("{} is muted for {:g} min.", player.info.name, seconds / 60));
}

void chat_unmute(ChatCall& call) {
  const Player& player = call.subordinate();
  mute(call.lobby, player, 0);
  call.announce(fmt::format("{} is no longer muted.", player.info.name));
}

void chat_kick(ChatCall& call) {
  const Player& player = call.subordinate();
  const std::string reason = call.rest();
  call.request(ServerAction::kKick, player.info.id,
               reason.empty() ? "Kicked by a moderator" : reason);
  call.announce(fmt::format("{} was kicked.", player.info.name));
}

void chat_ban(ChatCall& call) {
  const Player& player = call.subordinate();
  const double seconds = call.seconds_or(3600);
  const std::string reason = call.rest();
  call.request(ServerAction::kBan, player.info.id,
               reason.empty() ? "Banned by a moderator" : reason, seconds);
  call.announce(fmt::format("{} is banned for {:g} min.", player.info.name, seconds / 60));
}

void chat_role(ChatCall& call) {
  Player& player = call.subordinate();
  const auto name = std::ranges::find(kRoleNames, call.word());
  if (name == kRoleNames.end()) call.misused();
  player.info.role = static_cast<Role>(name - kRoleNames.begin());
  call.events.players.push_back(player.info.id);
  call.announce(fmt::format("{} now has the role of {}.", player.info.name, *name));
}

void chat_cars(ChatCall& call) {
  std::vector<std::string> names = call.lobby.allowed_specs();
  for (std::string& name : names) {
    const std::string_view title = title_of(call.lobby.specs[call.lobby.spec_index(name)]);
    if (title != name) name = fmt::format("{} ({})", title, name);
  }
  call.list("Cars:", names);
}

void chat_tune(ChatCall& call) {
  const std::string_view name = call.word(), key = call.word();
  const auto value = parse_whole_word<float>(call.word());
  if (!value) call.misused();
  const auto numbers = car_numbers();
  const auto number = std::ranges::find(numbers, key, &CarNumber::key);
  if (number == numbers.end()) {
    std::vector<std::string> keys;
    for (const CarNumber& known : numbers) keys.emplace_back(known.key);
    throw InputError(fmt::format("Cars have no \"{}\".{}", key, hint(key, keys, "\"", "\"")));
  }
  CarSpec spec = call.lobby.specs[call.lobby.spec_index(name)];
  spec.name = name;
  spec.*number->value = *value;
  call.run(TuneCommand{call.id(), spec});
  call.answer(fmt::format("The {} car's {} is now {}.", name, key, *value));
}

struct ChatCommand {
  std::string_view usage;  ///< Its name, and then its arguments.
  Role role;
  void (*run)(ChatCall&);

  std::string_view name() const { return usage.substr(0, usage.find(' ')); }
};

const ChatCommand kChatCommands[] = {
    {"help", Role::kPlayer, chat_help},
    {"who", Role::kPlayer, chat_who},
    {"name NAME", Role::kPlayer, [](ChatCall& c) { choose_for(c, {.name = c.required_rest()}); }},
    {"colour RRGGBB", Role::kPlayer, chat_colour},
    {"cars", Role::kPlayer, chat_cars},
    {"car SPEC", Role::kPlayer, [](ChatCall& c) { choose_for(c, {.car = c.required_rest()}); }},
    {"reset", Role::kPlayer, chat_reset},
    {"watch", Role::kPlayer, [](ChatCall& c) { choose_for(c, {.spectator = true}); }},
    {"play", Role::kPlayer, [](ChatCall& c) { choose_for(c, {.spectator = false}); }},
    {"records", Role::kPlayer,
     [](ChatCall& c) { c.request(ServerAction::kRecords, c.caller().info.id, {}); }},
    {"votekick PLAYER", Role::kPlayer,
     [](ChatCall& c) {
       Player& voter = c.caller();
       vote_against(c.lobby, c.events, voter, c.person());
     }},
    {"team TEXT", Role::kPlayer, chat_team},
    {"yes", Role::kPlayer, chat_yes},
    {"mute PLAYER [MINUTES]", Role::kModerator, chat_mute},
    {"unmute PLAYER", Role::kModerator, chat_unmute},
    {"kick PLAYER [REASON]", Role::kModerator, chat_kick},
    {"ban PLAYER [MINUTES] [REASON]", Role::kModerator, chat_ban},
    {"restart", Role::kModerator, [](ChatCall& c) { c.run(RestartCommand{}); }},
    {"mode MODE", Role::kAdmin, [](ChatCall& c) { c.run(RestartCommand{c.required_rest()}); }},
    {"level LEVEL", Role::kAdmin,
     [](ChatCall& c) { c.request(ServerAction::kLevel, 0, c.required_rest()); }},
    {"next", Role::kAdmin, [](ChatCall& c) { c.request(ServerAction::kNextLevel, 0, {}); }},
    {"edit place|remove|route|undo|save", Role::kAdmin,
     [](ChatCall& c) { c.request(ServerAction::kEdit, 0, c.rest()); }},
    {"role PLAYER player|moderator|admin", Role::kAdmin, chat_role},
    {"tune SPEC KEY VALUE", Role::kAdmin, chat_tune},
};

void chat_help(ChatCall& call) {
  std::vector<std::string> usages;
  for (const ModeCommand& added : call.match.prompts().commands()) {
    if (added.role <= call.role()) usages.push_back("/" + added.usage);
  }
  for (const ChatCommand& known : kChatCommands) {
    const auto replaced =
        std::ranges::count(call.match.prompts().commands(), known.name(), &ModeCommand::name);
    if (known.role <= call.role() && replaced == 0)
      usages.push_back(fmt::format("/{}", known.usage));
  }
  call.list("Commands:", usages);
}

void run_chat_command(ChatCall call) {
  call.usage = "help";
  const std::string name = lower_case(call.word());
  std::vector<std::string> names;
  const auto is_called = [&](std::string_view known, Role role) {
    if (role <= call.role()) names.emplace_back(known);
    if (known != name || role <= call.role()) return known == name;
    throw InputError(
        fmt::format("/{} needs the role of {}.", name, kRoleNames[static_cast<std::size_t>(role)]));
  };
  for (const ModeCommand& added : call.match.prompts().commands()) {
    // A copy, since it may add commands.
    if (is_called(added.name, added.role))
      return CommandCallback(added.run)(call.match, call.id(), call.rest());
  }
  for (const ChatCommand& known : kChatCommands) {
    if (!is_called(known.name(), known.role)) continue;
    call.usage = known.usage;
    return known.run(call);
  }
  throw InputError(fmt::format("There is no /{}.{} /help lists them all.",
                               plain_text(name, kMaxNameBytes), hint(name, names, "/", "")));
}

}  // namespace

void hear(LiveMatch& match, const SayCommand& say, const CommandRunner& run) {
  Lobby& lobby = match.state().lobby;
  TickEvents& events = match.state().events;
  Player* speaker = say.player == 0 ? nullptr : &lobby.roster.at(say.player);
  if (speaker && speaker->info.role == Role::kPlayer &&
      !lobby.allow(speaker->chat, lobby.rules.chat_interval_s, kChatBurst)) {
    throw InputError("You are chatting too quickly.");
  }
  const std::string plain = plain_text(say.text, kMaxChatBytes);
  const std::string_view text = trimmed(plain);
  if (text.empty()) return;
  if (text.starts_with('/'))
    return run_chat_command({match, run, speaker, trimmed(text.substr(1))});
  if (!speaker) return tell(events, kEveryone, text);
  pass_on(match, *speaker, text, 0);
}

}  // namespace pileup::game
