#include "round/session.h"

#include <algorithm>
#include <utility>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

World make_world(const Lobby& lobby, const Venue& venue, WorldOptions options) {
  options.tick_rate = lobby.tick_rate;
  options.sleep = lobby.sleep;
  World world(*venue.level, options, venue.ground);
  for (std::uint32_t i = 0; i < lobby.specs.size(); ++i) {
    if (lobby.specs[i] != venue.level->specs[i]) world.cars().set_spec(i, lobby.specs[i]);
  }
  return world;
}

}  // namespace

Session::Session(Lobby& lobby, const Venue& venue, const WorldOptions& options, News& news,
                 const ModeMaker& make_mode)
    : lobby_(lobby),
      level_(*venue.level),
      news_(news),
      world_(make_world(lobby, venue, options)),
      course_(level_, *venue.map),
      extras_(world_, news),
      shooting_(lobby, world_, extras_, news),
      triggers_(world_),
      restorer_(level_, world_),
      scripts_(level_, world_),
      drivers_(lobby, venue, course_, world_, extras_, shooting_, news),
      scoreboard_(lobby.roster, news),
      mode_(make_mode(*this)),
      built_in_(dynamic_cast<BuiltInMode*>(mode_.get())),
      round_{.mode = lobby.mode, .number = lobby.round_number} {
  set_phase(Phase::kRunning, lobby.rules.round_s);
  mode_->start(*this);
  // A mode may add autopilots as others join, so this goes by a copy.
  for (const PlayerId id : std::vector(players().begin(), players().end())) {
    if (Player* player = lobby.roster.find(id)) join(*player);
  }
  scoreboard_.refresh();
}

void Session::join(Player& player) {
  news_.players.push_back(player.info.id);
  if (!player.spectator) mode_->join(*this, player.info.id);
}

void Session::leave(Player& player) {
  if (!player.spectator) mode_->leave(*this, player.info.id);
  scoreboard_.withdraw(player);
  drivers_.remove_car(player);
  player.entry = {.resets = player.entry.resets};
}

void Session::dismiss(Player& player) {
  leave(player);
  news_.left.push_back(player.info.id);
  lobby_.roster.remove(player.info.id);
}

bool Session::change_car(Player& player) {
  if (!player.entry.car) return true;
  if (!built_in_ || !built_in_->allows_car_change()) return false;
  drivers_.change_car(player);
  return true;
}

void Session::retune(std::uint32_t spec) {
  world_.cars().set_spec(spec, lobby_.specs[spec]);
  drivers_.retune(spec);
  news_.specs.push_back(spec);
}

void Session::step() {
  scripts_.before_step(shooting_);
  drivers_.before_step();
  for (const Drivers::Lap& lap : drivers_.laps()) count_lap(lap);
  if (drivers_.policy.timed && round_.phase == Phase::kRunning) publish_progress();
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

void Session::count_lap(const Drivers::Lap& lap) {
  Player& player = *lap.player;
  if (round_.phase != Phase::kRunning || player.entry.standing.finished) return;
  Standing& standing = scoreboard_.edit(player);
  ++standing.laps;
  standing.last_lap_s = lap.seconds;
  if (standing.best_lap_s == 0 || lap.seconds < standing.best_lap_s) {
    standing.best_lap_s = lap.seconds;
    // A retuned car is no longer the kind that the records are kept for.
    const std::uint32_t spec = world_.cars().spec_index(player.entry.car);
    if (!player.info.autopilot && lobby_.specs[spec] == level_.specs[spec]) {
      news_.best_laps.push_back(
          {level_.name, level_.specs[spec].name, player.info.name, player.identity, lap.seconds});
    }
  }
  if (built_in_) built_in_->lap(player, lap.ended_s);
}

void Session::publish_progress() {
  const auto first_tick = static_cast<double>(lobby_.tick - world_.tick());
  for (Player* player : lobby_.roster.people()) {
    Standing& standing = player->entry.standing;
    const LapProgress& progress = player->entry.progress;
    const bool racing = player->entry.car && !standing.finished;
    const double lap_start_tick =
        racing && progress.lap_began_s ? first_tick + *progress.lap_began_s * lobby_.tick_rate : 0;
    const std::int32_t next = racing && level_.checkpoints.size() >= 2
                                  ? static_cast<std::int32_t>(progress.next_gate)
                                  : -1;
    if (standing.lap_start_tick == lap_start_tick && standing.next_checkpoint == next) continue;
    // Neither changes a place, so the scoreboard need not be sorted for it.
    standing.lap_start_tick = lap_start_tick;
    standing.next_checkpoint = next;
    news_.scores.push_back(player->info.id);
  }
}

void Session::raise_events() {
  joints_.clear();
  for (const JointBreak& broken : world_.joint_breaks()) joints_.push_back(broken.joint);
  shooting_.after_step(joints_);
  for (const JointId joint : joints_) restorer_.note_broken(joint);
  const std::size_t broken = joints_.size();
  restorer_.after_step(shooting_, joints_);
  news_.joints.insert(news_.joints.end(), joints_.begin(), joints_.end());
  triggers_.after_step();

  for (const Contact& contact : world_.contacts()) mode_->contact(*this, contact);
  for (std::size_t i = 0; i < joints_.size(); ++i) mode_->joint(*this, joints_[i], i < broken);
  for (const TriggerEvent& event : world_.trigger_events()) {
    mode_->trigger(*this, world_.triggers()[event.trigger], event.on);
  }
}

void Session::advance_phase() {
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

void Session::end_phase_in(double seconds) {
  round_.phase_end_tick =
      seconds > 0
          ? lobby_.tick + std::max<std::uint64_t>(lobby_.ticks_in(std::min(seconds, 1e9)), 1)
          : 0;
  news_.round = true;
}

void Session::set_phase(Phase phase, double seconds) {
  const Phase before = std::exchange(round_.phase, phase);
  round_.phase_start_tick = lobby_.tick;
  end_phase_in(seconds);
  drivers_.policy.held = phase == Phase::kCountdown;
  if (before == Phase::kResults) return;
  scoreboard_.refresh();
  if (phase == Phase::kRunning && before != phase && !running_from_s_) {
    running_from_s_ = this->seconds();
  }
  if (phase != Phase::kResults) return;
  RoundResult result{level_.name, round_.mode, round_.number,
                     this->seconds() - running_from_s_.value_or(0), scoreboard_.result()};
  if (!result.rows.empty()) news_.results.push_back(std::move(result));
}

void Session::finish() {
  if (round_.phase == Phase::kResults) return;
  set_phase(Phase::kResults, std::max(lobby_.rules.results_s, 1e-3F));
}

double Session::seconds() const { return static_cast<double>(world_.tick()) / lobby_.tick_rate; }

PlayerId Session::owner(CarId car) const {
  const Player* player = drivers_.owner(car);
  return player ? player->info.id : 0;
}

void Session::spawn(PlayerId id, std::optional<Spawn> where) {
  Player& player = lobby_.roster.at(id);
  if (player.spectator) return;
  drivers_.spawn(player, where);
  scoreboard_.enter(player);
}

void Session::set_colour(PlayerId id, Colour colour) {
  lobby_.roster.at(id).info.colour = colour;
  news_.players.push_back(id);
}

void Session::chase(PlayerId id, std::optional<Position> target) {
  if (auto& pilot = lobby_.roster.at(id).entry.pilot) pilot->chase(target);
}

const Standing& Session::standing(PlayerId id) const { return lobby_.roster.at(id).entry.standing; }

void Session::add_score(PlayerId id, int points) {
  Player& player = lobby_.roster.at(id);
  if (!player.entry.ranked || round_.phase == Phase::kResults || points == 0) return;
  std::int32_t& score = scoreboard_.edit(player).score;
  score = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(std::int64_t{score} + points, INT32_MIN, INT32_MAX));
}

PropId Session::add_prop(const PropDef& def, Colour colour) {
  return extras_.add_prop({.prop = {def, colour}});
}

void Session::remove_prop(PropId prop) {
  if (const AddedProp* added = extras_.find_prop(prop); added && added->ball) {
    throw InputError("a ball that was fired goes by itself");
  }
  extras_.remove_prop(prop);
  shooting_.release(prop);
}

PlayerId Session::addressee(PlayerId to) const {
  return to == kEveryone ? to : lobby_.roster.at(to).info.id;
}

void Session::say(std::string_view text, PlayerId to) { tell(news_, addressee(to), text); }

void Session::show(const ScreenText& text, PlayerId to) { extras_.show(text, addressee(to)); }

void Session::send(const GameMessage& message, PlayerId to) {
  check_message(message);
  news_.messages.push_back({addressee(to), message});
}

void Session::kick(PlayerId id, std::string_view reason) {
  if (player(id).autopilot) return;
  news_.requests.push_back({Request::Kind::kKick, id, 0, plain_text(reason, kMaxChatBytes)});
}

void Session::redirect(PlayerId id, std::string_view address) {
  if (player(id).autopilot) return;
  news_.requests.push_back({Request::Kind::kRedirect, id, 0, plain_text(address, kMaxChatBytes)});
}

}  // namespace pileup::game
