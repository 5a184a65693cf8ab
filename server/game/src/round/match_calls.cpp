// What modes ask of a LiveMatch.
#include <algorithm>
#include <bitset>
#include <utility>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "round/live_match.h"

namespace pileup::game {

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
  phase_is_new_ = true;
  end_phase_in(seconds);
  if (before == Phase::kResults) return;
  scoreboard_.refresh();
  if (phase == Phase::kRunning && before != phase && !running_from_s_)
    running_from_s_ = this->seconds();
  if (phase != Phase::kResults) return;
  RoundResult result{state_.level.name,    round_.mode,
                     round_.number,        this->seconds() - running_from_s_.value_or(0),
                     scoreboard_.result(), {teams().begin(), teams().end()}};
  std::ranges::stable_sort(result.teams, {}, &Team::place);
  if (!result.rows.empty()) events_.results.push_back(std::move(result));
}

void LiveMatch::finish() {
  if (round_.phase == Phase::kResults) return;
  set_phase(Phase::kResults, std::max(lobby_.rules.results_s, 1e-3F));
}

void LiveMatch::plan_next(const RoundPlan& plan) {
  validate(plan);
  lobby_.next_plan = plan;
}

void LiveMatch::set_policy(const RoundPolicy& policy) {
  state_.policy = policy;
  events_.round |= std::exchange(round_.laps, policy.laps) != policy.laps;
}

TimerId LiveMatch::set_timer(double seconds, bool repeats, TimerCallback callback) {
  if (!(seconds >= 0 && seconds <= 1e6)) throw InputError("a timer runs for 0 to 1,000,000 s");
  const std::uint64_t ticks = std::max<std::uint64_t>(lobby_.ticks_in(seconds), 1);
  return timers_.add(lobby_.tick + ticks, repeats ? ticks : 0, std::move(callback));
}

PlayerId LiveMatch::owner(CarId car) const {
  const Player* player = cars_.owner(car);
  return player ? player->info.id : 0;
}

void LiveMatch::spawn(PlayerId id, std::optional<Spawn> where) {
  Player& player = at(id);
  if (player.spectator) return;
  cars_.spawn(player, where);
  scoreboard_.enter(player);
}

void LiveMatch::set_colour(PlayerId id, Colour colour) {
  at(id).info.colour = colour;
  events_.players.push_back(id);
}

void LiveMatch::chase(PlayerId id, std::optional<Position> target) {
  if (auto& pilot = at(id).entry.pilot) pilot->chase(target);
}

void LiveMatch::kick(PlayerId id, std::string_view reason) {
  if (player(id).autopilot) return;
  events_.requests.push_back({ServerAction::kKick, id, 0, plain_text(reason, kMaxChatBytes)});
}

void LiveMatch::redirect(PlayerId id, std::string_view address) {
  if (player(id).autopilot) return;
  events_.requests.push_back({ServerAction::kRedirect, id, 0, plain_text(address, kMaxChatBytes)});
}

Standing* LiveMatch::open_standing(PlayerId id) {
  return competes(id) && round_.phase != Phase::kResults ? &scoreboard_.edit(at(id)) : nullptr;
}

void LiveMatch::add_score(PlayerId id, int points) {
  if (!competes(id) || points == 0) return;
  if (Standing* standing = open_standing(id)) standing->score = score_plus(standing->score, points);
}

void LiveMatch::end_row(PlayerId id, bool Standing::*flag, double finish_s) {
  if (!(finish_s >= 0 && finish_s <= 1e7)) throw InputError("a time is 0 to 10,000,000 s");
  if (Standing* standing = open_standing(id)) {
    standing->*flag = true;
    standing->finish_s = finish_s;
  }
}

void LiveMatch::withdraw(PlayerId id) {
  cars_.remove(at(id));
  scoreboard_.withdraw(at(id));
}

CourseInfo LiveMatch::course() const {
  const Course& course = state_.course;
  return {course.empty() ? 0 : course.count(), course.closed(), course.length()};
}

TeamId LiveMatch::add_team(std::string_view name, Colour colour) {
  return scoreboard_.add_team(plain_text(name, kMaxLabelBytes), colour);
}

void LiveMatch::set_team(PlayerId id, TeamId team) {
  Player& player = at(id);
  set_colour(id, team == 0 ? player.colour : scoreboard_.team(team).colour);
  player.info.team = team;
}

TeamId LiveMatch::smallest_team() const {
  if (teams().empty()) return 0;
  std::array<std::size_t, kMaxTeams + 1> sizes{};
  for (const auto& player : lobby_.roster.all()) ++sizes[player->info.team];
  const auto of_teams = std::span(sizes).subspan(1, teams().size());
  return static_cast<TeamId>(std::ranges::min_element(of_teams) - of_teams.begin()) + 1;
}

void LiveMatch::add_team_score(TeamId team, int points) {
  scoreboard_.add_team_score(team, round_.phase == Phase::kResults ? 0 : points);
}

void LiveMatch::remove_car(CarId car) {
  if (cars_.owner(car) || car.index < state_.level.cars.size())
    throw InputError("only a car from add_car() can be removed");
  world_.cars().remove(car);
  replicated_.drop_fields(car);
}

void LiveMatch::set_car_spec(CarId car, const CarSpec& spec) {
  Cars& cars = world_.cars();
  const std::uint32_t before = cars.spec_index(car);
  auto index =
      static_cast<std::uint32_t>(std::ranges::find(cars.specs(), spec) - cars.specs().begin());
  if (index == before) return;
  if (index == cars.specs().size()) {
    std::bitset<kMaxCarSpecs> driven;
    for (const CarId other : cars.all()) {
      if (other != car) driven.set(cars.spec_index(other));
    }
    const auto spare = std::ranges::find_if(tuned_specs_, [&](auto it) { return !driven[it]; });
    index = spare == tuned_specs_.end() ? tuned_specs_.emplace_back(cars.add_spec(spec)) : *spare;
    cars.set_spec(index, spec);
  }
  cars.change_spec(car, index);
  if (Player* driver = cars_.owner(car)) {
    driver->entry.boosted = true;
    if (driver->info.autopilot) cars_.seat_autopilot(*driver);
  }
}

void LiveMatch::set_ghost(CarId car, bool ghost) {
  world_.cars().set_ghost(car, ghost);
  ghosts_.forget(car);
}

void LiveMatch::override_controls(CarId car, const ControlOverride& controls) {
  effects_.override_controls(car, controls);
}

void LiveMatch::end_boost(CarId car, std::string_view name, double delay_s) {
  effects_.end_boost(car, name, delay_s);
}

PropId LiveMatch::add_prop(const PropDef& def, Colour colour) {
  return replicated_.add_prop({.prop = {def, colour}});
}

void LiveMatch::remove_prop(PropId prop) {
  if (const AddedProp* added = replicated_.find_prop(prop); added && added->ball)
    throw InputError("a ball that was fired goes by itself");
  if (is_loose_part(prop)) throw InputError("a part that came off a car goes by itself");
  replicated_.remove_prop(prop);
  shooting_.release(prop);
}

void LiveMatch::say(std::string_view text, PlayerId to) { tell(events_, addressee(to), text); }

void LiveMatch::say_to_team(std::string_view text, TeamId team) {
  events_.chat.push_back(
      {kEveryone, {.text = plain_text(text, kMaxChatBytes), .team = scoreboard_.team(team).id}});
}

void LiveMatch::show(const ScreenText& text, PlayerId to) { replicated_.show(text, addressee(to)); }

void LiveMatch::show_table(const ScoreTable& table, PlayerId to) {
  ScoreTable plain = table;
  const auto clean = [](std::string& text) { text = plain_text(text, kMaxCaptionBytes); };
  clean(plain.title);
  std::ranges::for_each(plain.columns, clean);
  for (std::vector<std::string>& row : plain.rows) std::ranges::for_each(row, clean);
  validate(plain);
  events_.tables.push_back({addressee(to), std::move(plain)});
}

void LiveMatch::send(const GameMessage& message, PlayerId to) {
  check_message(message);
  events_.messages.push_back({addressee(to), message});
}

void LiveMatch::set_team_field(BodyId body, const Field& field, TeamId team) {
  replicated_.set_field({body, field, scoreboard_.team(team).id});
}

void LiveMatch::set_marker(const Marker& marker, TeamId team) {
  markers_.set(marker, team == 0 ? 0 : scoreboard_.team(team).id);
}

void LiveMatch::ask(PlayerId id, std::string_view question, const std::vector<std::string>& options,
                    AnswerCallback callback) {
  if (!player(id).autopilot) prompts_.ask(id, question, options, std::move(callback));
}

void LiveMatch::add_command(std::string_view usage, Role least_role, CommandCallback callback) {
  prompts_.add_command(usage, least_role, std::move(callback));
}

std::string LiveMatch::stored(std::string_view key) const {
  return lobby_.stored.read(key, lobby_.round_number, events_);
}

void LiveMatch::store(std::string_view key, std::string_view value) {
  lobby_.stored.write(key, value, lobby_.round_number, events_);
}

}  // namespace pileup::game
