#include "round/live_match.h"

#include <algorithm>
#include <utility>

#include "modes/grid.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

World make_world(const Lobby& lobby, const Venue& venue, WorldOptions options) {
  options.tick_rate = lobby.tick_rate;
  options.sleep = lobby.sleep;
  options.damage = lobby.rules.damage;
  options.loose_parts = kMaxLooseParts;
  World world(*venue.level, options, venue.ground);
  for (std::uint32_t i = 0; i < lobby.specs.size(); ++i) {
    if (lobby.specs[i] != venue.level->specs[i]) world.cars().set_spec(i, lobby.specs[i]);
  }
  return world;
}

}  // namespace

LiveMatch::LiveMatch(Lobby& lobby, const Venue& venue, const WorldOptions& options,
                     TickEvents& events, std::vector<std::unique_ptr<Mode>> modes)
    : state_{lobby,
             *venue.level,
             lobby.mode == "sandbox" || lobby.mode == "derby" ? venue.map->outside_races()
                                                              : *venue.map,
             events,
             make_world(lobby, venue, options),
             {.mode = lobby.mode, .number = lobby.round_number, .title = lobby.plan.title}},
      modes_(std::move(modes)) {
  set_phase(Phase::kRunning, lobby.rules.round_s);
  for (const auto& mode : modes_) mode->start(*this);
  unjoined_.assign(lobby.roster.ids().rbegin(), lobby.roster.ids().rend());
  join_some();
}

void LiveMatch::join_some() {
  for (std::size_t people = 0; !unjoined_.empty() && people < kPeoplePlacedPerTick;) {
    Player* player = lobby_.roster.find(unjoined_.back());
    unjoined_.pop_back();
    if (!player) continue;
    people += player->info.autopilot ? 0 : 1;
    try {
      join(*player);
    } catch (const InputError& refusal) {
      kick(player->info.id, refusal.what());
      if (player->info.autopilot) player->spectator = false;  // The next mode may want it.
    }
  }
  scoreboard_.refresh();
}

void LiveMatch::arrive(Player& player) {
  try {
    for (const auto& mode : modes_) mode->arrive(*this, player.info.id);
    join(player);
  } catch (...) {
    remove(player);
    throw;
  }
}

void LiveMatch::join(Player& player) {
  if (std::ranges::binary_search(unjoined_, player.info.id, std::greater{})) return;
  events_.players.push_back(player.info.id);
  if (player.spectator) return;
  if (!lobby_.plan.cars.empty() && player.info.car != player.car && !player.info.autopilot)
    say("Your car is not allowed in this round. /cars lists those that are.", player.info.id);
  try {
    for (const auto& mode : modes_) mode->join(*this, player.info.id);
  } catch (...) {
    release(player);
    player.spectator = true;
    throw;
  }
}

void LiveMatch::leave(Player& player) {
  std::exception_ptr failure;
  const bool joined = !std::ranges::binary_search(unjoined_, player.info.id, std::greater{});
  for (const auto& mode : modes_) {
    try {
      if (joined && !player.spectator) mode->leave(*this, player.info.id);
    } catch (const InputError& error) {
      log::error("the mode failed as {} left: {}", player.info.name, error.what());
    } catch (...) {
      failure = std::current_exception();
    }
  }
  release(player);
  player.spectator = true;
  if (failure) std::rethrow_exception(failure);
}

void LiveMatch::dismiss(Player& player) {
  try {
    leave(player);
  } catch (...) {
    remove(player);
    throw;
  }
  remove(player);
}

void LiveMatch::release(Player& player) {
  if (!state_.policy.keep_rows) scoreboard_.withdraw(player);
  cars_.remove(player);
  player.entry.held = false;
  if (player.entry.ranked) return;
  if (player.info.team != 0) set_team(player.info.id, 0);
  player.entry = {.resets = player.entry.resets};
}

void LiveMatch::remove(Player& player) {
  release(player);
  scoreboard_.depart(player);
  prompts_.withdraw_choice(player.info.id);
  events_.left.push_back(player.info.id);
  lobby_.roster.remove(player.info.id);
}

// Seats are filled only for people, so an empty server stays idle.
void LiveMatch::fill_seats() {
  const Roster& roster = lobby_.roster;
  const bool people =
      std::ranges::any_of(roster.people(), [](const Player* each) { return each->entry.ranked; });
  const std::ptrdiff_t seats = people ? lobby_.rules.seats : 0;
  std::ptrdiff_t taken = std::ranges::count_if(
      roster.all(), [](const auto& each) { return each->entry.ranked || each->fills_seat; });
  for (std::size_t i = roster.all().size(); i-- > 0 && taken > seats;) {
    if (!roster.all()[i]->fills_seat) continue;
    dismiss(*roster.all()[i]);
    --taken;
  }
  for (; taken < seats; ++taken) {
    Player& player = lobby_.add_autopilot(true);
    try {
      join(player);
    } catch (const InputError&) {  // It watches, and keeps the seat so that no other is tried.
    }
  }
}

bool LiveMatch::change_car(Player& player) {
  if (!player.entry.car) return true;
  if (!state_.policy.change_cars) return false;
  const std::optional<Spawn> spot = resets_.spot_for(player);
  cars_.remove(player);
  cars_.spawn(player, spot);
  return true;
}

void LiveMatch::deliver(PlayerId from, const GameMessage& message) {
  for (const auto& mode : modes_) mode->message(*this, from, message);
}

bool LiveMatch::allows_chat(PlayerId from, std::string_view text) {
  return std::ranges::all_of(modes_,
                             [&](const auto& mode) { return mode->allow_chat(*this, from, text); });
}

RankKey LiveMatch::rank_of(const Player& player) const {
  RankKey key = modes_.front()->rank_key(*this, player.info.id);
  for (double& part : key) part = std::isnan(part) ? 0 : part;  // Or the sort has no order.
  return key;
}

std::optional<Spawn> LiveMatch::place_reset(const Player& player, Spawn spot) const {
  std::optional<Spawn> placed = spot;
  for (const auto& mode : modes_) {
    if (placed) placed = mode->place_reset(*this, player.info.id, *placed);
  }
  if (!placed || placed == spot) return placed;
  const CarId car = player.entry.car;
  return world_.cars().free_spot(*placed, world_.cars().spec_index(car), car);
}

void LiveMatch::retune(std::uint32_t spec) {
  world_.cars().set_spec(spec, lobby_.specs[spec]);
  cars_.retune(spec);
}

void LiveMatch::step(std::uint32_t work_budget) {
  // The round stands still until the whole of a crowd is in it.
  if (!unjoined_.empty()) {
    if (std::exchange(waited_for_crowd_, true)) join_some();
    if (!unjoined_.empty()) {
      ++lobby_.tick;
      return;
    }
  }
  scripted_cars_.before_step(shooting_);
  cars_.spawn_those_waiting();
  const auto crossings = drivers_.drive();
  ghosts_.end_those_due();
  time_laps(crossings);
  for (const auto& mode : modes_) mode->before_step(*this);
  apply_effects();
  shooting_.before_step();

  island_work_ = world_.step_within(work_budget);
  ++lobby_.tick;

  raise_events();
  timers_.run_due(*this);
  if (state_.policy.fill_seats && round_.phase != Phase::kResults) fill_seats();
  for (const auto& mode : modes_) mode->tick(*this);
  advance_phase();
  if (std::exchange(phase_is_new_, false)) {
    const Phase phase = round_.phase;
    for (const auto& mode : modes_) mode->phase_began(*this, phase);
  }
  replicated_.note_specs();
  if (round_.phase != Phase::kResults && world_.tick() % lobby_.ticks_in(0.5) == 0)
    scoreboard_.refresh();
}

void LiveMatch::time_laps(std::span<const Drivers::Crossing> crossings) {
  for (const auto& [player, passage] : crossings) {
    const PlayerId id = player->info.id;
    if (passage.missed_gate && !player->entry.pilot)
      replicated_.show({"banner", "Missed a checkpoint: go back, or reset", 3}, id);
    if (passage.cut) {
      const bool race = state_.policy.resets == ResetRule::kEarned;
      replicated_.show({"banner",
                        race ? "Short cut: back to where you left the road"
                             : "Short cut: this lap does not count",
                        3},
                       id);
    }
    if (passage.gates > 0) laps_.time_gap(*player);
    const bool lapped = passage.lap_s && laps_.count(*player, *passage.lap_s);
    for (const auto& mode : modes_) {
      for (std::uint32_t i = 0; i < passage.gates; ++i)
        mode->checkpoint_passed(*this, id, (passage.first_gate + i) % state_.course.count());
      if (lapped && player->entry.car) mode->lap_ended(*this, id, {*passage.lap_s, passage.at_s});
    }
  }
  laps_.widen_gaps();
  laps_.publish_progress();
}

void LiveMatch::apply_effects() {
  effects_.drop_stale();
  for (const auto& [index, effects] : effects_.all()) {
    Player* owner = cars_.owner(effects.car);
    if (owner && state_.held(*owner)) continue;
    if (owner && !effects.boosts.empty()) owner->entry.boosted = true;
    pileup::apply_effects(effects, lobby_.tick + 1, owner ? owner->input.buttons : 0,
                          lobby_.tick_rate, world_.cars(), effects.car);
  }
}

void LiveMatch::raise_events() {
  joints_.clear();
  for (const JointBreak& broken : world_.joint_breaks()) joints_.push_back(broken.joint);
  shooting_.after_step(joints_);
  std::erase_if(joints_, [&](JointId joint) {
    return is_loose_part(world_.joints().ends(joint)[1].body.prop);
  });
  for (const JointId joint : joints_) restorer_.note_broken(joint);
  const std::size_t broken = joints_.size();
  restorer_.after_step(shooting_, joints_);
  events_.joints.insert(events_.joints.end(), joints_.begin(), joints_.end());
  triggers_.after_step();
  const auto crossings = markers_.after_step();

  for (const auto& mode : modes_) {
    for (const Contact& contact : world_.contacts()) mode->contact(*this, contact);
    for (std::size_t i = 0; i < joints_.size(); ++i) mode->joint(*this, joints_[i], i < broken);
    for (const TriggerEvent& event : world_.trigger_events())
      mode->trigger(*this, world_.triggers()[event.trigger], event.on);
    for (const auto& [name, car, inside] : crossings) {
      if (world_.cars().contains(car)) mode->zone_crossed(*this, name, car, inside);
    }
  }
}

void LiveMatch::advance_phase() {
  if (round_.phase_end_tick == 0 || lobby_.tick < round_.phase_end_tick) return;
  switch (round_.phase) {
    case Phase::kWaiting:
      return set_phase(Phase::kCountdown, std::max(lobby_.rules.countdown_s, 1e-3F));
    case Phase::kCountdown: return set_phase(Phase::kRunning, lobby_.rules.round_s);
    case Phase::kRunning: return finish();
    case Phase::kResults: over_ = true;
  }
}

}  // namespace pileup::game
