#include "director.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "chat.h"
#include "lobby/moderation.h"
#include "modes/modes.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr std::size_t kMaxIdentityBytes = 128;
constexpr double kChoiceIntervalS = 2;
constexpr std::uint64_t kChoiceBurst = 5;

}  // namespace

Input sanitised(Input input) {
  const auto limit = [](float& value, float least, float most) {
    value = std::isfinite(value) ? std::clamp(value, least, most) : 0;
  };
  limit(input.controls.throttle, -1, 1);
  limit(input.controls.steer, -1, 1);
  limit(input.controls.brake, 0, 1);
  if (!std::isfinite(length_squared(input.aim))) input.aim = {};
  return input;
}

Director::Director(Venue venue, GameOptions options)
    : options_(std::move(options)), venue_(std::move(venue)) {
  validate(options_.rules);
  for (const CustomMode& mode : options_.modes) {
    if (mode.name.empty() || mode.name.size() > kMaxLabelBytes || !is_plain_text(mode.name) ||
        !mode.make) {
      throw InputError(
          fmt::format("a custom mode needs a maker, and a name of 1 to {} bytes", kMaxLabelBytes));
    }
  }
  lobby_.rules = options_.rules;
  lobby_.tick_rate = options_.world.tick_rate;
  lobby_.sleep = options_.world.sleep;
  lobby_.specs = venue_.level->specs;
  next_mode_ = choose_mode(venue_, {}, lobby_.rules);
}

std::vector<std::string> Director::mode_names() const {
  std::vector<std::string> names{"sandbox", "race", "derby"};
  for (const CustomMode& mode : options_.modes) {
    if (std::ranges::find(names, mode.name) == names.end()) names.push_back(mode.name);
  }
  return names;
}

ModeMaker Director::maker_of(const std::string& mode) const {
  const auto custom = std::ranges::find(options_.modes, mode, &CustomMode::name);
  if (custom != options_.modes.end()) return [&make = custom->make](Session&) { return make(); };
  return mode == "race" ? make_race : mode == "derby" ? make_derby : make_sandbox;
}

std::string Director::choose_mode(const Venue& venue, std::string_view wanted,
                                  const Rules& rules) const {
  std::string mode(wanted.empty() ? rules.mode : wanted);
  if (mode.empty()) mode = venue.level->mode.empty() ? "sandbox" : venue.level->mode;
  const std::vector<std::string> names = mode_names();
  if (std::ranges::find(names, mode) == names.end()) {
    throw InputError(fmt::format("mode: there is no \"{}\"; did you mean \"{}\"?",
                                 plain_text(mode, kMaxLabelBytes), nearest_name(mode, names)));
  }
  const bool custom = std::ranges::count(options_.modes, mode, &CustomMode::name) > 0;
  if (mode == "race" && !custom && venue.map->route_length() == 0 &&
      venue.level->checkpoints.size() < 2) {
    throw InputError(fmt::format("mode: a race needs a route or checkpoints, and \"{}\" has none",
                                 plain_text(venue.level->name, 64)));
  }
  return mode;
}

void Director::load(Venue venue, std::string_view mode) {
  next_mode_ = choose_mode(venue, mode, lobby_.rules);
  asked_mode_ = mode;
  next_venue_ = std::move(venue);
}

void Director::close_session() {
  if (!session_) return;
  past_respawns_ = respawns();
  // Autopilots point into the venue's map, and the session into the players.
  session_.reset();
  for (const auto& player : lobby_.roster.all()) player->entry = {};
}

void Director::end_round() {
  close_session();
  if (next_venue_) {
    venue_ = *std::exchange(next_venue_, {});
    lobby_.specs = venue_.level->specs;
  }
  lobby_.mode = next_mode_ ? *next_mode_ : choose_mode(venue_, asked_mode_, lobby_.rules);
  ++lobby_.round_number;

  Roster& roster = lobby_.roster;
  std::vector<PlayerId> spare;
  std::uint32_t kept = 0;
  for (const auto& player : roster.all()) {
    if (!player->info.autopilot) continue;
    if (player->fills_seat || kept == lobby_.rules.cars) {
      spare.push_back(player->info.id);
    } else {
      ++kept;
    }
  }
  news_.left.insert(news_.left.end(), spare.begin(), spare.end());
  for (; !spare.empty(); spare.pop_back()) roster.remove(spare.back());
  for (; kept < lobby_.rules.cars; ++kept) lobby_.add_autopilot();
}

void Director::adopt(Lobby lobby) {
  validate(lobby.rules);
  const auto ids = lobby.roster.ids();
  if (lobby.tick_rate < kMinTickRate || lobby.tick_rate > kMaxTickRate ||
      lobby.specs.size() != venue_.level->specs.size() || lobby.mode.empty() ||
      (!ids.empty() && ids.back() > lobby.last_id) || lobby.last_id > UINT32_MAX / 2) {
    throw InputError("the journal is damaged, or is of another level");
  }
  for (const CarSpec& spec : lobby.specs) validate(spec);
  choose_mode(venue_, lobby.mode, lobby.rules);
  for (const auto& player : lobby.roster.all()) player->input = sanitised(player->input);
  close_session();
  lobby_ = std::move(lobby);
}

void Director::begin_round() {
  next_mode_.reset();
  asked_for_level_ = false;
  for (const auto& player : lobby_.roster.all()) {
    player->info.colour = player->colour;
    player->info.car = lobby_.specs[lobby_.spec_index(player->info.car)].name;
    player->info.watching = true;
  }
  // Only what does not speak of the old world is still news.
  news_ = {.new_world = true,
           .round = true,
           .standings = true,
           .left = std::move(news_.left),
           .chat = std::move(news_.chat),
           .messages = std::move(news_.messages),
           .requests = std::move(news_.requests),
           .best_laps = std::move(news_.best_laps),
           .results = std::move(news_.results)};
  session_ =
      std::make_unique<Session>(lobby_, venue_, options_.world, news_, maker_of(lobby_.mode));
}

void Director::step() {
  session_->step();
  count_vote(lobby_, news_);
  if (session_->over() && options_.rotates && !std::exchange(asked_for_level_, true)) {
    news_.requests.push_back({Request::Kind::kNextLevel});
  }
}

std::uint64_t Director::respawns() const { return past_respawns_ + session_->drivers().respawns(); }

PlayerId Director::run(const command::Join& join) {
  Player newcomer{
      .info = {.name = join.name, .car = join.car, .role = std::min(join.role, Role::kAdmin)},
      .identity = plain_text(join.identity, kMaxIdentityBytes),
      .spectator = join.spectator};
  Player& player = lobby_.admit(std::move(newcomer), join.colour);
  session_->join(player);
  return player.info.id;
}

void Director::run(const command::Leave& leave) {
  session_->dismiss(lobby_.roster.at(leave.player));
}

void Director::run(const command::Say& say) { hear(*this, say); }

void Director::run(const command::Choose& choice) {
  Player& player = lobby_.roster.at(choice.player);
  if (!player.choices.take(lobby_.tick, lobby_.ticks_in(kChoiceIntervalS), kChoiceBurst)) {
    throw InputError("You are changing things too quickly.");
  }
  if (choice.car && !lobby_.has_spec(*choice.car)) {
    throw InputError(fmt::format("There is no car called \"{}\". /cars lists them.",
                                 plain_text(*choice.car, kMaxNameBytes)));
  }
  if (choice.name && *choice.name != player.info.name) {
    if (is_muted(lobby_, player)) throw InputError("You cannot change your name while muted.");
    lobby_.roster.rename(player, *choice.name);
  }
  if (choice.colour) {
    // A mode's team colour stays on top until the round ends.
    if (player.info.colour == player.colour) player.info.colour = *choice.colour;
    player.colour = *choice.colour;
  }
  if (choice.car && *choice.car != player.info.car) {
    player.info.car = *choice.car;
    if (!session_->change_car(player)) tell(news_, player.info.id, "You get that car next round.");
  }
  if (choice.spectator && *choice.spectator != player.spectator) {
    if (*choice.spectator) session_->leave(player);
    player.spectator = *choice.spectator;
    session_->join(player);
  }
  news_.players.push_back(player.info.id);
}

void Director::run(const command::Send& send) {
  check_message(send.message);
  session_->deliver(lobby_.roster.at(send.player).info.id, send.message);
}

void Director::run(const command::Tune& tune) {
  if (tune.player != 0 && lobby_.roster.at(tune.player).info.role != Role::kAdmin) {
    throw InputError("Only an admin can tune cars.");
  }
  if (!lobby_.has_spec(tune.spec.name)) {
    throw InputError(
        fmt::format("There is no car called \"{}\".", plain_text(tune.spec.name, kMaxNameBytes)));
  }
  validate(tune.spec);
  const std::uint32_t index = lobby_.spec_index(tune.spec.name);
  lobby_.specs[index] = tune.spec;
  session_->retune(index);
}

void Director::run(const command::SetRules& set) {
  validate(set.rules);
  if (set.rules.mode != lobby_.rules.mode) {
    choose_mode(venue_, {}, set.rules);
    if (next_venue_) choose_mode(*next_venue_, {}, set.rules);
    asked_mode_.clear();
  }
  lobby_.rules = set.rules;
}

void Director::run(const command::Restart& restart) {
  const std::string wanted = restart.mode.empty() ? asked_mode_ : restart.mode;
  next_mode_ = choose_mode(next_venue_ ? *next_venue_ : venue_, wanted, lobby_.rules);
  asked_mode_ = wanted;
}

}  // namespace pileup::game
