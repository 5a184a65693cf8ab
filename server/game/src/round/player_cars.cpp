#include "round/player_cars.h"

#include <algorithm>
#include <utility>

#include "lobby/opponents.h"

namespace pileup::game {
namespace {

constexpr int kAutopilotHz = 20;

}  // namespace

PlayerCars::PlayerCars(RoundState& state, SpawnFinder& spawns, Ghosts& ghosts,
                       ReplicatedState& replicated, Shooting& shooting)
    : state_(state),
      spawns_(spawns),
      ghosts_(ghosts),
      replicated_(replicated),
      shooting_(shooting),
      shifts_(std::max(state.world.tick_rate() / kAutopilotHz, 1)) {}

Player* PlayerCars::owner(CarId car) const {
  Player* player = car.index < owners_.size() ? owners_[car.index] : nullptr;
  return player && player->entry.car == car ? player : nullptr;
}

std::uint64_t PlayerCars::respawns() const {
  std::uint64_t total = removed_cars_resets_;
  for (const CarId car : cars_.all()) total += cars_.resets(car);
  return total;
}

std::vector<Player*>& PlayerCars::shift_of(const Player& player) {
  return player.info.autopilot ? shifts_[player.info.id % shifts_.size()] : people_;
}

void PlayerCars::spawn(Player& player, std::optional<Spawn> where) {
  std::erase_if(waiting_, [&](const QueuedSpawn& queued) { return queued.player == &player; });
  // A search that fails is a long one, so autopilots do not jump a queue to repeat it.
  const bool queue = !waiting_.empty() && player.info.autopilot && !where && !player.entry.car;
  if ((!queue && try_spawn(player, where)) || player.entry.car) return;
  if (player.info.autopilot) return waiting_.push_back({&player, where});
  const auto is_autopilot = [](const QueuedSpawn& queued) { return queued.player->info.autopilot; };
  waiting_.insert(std::ranges::find_if(waiting_, is_autopilot), {&player, where});
  tell(state_.events, player.info.id, "There is no room for your car yet.");
}

void PlayerCars::spawn_those_waiting() {
  if (waiting_.empty() || state_.world.tick() % state_.lobby.ticks_in(1) != 0) return;
  const auto first_left = std::ranges::find_if(waiting_, [&](const QueuedSpawn& queued) {
    return !try_spawn(*queued.player, queued.where);
  });
  waiting_.erase(waiting_.begin(), first_left);
}

bool PlayerCars::try_spawn(Player& player, std::optional<Spawn> where) {
  const CarId car = player.entry.car;
  const std::uint32_t spec = car ? cars_.spec_index(car) : state_.lobby.spec_index(player.info.car);
  std::optional<Spawn> spot = where ? cars_.free_spot(*where, spec, car) : std::nullopt;
  if (!spot) spot = spawns_.next_free(spec, car);
  if (!spot) return false;
  if (car) {
    move(player, *spot);
  } else {
    add(player, *spot);
  }
  return true;
}

void PlayerCars::add(Player& player, const Spawn& spot) {
  const CarId car = cars_.add({.spec = state_.lobby.spec_index(player.info.car), .spawn = spot});
  if (owners_.size() <= car.index) owners_.resize(car.index + 1);
  owners_[car.index] = &player;
  player.entry.car = car;
  player.entry.progress = {};
  player.info.watching = false;
  if (player.info.autopilot) seat_autopilot(player);
  shift_of(player).push_back(&player);
  const bool under_way = state_.round.phase != Phase::kCountdown && state_.world.tick() > 0;
  if ((state_.policy.ghost_joiners && under_way) || !state_.lobby.plan.contact) ghosts_.begin(car);
  state_.events.players.push_back(player.info.id);
}

void PlayerCars::seat_autopilot(Player& player) {
  const CarSpec& spec = cars_.specs()[cars_.spec_index(player.entry.car)];
  player.entry.pilot.emplace(state_.map, spec, player.info.id + 7919 * state_.lobby.round_number,
                             state_.policy.style, opponent_of(player, state_.lobby.rules).skill);
}

void PlayerCars::retune(std::uint32_t spec) {
  for (const auto& shift : shifts_) {
    for (Player* player : shift) {
      if (cars_.spec_index(player->entry.car) == spec) seat_autopilot(*player);
    }
  }
}

void PlayerCars::remove(Player& player) {
  std::erase_if(waiting_, [&](const QueuedSpawn& queued) { return queued.player == &player; });
  const CarId car = std::exchange(player.entry.car, {});
  if (!car) return;
  removed_cars_resets_ += cars_.resets(car);
  shooting_.forget(car);
  replicated_.drop_fields(car);
  ghosts_.forget(car);
  std::erase(shift_of(player), &player);
  owners_[car.index] = nullptr;
  cars_.remove(car);
  player.entry.pilot.reset();
  player.info.watching = true;
  state_.events.players.push_back(player.info.id);
}

void PlayerCars::move(Player& player, const Spawn& spot) {
  const CarId car = player.entry.car;
  if (state_.policy.resets == ResetRule::kFree) cars_.repair(car);
  cars_.reset(car, spot);
  player.entry.progress.last.reset();
  if (player.entry.pilot) seat_autopilot(player);
  if (!player.entry.standing.finished) ghosts_.begin(car);
}

}  // namespace pileup::game
