#include "round/drivers.h"

#include <algorithm>

#include "pileup/physics/detail/prefetch.h"

namespace pileup::game {
namespace {

/// About a twentieth of a millisecond of work.
constexpr std::size_t kAutopilotsPerRun = 128;
constexpr std::size_t kMostPropsSeen = 48, kFetchAhead = 4;
constexpr Controls kHeld{.brake = 1};

}  // namespace

Drivers::Sighting Drivers::observe(Player& player, Position position) const {
  const Passage passage = laps_.follow(player, position);
  const bool lost =
      passage.missed_gate && player.entry.pilot && state_.policy.resets == ResetRule::kEarned;
  return {passage, lost || state_.off_the_world(position)};
}

void Drivers::act_on(Player& player, const Sighting& sighting) {
  const Passage& passage = sighting.passage;
  if (passage.gates > 0 || passage.missed_gate || passage.cut)
    crossings_.push_back({&player, passage});
  if (passage.cut && state_.policy.resets == ResetRule::kEarned) return resets_.put_back(player);
  if (sighting.needs_reset) resets_.ask(player);
}

void Drivers::drive_person(Player& player) {
  const CarId car = player.entry.car;
  act_on(player, observe(player, state_.world.cars().motion(car).position));
  const Input input = state_.held(player) ? Input{kHeld} : player.input;
  if (input.buttons & kButtonReset) resets_.ask(player);
  state_.world.cars().set_controls(car, input.controls);
  if (input.buttons & kButtonFire) shooting_.fire(car, player.info.id, input.aim);
  shooting_.set_pull(car, (input.buttons & kButtonPull) != 0);
}

void Drivers::look_round(Autopilot& pilot, CarId car, const CarMotion& self,
                         Traffic& traffic) const {
  const Cars& cars = state_.world.cars();
  const Autopilot::View view = pilot.view(self);
  traffic.seen.clear();
  if (state_.lobby.plan.contact) {
    cars.near(view.centre, view.radius, traffic.near);
    for (const CarId other : traffic.near) {
      if (other != car) traffic.seen.push_back(cars.motion(other));
    }
  }

  const Props& props = state_.world.props();
  std::vector<PropId>& near = traffic.near_props;
  near.clear();
  if (!props.all().empty()) props.near(view.centre, view.radius, near);
  if (near.size() > kMostPropsSeen) {
    const auto away = [&](PropId id) {
      return std::pair(length_squared(props.pose(id).position - self.position), id.index);
    };
    std::ranges::partial_sort(near, near.begin() + kMostPropsSeen, {}, away);
    near.resize(kMostPropsSeen);
  }
  traffic.seen_props.clear();
  for (const PropId id : near) {
    const PropDef& def = props.def(id);
    if (collides(def.filter, {})) traffic.seen_props.push_back(seen_prop(def, props.state(id)));
  }
  pilot.look(self, traffic.seen, traffic.seen_props);
}

Drivers::Sighting Drivers::drive_autopilot(Player& player, Traffic& traffic) const {
  Cars& cars = state_.world.cars();
  const CarId car = player.entry.car;
  const CarMotion self = cars.motion(car);
  Sighting sighting = observe(player, self.position);
  if (state_.held(player)) {
    cars.set_controls(car, kHeld);
    return sighting;
  }

  Autopilot& pilot = *player.entry.pilot;
  if (pilot.wants_look()) look_round(pilot, car, self, traffic);
  const float elapsed_s =
      static_cast<float>(cars_.shifts().size()) / static_cast<float>(state_.lobby.tick_rate);
  cars.set_controls(car, pilot.drive(self, elapsed_s));
  sighting.needs_reset = sighting.needs_reset || pilot.wants_reset();
  return sighting;
}

std::span<const Drivers::Crossing> Drivers::drive() {
  crossings_.clear();
  const std::span<Player* const> people = cars_.people();
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (i + kFetchAhead < people.size())
      prefetch_between(people[i + kFetchAhead], &people[i + kFetchAhead]->info.name);
    drive_person(*people[i]);
  }

  Workers& workers = state_.world.workers();
  const std::vector<Player*>& shift = cars_.shifts()[state_.world.tick() % cars_.shifts().size()];
  sightings_.resize(shift.size());
  traffic_.resize(static_cast<std::size_t>(workers.threads()));
  workers.for_each(shift.size(), kAutopilotsPerRun,
                   [&](std::size_t i, std::size_t end, int thread) {
                     for (; i < end; ++i)
                       sightings_[i] = drive_autopilot(*shift[i], traffic_[thread]);
                   });
  for (std::size_t i = 0; i < shift.size(); ++i) act_on(*shift[i], sightings_[i]);
  return crossings_;
}

}  // namespace pileup::game
