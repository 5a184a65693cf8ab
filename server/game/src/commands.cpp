// What each Command does.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "chat.h"
#include "lobby/moderation.h"
#include "mode_catalogue.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

constexpr std::size_t kMaxIdentityBytes = 128;
constexpr double kChoiceIntervalS = 2;
constexpr int kChoiceBurst = 5;

}  // namespace

std::vector<std::string> Game::mode_names() const {
  return ModeCatalogue(options_, venue_).names();
}

void Game::check_mode_name(const Venue& venue, std::string_view name) const {
  ModeCatalogue(options_, venue).find(name);
}

void Game::check_plan(const Venue& venue, const RoundPlan& plan) const {
  choose_mode(venue, plan.mode, lobby_->rules);
  std::vector<std::string> known;
  for (const CarSpec& spec : venue.level->specs) known.push_back(spec.name);
  for (const std::string& car : plan.cars) {
    if (find_spec(venue.level->specs, car)) continue;
    throw InputError(fmt::format("cars: there is no \"{}\"; {} has {}", car, venue.level->name,
                                 fmt::join(known, ", ")));
  }
}

std::string Game::choose_mode(const Venue& on, std::string_view wanted, const Rules& rules) const {
  return ModeCatalogue(options_, on).choose(wanted, rules);
}

PlayerId Game::run(const JoinCommand& join) {
  Player newcomer{
      .info = {.name = join.name, .car = join.car, .role = std::min(join.role, Role::kAdmin)},
      .identity = plain_text(join.identity, kMaxIdentityBytes),
      .spectator = join.spectator};
  Player& player = lobby_->admit(std::move(newcomer), join.colour);
  match_->arrive(player);
  return player.info.id;
}

void Game::run(const LeaveCommand& leave) { match_->dismiss(lobby_->roster.at(leave.player)); }

void Game::run(const SayCommand& say) {
  hear(*match_, say, [this](const Command& command) {
    std::visit([this](const auto& content) { this->run(content); }, command);
  });
}

void Game::run(const ChooseCommand& choice) {
  Player& player = lobby_->roster.at(choice.player);
  if (!lobby_->allow(player.choices, kChoiceIntervalS, kChoiceBurst)) {
    throw InputError("You are changing things too quickly.");
  }
  if (choice.car && !lobby_->has_spec(*choice.car)) {
    throw InputError(fmt::format("There is no car called \"{}\". /cars lists them.",
                                 plain_text(*choice.car, kMaxNameBytes)));
  }
  const std::string car = choice.car ? lobby_->specs[lobby_->spec_index(*choice.car)].name : "";
  if (choice.car && lobby_->allowed_spec(car) != car) {
    throw InputError(
        fmt::format("This round allows only: {}.", fmt::join(lobby_->allowed_specs(), ", ")));
  }
  if (choice.name && *choice.name != player.info.name) {
    if (is_muted(*lobby_, player)) throw InputError("You cannot change your name while muted.");
    lobby_->roster.rename(player, *choice.name);
  }
  if (choice.colour) {
    // A mode's team colour stays on top until the round ends.
    if (player.info.colour == player.colour) player.info.colour = *choice.colour;
    player.colour = *choice.colour;
  }
  if (choice.car) player.car = car;
  if (choice.car && car != player.info.car) {
    player.info.car = car;
    if (!match_->change_car(player))
      tell(next_events_, player.info.id, "You get that car next round.");
  }
  if (choice.spectator && *choice.spectator != player.spectator) {
    if (*choice.spectator) match_->leave(player);
    player.spectator = *choice.spectator;
    match_->join(player);
  }
  next_events_.players.push_back(player.info.id);
}

void Game::run(const SendCommand& send) {
  check_message(send.message);
  match_->deliver(lobby_->roster.at(send.player).info.id, send.message);
}

void Game::run(const TuneCommand& tune) {
  if (tune.player != 0 && lobby_->roster.at(tune.player).info.role != Role::kAdmin) {
    throw InputError("Only an admin can tune cars.");
  }
  if (!lobby_->has_spec(tune.spec.name)) {
    throw InputError(
        fmt::format("There is no car called \"{}\".", plain_text(tune.spec.name, kMaxNameBytes)));
  }
  validate(tune.spec);
  const std::uint32_t index = lobby_->spec_index(tune.spec.name);
  CarSpec& spec = lobby_->specs[index];
  const CarSpec before = std::exchange(spec, tune.spec);
  spec.name = before.name, spec.title = before.title, spec.model = before.model;
  match_->retune(index);
}

void Game::run(const SetRulesCommand& set) {
  validate(set.rules);
  if (set.rules.mode != lobby_->rules.mode && !lobby_->recorded_halts) {
    choose_mode(venue_, {}, set.rules);
    if (next_venue_) choose_mode(*next_venue_, {}, set.rules);
    asked_mode_.clear();
  }
  options_.rules = set.rules;
  // These are journalled only as a round begins.
  Rules now = planned(set.rules, lobby_->plan);
  now.grid = lobby_->rules.grid;
  now.damage = lobby_->rules.damage;
  now.skill = lobby_->rules.skill;
  lobby_->rules = std::move(now);
}

void Game::run(const RestartCommand& restart) {
  const std::string wanted = restart.mode.empty() ? asked_mode_ : restart.mode;
  next_mode_ = choose_mode(next_venue_ ? *next_venue_ : venue_, wanted, lobby_->rules);
  asked_mode_ = wanted;
  if (!restart.mode.empty()) {
    loaded_plan_ = {};
  } else if (!next_venue_) {
    loaded_plan_ = lobby_->plan;
  }
}

void Game::run(const AnswerCommand& answer) {
  match_->prompts().answer(*match_, answer.player, answer.choice, answer.option);
}

}  // namespace pileup::game
