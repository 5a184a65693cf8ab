#include "round/drivers.h"

#include <algorithm>
#include <utility>

namespace pileup::game {
namespace {

constexpr int kAutopilotHz = 20;
/// About a twentieth of a millisecond of work.
constexpr std::size_t kAutopilotsPerRun = 128;
constexpr std::size_t kPlayersAhead = 6;  ///< How early their state is fetched from memory.
constexpr double kFallDepth = 20;         ///< Below the lowest ground.
constexpr float kResetSetback = 6;
constexpr Controls kHeld{.brake = 1};

}  // namespace

Drivers::Drivers(const Lobby& lobby, const Venue& venue, const Course& course, World& world,
                 Extras& extras, Shooting& shooting, News& news)
    : lobby_(lobby),
      map_(*venue.map),
      course_(course),
      world_(world),
      extras_(extras),
      shooting_(shooting),
      news_(news),
      grid_(*venue.level, map_, world),
      floor_y_(world.ground().bounds().min.y - kFallDepth),
      shifts_(std::max(world.tick_rate() / kAutopilotHz, 1)),
      sights_(world.workers().threads()) {}

Player* Drivers::owner(CarId car) const {
  Player* player = car.index < owners_.size() ? owners_[car.index] : nullptr;
  return player && player->entry.car == car ? player : nullptr;
}

bool Drivers::off_the_world(Position position) const {
  return position.y < floor_y_ || !in_world(position);
}

std::uint64_t Drivers::respawns() const {
  std::uint64_t total = removed_cars_resets_;
  for (const CarId car : world_.cars().all()) total += world_.cars().resets(car);
  return total;
}

std::vector<Player*>& Drivers::shift_of(const Player& player) {
  return player.info.autopilot ? shifts_[player.info.id % shifts_.size()] : people_;
}

void Drivers::spawn(Player& player, std::optional<Spawn> where) {
  std::erase_if(waiting_, [&](const Waiter& waiter) { return waiter.player == &player; });
  // A search that fails is a long one, so autopilots do not jump a queue to repeat it.
  const bool queue = !waiting_.empty() && player.info.autopilot && !where && !player.entry.car;
  if ((!queue && try_spawn(player, where)) || player.entry.car) return;
  if (player.info.autopilot) return waiting_.push_back({&player, where});
  const auto is_autopilot = [](const Waiter& waiter) { return waiter.player->info.autopilot; };
  waiting_.insert(std::ranges::find_if(waiting_, is_autopilot), {&player, where});
  tell(news_, player.info.id, "There is no room for your car yet.");
}

bool Drivers::try_spawn(Player& player, std::optional<Spawn> where) {
  const CarId car = player.entry.car;
  const std::uint32_t spec =
      car ? world_.cars().spec_index(car) : lobby_.spec_index(player.info.car);
  std::optional<Spawn> spot = where ? world_.cars().free_spot(*where, spec, car) : std::nullopt;
  if (!spot) spot = grid_.next_free(spec, car);
  if (!spot) return false;
  if (car) {
    move_car(player, *spot);
  } else {
    add_car(player, *spot);
  }
  return true;
}

void Drivers::add_car(Player& player, const Spawn& spot) {
  const CarId car = world_.cars().add({.spec = lobby_.spec_index(player.info.car), .spawn = spot});
  if (owners_.size() <= car.index) owners_.resize(car.index + 1);
  owners_[car.index] = &player;
  player.entry.car = car;
  player.entry.progress = {};
  player.info.watching = false;
  if (player.info.autopilot) seat_autopilot(player);
  shift_of(player).push_back(&player);
  if (policy.ghosts && !policy.held && world_.tick() > 0) begin_ghost(car);
  news_.players.push_back(player.info.id);
}

void Drivers::seat_autopilot(Player& player) {
  const CarSpec& spec = world_.cars().specs()[world_.cars().spec_index(player.entry.car)];
  player.entry.pilot.emplace(map_, spec, player.info.id + 7919 * lobby_.round_number, policy.style);
}

void Drivers::retune(std::uint32_t spec) {
  for (const auto& shift : shifts_) {
    for (Player* player : shift) {
      if (world_.cars().spec_index(player->entry.car) == spec) seat_autopilot(*player);
    }
  }
}

void Drivers::remove_car(Player& player) {
  std::erase_if(waiting_, [&](const Waiter& waiter) { return waiter.player == &player; });
  const CarId car = std::exchange(player.entry.car, {});
  if (!car) return;
  removed_cars_resets_ += world_.cars().resets(car);
  shooting_.forget(car);
  extras_.drop_fields(car);
  std::erase_if(ghosts_, [&](const Ghost& ghost) { return ghost.car == car; });
  std::erase(shift_of(player), &player);
  owners_[car.index] = nullptr;
  world_.cars().remove(car);
  player.entry.pilot.reset();
  player.info.watching = true;
  news_.players.push_back(player.info.id);
}

void Drivers::change_car(Player& player) {
  if (!player.entry.car) return;
  const std::optional<Spawn> spot = reset_spot(player);
  remove_car(player);
  spawn(player, spot);
}

std::optional<Spawn> Drivers::reset_spot(const Player& player) {
  const CarId car = player.entry.car;
  const std::uint32_t spec = world_.cars().spec_index(car);
  const CarMotion motion = world_.cars().motion(car);
  const LapProgress& progress = player.entry.progress;
  const bool earned = policy.resets == Resets::kEarned;

  if (map_.route_length() > 0) {
    float along = map_.distance_along(motion.position);
    if (progress.lap_began_s) {
      const float behind = course_.earned_distance(progress, motion.position);
      // Outside a race, a car that has left its lap far behind gives the lap up.
      if (earned || distance(map_.place(behind).position, motion.position) < 150) along = behind;
    } else if (!course_.closed()) {
      return grid_.front_free(spec, car);
    }
    if (const auto spot = grid_.free_on_route(along - kResetSetback, spec, car)) return spot;
  }
  if (earned && progress.lap_began_s) {
    return world_.cars().free_spot(course_.last_gate(progress), spec, car);
  }

  // A second reset in the same place means that the place itself is the trap.
  const auto& last = player.entry.last_reset;
  const bool trapped = !earned && last && distance(*last, motion.position) < 12;
  if (!trapped && !off_the_world(motion.position)) {
    if (const auto below = world_.ground().cast_ray(motion.position, {0, -1, 0}, 10)) {
      const Spawn here{below->position, heading_of(motion.forward)};
      if (const auto spot = world_.cars().free_spot(here, spec, car)) return spot;
    }
  }
  return grid_.front_free(spec, car);
}

bool Drivers::ask_reset(Player& player) {
  if (!player.entry.car || policy.resets == Resets::kNone || held(player) ||
      !player.entry.resets.take(world_.tick(), lobby_.ticks_in(lobby_.rules.reset_interval_s))) {
    return false;
  }
  const std::optional<Spawn> spot = reset_spot(player);
  if (!spot) return false;
  move_car(player, *spot);
  player.entry.last_reset = spot->position;
  return true;
}

void Drivers::move_car(Player& player, const Spawn& spot) {
  const CarId car = player.entry.car;
  if (policy.resets == Resets::kFree) world_.cars().repair(car);
  world_.cars().reset(car, spot);
  player.entry.progress.last.reset();
  if (player.entry.pilot) seat_autopilot(player);
  if (!player.entry.standing.finished) begin_ghost(car);
}

void Drivers::begin_ghost(CarId car) {
  if (lobby_.rules.ghost_s <= 0) return;
  std::erase_if(ghosts_, [&](const Ghost& ghost) { return ghost.car == car; });
  ghosts_.push_back({car, world_.tick()});
  world_.cars().set_ghost(car, true);
}

void Drivers::make_ghost(Player& player) {
  std::erase_if(ghosts_, [&](const Ghost& ghost) { return ghost.car == player.entry.car; });
  world_.cars().set_ghost(player.entry.car, true);
}

bool Drivers::in_harms_way(CarId car) {
  const CarMotion self = world_.cars().motion(car);
  world_.cars().near(self.position, 50, near_);
  return std::ranges::any_of(near_, [&](CarId id) {
    const CarMotion other = world_.cars().motion(id);
    const Vec3 offset = self.position - other.position, closing = other.velocity - self.velocity;
    if (length_squared(closing) < 25) return false;
    const float in_s = dot(offset, closing) / length_squared(closing);
    return in_s > 0 && in_s < 1.2F && length_squared(offset - closing * in_s) < 9;
  });
}

void Drivers::end_ghosts() {
  const std::uint64_t span = lobby_.ticks_in(lobby_.rules.ghost_s);
  std::erase_if(ghosts_, [&](const Ghost& ghost) {
    const std::uint64_t age = world_.tick() - ghost.since_tick;
    if (age < span || (age - span) % 4 != 0 || world_.cars().overlaps_another(ghost.car) ||
        (age < 3 * span && in_harms_way(ghost.car))) {
      return false;
    }
    world_.cars().set_ghost(ghost.car, false);
    return true;
  });
}

Drivers::Outcome Drivers::observe(Player& player, Position position) const {
  Outcome outcome{.needs_reset = off_the_world(position)};
  if (!policy.timed || course_.empty()) return outcome;
  const bool strict = policy.resets == Resets::kEarned;
  outcome.passage = course_.follow(player.entry.progress, position, now_s_, strict);
  if (outcome.passage.missed_gate && player.entry.pilot && strict) outcome.needs_reset = true;
  return outcome;
}

void Drivers::act_on(Player& player, const Outcome& outcome) {
  const Passage& passage = outcome.passage;
  if (passage.lap_s) laps_.push_back({&player, *passage.lap_s, passage.at_s});
  if (passage.missed_gate && !player.entry.pilot)
    extras_.show({"banner", "Missed a checkpoint: go back, or reset", 3}, player.info.id);
  if (outcome.needs_reset) ask_reset(player);
}

void Drivers::drive_person(Player& player) {
  const CarId car = player.entry.car;
  act_on(player, observe(player, world_.cars().motion(car).position));
  const Input input = held(player) ? Input{kHeld} : player.input;
  if (input.buttons & kButtonReset) ask_reset(player);
  world_.cars().set_controls(car, input.controls);
  if (input.buttons & kButtonFire) shooting_.fire(car, player.info.id, input.aim);
  shooting_.set_pull(car, (input.buttons & kButtonPull) != 0);
}

Drivers::Outcome Drivers::drive_autopilot(Player& player, Sight& sight) const {
  Cars& cars = world_.cars();
  const CarId car = player.entry.car;
  const CarMotion self = cars.motion(car);
  Outcome outcome = observe(player, self.position);
  if (held(player)) {
    cars.set_controls(car, kHeld);
    return outcome;
  }

  Autopilot& pilot = *player.entry.pilot;
  if (pilot.wants_look()) {
    const Autopilot::View view = pilot.view(self);
    cars.near(view.centre, view.radius, sight.near);
    sight.seen.clear();
    for (const CarId other : sight.near) {
      if (other != car) sight.seen.push_back(cars.motion(other));
    }
    pilot.look(self, sight.seen);
  }
  const float elapsed_s = static_cast<float>(shifts_.size()) / static_cast<float>(lobby_.tick_rate);
  cars.set_controls(car, pilot.drive(self, elapsed_s));
  outcome.needs_reset = outcome.needs_reset || pilot.wants_reset();
  return outcome;
}

void Drivers::drive_autopilots(const std::vector<Player*>& shift) {
  outcomes_.resize(shift.size());
  world_.workers().for_each(shift.size(), kAutopilotsPerRun,
                            [&](std::size_t begin, std::size_t end, int thread) {
                              for (std::size_t i = begin; i < end; ++i) {
                                if (i + kPlayersAhead < shift.size())
                                  shift[i + kPlayersAhead]->prefetch();
                                outcomes_[i] = drive_autopilot(*shift[i], sights_[thread]);
                              }
                            });
  for (std::size_t i = 0; i < shift.size(); ++i) act_on(*shift[i], outcomes_[i]);
}

void Drivers::before_step() {
  now_s_ = static_cast<double>(world_.tick()) / lobby_.tick_rate;
  laps_.clear();
  if (!waiting_.empty() && world_.tick() % lobby_.ticks_in(1) == 0) {
    const auto first_left = std::ranges::find_if(
        waiting_, [&](const Waiter& waiter) { return !try_spawn(*waiter.player, waiter.where); });
    waiting_.erase(waiting_.begin(), first_left);
  }
  for (std::size_t i = 0; i < people_.size(); ++i) {
    if (i + kPlayersAhead < people_.size()) people_[i + kPlayersAhead]->prefetch();
    drive_person(*people_[i]);
  }
  drive_autopilots(shifts_[world_.tick() % shifts_.size()]);
  end_ghosts();
}

}  // namespace pileup::game
