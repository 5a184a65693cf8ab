#include "round/live_match.h"

#include <algorithm>
#include <utility>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

World make_world(const Lobby& lobby, const Venue& level, WorldOptions options) {
  options.tick_rate = lobby.tick_rate;
  options.sleep = lobby.sleep;
  World world(*level.level, options, level.ground);
  for (std::uint32_t i = 0; i < lobby.specs.size(); ++i) {
    if (lobby.specs[i] != level.level->specs[i]) world.cars().set_spec(i, lobby.specs[i]);
  }
  return world;
}

}  // namespace

LiveMatch::LiveMatch(Lobby& lobby, const Venue& level, const WorldOptions& options,
                     TickEvents& events, const ModeMaker& make_mode)
    : state_{lobby,
             *level.level,
             lobby.mode == "race" ? *level.map : level.map->outside_races(),
             events,
             make_world(lobby, level, options),
             {.mode = lobby.mode, .number = lobby.round_number}},
      mode_(make_mode(*this)),
      built_in_(dynamic_cast<BuiltInMode*>(mode_.get())) {
  set_phase(Phase::kRunning, lobby.rules.round_s);
  mode_->start(*this);
  // A mode may add autopilots as others join, so this goes by a copy.
  for (const PlayerId id : std::vector(players().begin(), players().end())) {
    if (Player* player = lobby.roster.find(id)) join(*player);
  }
  scoreboard_.refresh();
}

void LiveMatch::join(Player& player) {
  events_.players.push_back(player.info.id);
  if (!player.spectator) mode_->join(*this, player.info.id);
}

void LiveMatch::leave(Player& player) {
  if (!player.spectator) mode_->leave(*this, player.info.id);
  scoreboard_.withdraw(player);
  cars_.remove(player);
  player.entry = {.resets = player.entry.resets};
}

void LiveMatch::dismiss(Player& player) {
  leave(player);
  events_.left.push_back(player.info.id);
  lobby_.roster.remove(player.info.id);
}

bool LiveMatch::change_car(Player& player) {
  if (!player.entry.car) return true;
  if (!built_in_ || !built_in_->allows_car_change()) return false;
  const std::optional<Spawn> spot = resets_.spot_for(player);
  cars_.remove(player);
  cars_.spawn(player, spot);
  return true;
}

void LiveMatch::retune(std::uint32_t spec) {
  world_.cars().set_spec(spec, lobby_.specs[spec]);
  cars_.retune(spec);
  events_.specs.push_back(spec);
}

void LiveMatch::step() {
  scripted_cars_.before_step(shooting_);
  cars_.spawn_those_waiting();
  const auto crossings = drivers_.drive();
  ghosts_.end_those_due();
  time_laps(crossings);
  shooting_.before_step();
  world_.step();
  ++lobby_.tick;
  raise_events();
  mode_->tick(*this);
  advance_phase();
  if (round_.phase != Phase::kResults && world_.tick() % lobby_.ticks_in(0.5) == 0) {
    scoreboard_.refresh();
  }
}

void LiveMatch::time_laps(std::span<const Drivers::Crossing> crossings) {
  for (const auto& [player, passage] : crossings) {
    if (passage.missed_gate && !player->entry.pilot)
      replicated_.show({"banner", "Missed a checkpoint: go back, or reset", 3}, player->info.id);
    if (passage.lap_s && laps_.count(*player, *passage.lap_s) && built_in_)
      built_in_->lap(*player, passage.at_s);
  }
  laps_.publish_progress();
}

void LiveMatch::raise_events() {
  joints_.clear();
  for (const JointBreak& broken : world_.joint_breaks()) joints_.push_back(broken.joint);
  shooting_.after_step(joints_);
  for (const JointId joint : joints_) restorer_.note_broken(joint);
  const std::size_t broken = joints_.size();
  restorer_.after_step(shooting_, joints_);
  events_.joints.insert(events_.joints.end(), joints_.begin(), joints_.end());
  triggers_.after_step();

  for (const Contact& contact : world_.contacts()) mode_->contact(*this, contact);
  for (std::size_t i = 0; i < joints_.size(); ++i) mode_->joint(*this, joints_[i], i < broken);
  for (const TriggerEvent& event : world_.trigger_events()) {
    mode_->trigger(*this, world_.triggers()[event.trigger], event.on);
  }
}

void LiveMatch::advance_phase() {
  if (round_.phase_end_tick == 0 || lobby_.tick < round_.phase_end_tick) return;
  switch (round_.phase) {
    case Phase::kWaiting:
      return set_phase(Phase::kCountdown, std::max(lobby_.rules.countdown_s, 1e-3F));
    case Phase::kCountdown:
      set_phase(Phase::kRunning, lobby_.rules.round_s);
      if (built_in_) built_in_->green_light();
      return;
    case Phase::kRunning: return finish();
    case Phase::kResults: over_ = true;
  }
}

void LiveMatch::end_phase_in(double seconds) {
  round_.phase_end_tick =
      seconds > 0
          ? lobby_.tick + std::max<std::uint64_t>(lobby_.ticks_in(std::min(seconds, 1e9)), 1)
          : 0;
  events_.round = true;
}

void LiveMatch::set_phase(Phase phase, double seconds) {
  const Phase before = std::exchange(round_.phase, phase);
  round_.phase_start_tick = lobby_.tick;
  end_phase_in(seconds);
  if (before == Phase::kResults) return;
  scoreboard_.refresh();
  if (phase == Phase::kRunning && before != phase && !running_from_s_) {
    running_from_s_ = this->seconds();
  }
  if (phase != Phase::kResults) return;
  RoundResult result{state_.level.name, round_.mode, round_.number,
                     this->seconds() - running_from_s_.value_or(0), scoreboard_.result()};
  if (!result.rows.empty()) events_.results.push_back(std::move(result));
}

void LiveMatch::finish() {
  if (round_.phase == Phase::kResults) return;
  set_phase(Phase::kResults, std::max(lobby_.rules.results_s, 1e-3F));
}

PlayerId LiveMatch::owner(CarId car) const {
  const Player* player = cars_.owner(car);
  return player ? player->info.id : 0;
}

void LiveMatch::spawn(PlayerId id, std::optional<Spawn> where) {
  Player& player = lobby_.roster.at(id);
  if (player.spectator) return;
  cars_.spawn(player, where);
  scoreboard_.enter(player);
}

void LiveMatch::set_colour(PlayerId id, Colour colour) {
  lobby_.roster.at(id).info.colour = colour;
  events_.players.push_back(id);
}

void LiveMatch::chase(PlayerId id, std::optional<Position> target) {
  if (auto& pilot = lobby_.roster.at(id).entry.pilot) pilot->chase(target);
}

const Standing& LiveMatch::standing(PlayerId id) const {
  return lobby_.roster.at(id).entry.standing;
}

void LiveMatch::add_score(PlayerId id, int points) {
  Player& player = lobby_.roster.at(id);
  if (!player.entry.ranked || round_.phase == Phase::kResults || points == 0) return;
  std::int32_t& score = scoreboard_.edit(player).score;
  score = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(std::int64_t{score} + points, INT32_MIN, INT32_MAX));
}

PropId LiveMatch::add_prop(const PropDef& def, Colour colour) {
  return replicated_.add_prop({.prop = {def, colour}});
}

void LiveMatch::remove_prop(PropId prop) {
  if (const AddedProp* added = replicated_.find_prop(prop); added && added->ball) {
    throw InputError("a ball that was fired goes by itself");
  }
  replicated_.remove_prop(prop);
  shooting_.release(prop);
}

PlayerId LiveMatch::addressee(PlayerId to) const {
  return to == kEveryone ? to : lobby_.roster.at(to).info.id;
}

void LiveMatch::say(std::string_view text, PlayerId to) { tell(events_, addressee(to), text); }

void LiveMatch::show(const ScreenText& text, PlayerId to) { replicated_.show(text, addressee(to)); }

void LiveMatch::send(const GameMessage& message, PlayerId to) {
  check_message(message);
  events_.messages.push_back({addressee(to), message});
}

void LiveMatch::kick(PlayerId id, std::string_view reason) {
  if (player(id).autopilot) return;
  events_.requests.push_back({ServerAction::kKick, id, 0, plain_text(reason, kMaxChatBytes)});
}

void LiveMatch::redirect(PlayerId id, std::string_view address) {
  if (player(id).autopilot) return;
  events_.requests.push_back({ServerAction::kRedirect, id, 0, plain_text(address, kMaxChatBytes)});
}

}  // namespace pileup::game
