#include "pileup/game/game.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "journal.h"
#include "lobby/moderation.h"
#include "lobby/opponents.h"
#include "mode_catalogue.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "round/live_match.h"

namespace pileup::game {
namespace {

/// Empties the lists, but keeps their memory.
void clear(TickEvents& events) {
  events.new_world = events.round = events.standings = events.teams = false;
  const auto empty = [](auto&... lists) { (lists.clear(), ...); };
  empty(events.players, events.left, events.scores, events.selections, events.props_added,
        events.props_removed, events.joints, events.specs, events.fields, events.chat, events.texts,
        events.messages, events.requests, events.best_laps, events.results, events.markers,
        events.effects, events.choices, events.tables, events.values_stored, events.script_log,
        events.values_read, events.script_halts);
}

/// Whom to tell if the command is refused.
PlayerId sender(const Command& command) {
  if (const auto* say = std::get_if<SayCommand>(&command)) return say->player;
  if (const auto* choice = std::get_if<ChooseCommand>(&command)) return choice->player;
  if (const auto* tune = std::get_if<TuneCommand>(&command)) return tune->player;
  if (const auto* answer = std::get_if<AnswerCommand>(&command)) return answer->player;
  return 0;
}

/// Makes each number finite and within its range.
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

}  // namespace

Venue::Venue(std::shared_ptr<const Level> from, std::shared_ptr<const Ground> built)
    : level(std::move(from)),
      ground(built ? std::move(built) : std::make_shared<const Ground>(level->mesh)),
      map(std::make_shared<const RoadMap>(*level, ground)) {}

void Game::note(const auto& journal_entry) {
  if (options_.journal) append_to_journal(next_journal_, journal_entry);
}

Game::Game(Venue venue, GameOptions options)
    : options_(std::move(options)), venue_(std::move(venue)), lobby_(std::make_unique<Lobby>()) {
  validate(options_.rules);
  for (const CustomMode& mode : options_.modes) {
    if (mode.name.empty() || mode.name.size() > kMaxLabelBytes || !is_plain_text(mode.name) ||
        !mode.make) {
      throw InputError(
          fmt::format("a custom mode needs a maker, and a name of 1 to {} bytes", kMaxLabelBytes));
    }
  }
  check_scripts(options_.scripts);
  if (options_.event) validate(*options_.event);
  for (const auto& [key, value] : std::exchange(options_.stored_values, {})) {
    if (value.empty()) continue;
    lobby_->stored.preload({key, value});
    lobby_->stored.bytes += key.size() + value.size();
  }
  lobby_->rules = options_.rules;
  lobby_->tick_rate = options_.world.tick_rate;
  lobby_->sleep = options_.world.sleep;
  lobby_->specs = venue_.level->specs;
  next_mode_ = choose_mode(venue_, {}, lobby_->rules);
  prepare_lobby();
  begin_round();
}

Game::~Game() = default;

void Game::load(Venue venue, std::string_view mode, const RoundPlan& plan) {
  validate(plan);
  next_mode_ = choose_mode(venue, mode, lobby_->rules);
  loaded_plan_ = plan;
  asked_mode_ = mode;
  next_venue_ = std::move(venue);
}

void Game::set_scripts(ScriptSet scripts) {
  check_scripts(scripts);
  std::swap(options_.scripts, scripts);
  try {
    const Venue& next = next_venue_ ? *next_venue_ : venue_;
    choose_mode(next, next_mode_.value_or(asked_mode_), lobby_->rules);
  } catch (const InputError&) {
    options_.scripts = std::move(scripts);
    throw;
  }
}

void Game::end_round() {
  if (!match_) return;
  past_respawns_ = respawns();
  // Autopilots point into the level's map, and the match into the players.
  match_.reset();
  for (const auto& player : lobby_->roster.all()) player->entry = {};
}

void Game::prepare_lobby() {
  if (next_venue_) {
    venue_ = *std::exchange(next_venue_, {});
    lobby_->specs = venue_.level->specs;
  }
  lobby_->mode = next_mode_ ? *next_mode_ : choose_mode(venue_, asked_mode_, lobby_->rules);
  lobby_->scripts = ModeCatalogue(options_, venue_).scripts_for(lobby_->mode);
  lobby_->event = options_.event;
  lobby_->plan = std::exchange(loaded_plan_, {});
  lobby_->next_plan.reset();
  lobby_->rules = planned(options_.rules, lobby_->plan);
  lobby_->recorded_halts.reset();
  ++lobby_->round_number;

  Roster& roster = lobby_->roster;
  std::vector<PlayerId> spare;
  std::uint32_t kept = 0;
  for (const auto& player : roster.all()) {
    if (!player->info.autopilot) continue;
    if (player->fills_seat || kept == lobby_->rules.cars) {
      spare.push_back(player->info.id);
    } else {
      ++kept;
      player->car =
          lobby_->specs[lobby_->spec_index(opponent_of(*player, lobby_->rules).spec)].name;
    }
  }
  next_events_.left.insert(next_events_.left.end(), spare.begin(), spare.end());
  for (; !spare.empty(); spare.pop_back()) roster.remove(spare.back());
  for (; kept < lobby_->rules.cars; ++kept) lobby_->add_autopilot(false);
}

void Game::adopt(Lobby lobby) {
  validate(lobby.rules);
  validate(lobby.plan);
  if (lobby.event) validate(*lobby.event);
  const auto ids = lobby.roster.ids();
  if (lobby.tick_rate < kMinTickRate || lobby.tick_rate > kMaxTickRate ||
      lobby.specs.size() != venue_.level->specs.size() || lobby.mode.empty() ||
      (!ids.empty() && ids.back() > lobby.last_id) || lobby.last_id > UINT32_MAX / 2) {
    throw InputError("the journal is damaged, or is of another level");
  }
  for (const CarSpec& spec : lobby.specs) validate(spec);
  if (!lobby.scripts.mode) {
    lobby.mode = choose_mode(venue_, lobby.mode, lobby.rules);
    if (ModeCatalogue(options_, venue_).scripts_for(lobby.mode).mode)
      throw InputError(fmt::format("it was played with a program's own \"{}\"", lobby.mode));
  }
  if (lobby.scripts.beside.size() > 2 * kMaxScriptsBeside)
    throw InputError("the journal is damaged: it has too many scripts");
  for (const auto& player : lobby.roster.all()) player->input = sanitised(player->input);
  end_round();
  *lobby_ = std::move(lobby);
}

void Game::begin_round() {
  // What came in since the last step has left its mark on the lobby, and on nothing else that
  // lasts, so the lobby replaces it in the journal.
  next_journal_.clear();
  note(*lobby_);
  if (options_.journal) note(annex_of(*lobby_));
  if (work_budget_ != 0) note(WorkBudgetChange{work_budget_});
  next_mode_.reset();
  asked_for_level_ = false;
  for (const auto& player : lobby_->roster.all()) {
    player->info.colour = player->colour;
    player->info.car = lobby_->allowed_spec(player->car);
    player->info.watching = true;
    player->info.team = 0;
  }
  // Only what does not speak of the old world still matters.
  next_events_ = {.new_world = true,
                  .round = true,
                  .standings = true,
                  .left = std::move(next_events_.left),
                  .chat = std::move(next_events_.chat),
                  .messages = std::move(next_events_.messages),
                  .requests = std::move(next_events_.requests),
                  .best_laps = std::move(next_events_.best_laps),
                  .results = std::move(next_events_.results),
                  .values_stored = std::move(next_events_.values_stored),
                  .script_log = std::move(next_events_.script_log)};
  match_ = std::make_unique<LiveMatch>(*lobby_, venue_, options_.world, next_events_,
                                       ModeCatalogue(options_, venue_).make(*lobby_, next_events_));
}

void Game::step() {
  if (const auto& plan = next_plan(); plan && !next_mode_ && match_->over() && !options_.rotates) {
    try {
      load(venue_, plan->mode.empty() ? lobby_->mode : plan->mode, *plan);
    } catch (const InputError& error) {
      log::warn("skipped the planned round: {}", error.what());
    }
  }
  if (next_mode_ || (match_->over() && !options_.rotates)) {
    end_round();
    prepare_lobby();
    begin_round();
  }
  step_round();
}

void Game::count_idle_second() {
  for (Player* person : lobby_->roster.people()) {
    const RoundEntry& entry = person->entry;
    const bool could_drive =
        entry.car && round().phase == Phase::kRunning && !entry.held && !entry.standing.finished;
    if (could_drive || person->spectator) ++person->idle_s;
  }
}

void Game::step_round() {
  match_->step(work_budget_);
  if (tick() % lobby_->ticks_in(1) == 0) count_idle_second();
  count_vote(*lobby_, next_events_);
  if (match_->over() && options_.rotates && !std::exchange(asked_for_level_, true)) {
    next_events_.requests.push_back({ServerAction::kNextLevel});
  }
  for (const StoredValue& value : next_events_.values_read) note(value);
  for (const ScriptHalt& halt : next_events_.script_halts) note(halt);
  std::swap(events_, next_events_);
  clear(next_events_);
  std::swap(journal_, next_journal_);
  next_journal_.clear();
}

Reply Game::apply(const Command& command) {
  // Whether rules are refused turns on which modes there are, and a replay does not know that.
  const bool noted_once_done = std::holds_alternative<SetRulesCommand>(command);
  if (!noted_once_done) note(command);
  if (Player* player = lobby_->roster.find(sender(command))) player->idle_s = 0;
  try {
    if (const auto* join = std::get_if<JoinCommand>(&command)) return {{}, this->run(*join)};
    std::visit([&](const auto& content) { this->run(content); }, command);
    if (noted_once_done) note(command);
    return {};
  } catch (const InputError& refusal) {
    if (lobby_->roster.find(sender(command))) tell(next_events_, sender(command), refusal.what());
    return {refusal.what()};
  }
}

void Game::set_input(PlayerId player, const Input& input) {
  Player* found = lobby_->roster.find(player);
  const Input clean = sanitised(input);
  if (!found || found->input == clean) return;
  if (found->input.controls != clean.controls || found->input.buttons != clean.buttons)
    found->idle_s = 0;
  found->input = clean;
  note(InputChange{player, clean});
}

void Game::set_work_budget(std::uint32_t budget) {
  if (std::exchange(work_budget_, budget) != budget) note(WorkBudgetChange{budget});
}

void Game::replay(std::string_view journal) {
  // What the modes read in this tick comes last in its journal, but must be there before they run.
  std::optional<Lobby> opening;
  std::vector<std::variant<InputChange, Command>> inputs;
  lobby_->recorded_halts.emplace();
  for (bool first = true; !journal.empty(); first = false) {
    JournalEntry entry = take_from_journal(journal);
    Lobby& lobby = opening ? *opening : *lobby_;
    std::visit(
        [&]<class Entry>(Entry& content) {
          if constexpr (std::same_as<Entry, Lobby>) {
            if (!first) throw InputError("the journal is damaged: a round begins within a tick");
            opening.emplace(std::move(content)).recorded_halts.emplace();
            opening->rules.grid = "join";  // As in release 1.0, whose journals have no annex.
            work_budget_ = 0;
          } else if constexpr (std::same_as<Entry, LobbyAnnex>) {
            if (!opening) throw InputError("the journal is damaged: an annex has no round");
            add_annex(lobby, std::move(content));
          } else if constexpr (std::same_as<Entry, StoredValue>) {
            lobby.stored.preload(content);
          } else if constexpr (std::same_as<Entry, ScriptHalt>) {
            lobby.recorded_halts->push_back(std::move(content));
          } else if constexpr (std::same_as<Entry, WorkBudgetChange>) {
            set_work_budget(content.budget);
          } else {
            inputs.emplace_back(std::move(content));
          }
        },
        entry);
  }
  if (opening) {
    adopt(*std::move(opening));
    begin_round();
  }
  for (const auto& input : inputs) {
    if (const auto* change = std::get_if<InputChange>(&input))
      set_input(change->player, change->input);
    if (const auto* command = std::get_if<Command>(&input)) apply(*command);
  }
  step_round();
}

std::uint64_t Game::hash() const {
  std::uint64_t hash = world().hash();
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x100000001b3;
    hash ^= hash >> 32;
  };
  mix(static_cast<std::uint64_t>(round().phase));
  mix(round().phase_end_tick);
  for (const Standing& row : standings()) {
    mix(std::uint64_t{row.player} << 32 | row.laps);
    mix(static_cast<std::uint32_t>(row.score));
    mix(std::bit_cast<std::uint64_t>(row.best_lap_s + row.finish_s));
  }
  for (const Team& team : teams()) mix(static_cast<std::uint32_t>(team.score));
  return hash;
}

std::uint64_t Game::tick() const { return lobby_->tick; }
const World& Game::world() const { return match_->world(); }
const IslandWork& Game::island_work() const { return match_->island_work(); }
Workers& Game::workers() { return match_->world().workers(); }
const Rules& Game::rules() const { return lobby_->rules; }
const std::optional<RoundPlan>& Game::next_plan() const { return lobby_->next_plan; }
const Round& Game::round() const { return match_->round(); }
std::span<const Standing> Game::standings() const { return match_->standings(); }
std::span<const Team> Game::teams() const { return match_->teams(); }
std::span<const PlayerId> Game::players() const { return match_->players(); }
PlayerId Game::owner(CarId car) const { return match_->owner(car); }
Selection Game::selection(CarId car) const { return match_->shooting().selection(car); }
std::uint64_t Game::respawns() const { return past_respawns_ + match_->cars().respawns(); }
std::span<const AddedProp> Game::added_props() const { return match_->replicated().props(); }
std::span<const FieldChange> Game::fields() const { return match_->replicated().fields(); }
std::span<const ScreenText> Game::texts() const { return match_->replicated().texts(); }

std::span<const MarkerChange> Game::markers() const { return match_->markers().all(); }
const std::map<std::uint32_t, CarEffects>& Game::effects() const { return match_->effects().all(); }
const Choice* Game::choice(PlayerId id) const { return match_->prompts().choice(id); }
const LoosePart* Game::loose_part(PropId id) const {
  const std::span<const LoosePart> parts = world().loose_parts();
  const auto found = std::ranges::find(parts, id, &LoosePart::prop);
  return found != parts.end() ? &*found : nullptr;
}

const AddedProp* Game::added_prop(PropId id) const { return match_->replicated().find_prop(id); }

std::vector<std::uint32_t> Game::changed_specs() const {
  std::vector<std::uint32_t> changed;
  const std::span<const CarSpec> specs = world().cars().specs(), given = level().specs;
  for (std::uint32_t i = 0; i < specs.size(); ++i) {
    if (i >= given.size() || specs[i] != given[i]) changed.push_back(i);
  }
  return changed;
}

const Standing* Game::standing(PlayerId id) const {
  const Player* found = lobby_->roster.find(id);
  if (!found) return match_->scoreboard().departed(id);
  return found->entry.ranked ? &found->entry.standing : nullptr;
}

double Game::idle_s(PlayerId id) const {
  const Player* found = lobby_->roster.find(id);
  return found ? found->idle_s : 0;
}

const PlayerInfo* Game::player(PlayerId id) const {
  const Player* found = lobby_->roster.find(id);
  return found ? &found->info : nullptr;
}

CarId Game::car(PlayerId id) const {
  const Player* found = lobby_->roster.find(id);
  return found ? found->entry.car : CarId{};
}

bool Game::held(PlayerId id) const {
  const Player* found = lobby_->roster.find(id);
  return found && match_->state().held(*found);
}

}  // namespace pileup::game
