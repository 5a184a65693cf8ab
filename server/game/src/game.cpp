#include "pileup/game/game.h"

#include <bit>

#include "director.h"
#include "journal.h"
#include "pileup/physics/error.h"

namespace pileup {
namespace {

/// Empties the lists, but keeps their memory.
void clear(News& news) {
  news.new_world = news.round = news.standings = false;
  const auto empty = [](auto&... lists) { (lists.clear(), ...); };
  empty(news.players, news.left, news.scores, news.selections, news.props_added, news.props_removed,
        news.joints, news.specs, news.fields, news.chat, news.texts, news.messages, news.requests,
        news.best_laps, news.results);
}

/// Whom to tell if the command is refused.
PlayerId sender(const Command& command) {
  if (const auto* say = std::get_if<command::Say>(&command)) return say->player;
  if (const auto* choice = std::get_if<command::Choose>(&command)) return choice->player;
  if (const auto* tune = std::get_if<command::Tune>(&command)) return tune->player;
  return 0;
}

}  // namespace

Venue::Venue(std::shared_ptr<const Level> from, std::shared_ptr<const Ground> built)
    : level(std::move(from)),
      ground(built ? std::move(built) : std::make_shared<const Ground>(level->mesh)),
      map(std::make_shared<const RoadMap>(*level, ground)) {}

struct Game::Parts {
  Parts(Venue venue, GameOptions options)
      : journals(options.journal), director(std::move(venue), std::move(options)) {
    director.end_round();
    begin_round();
  }

  // What came in since the last step has left its mark on the lobby, and on nothing else that
  // lasts, so the lobby replaces it in the journal.
  void begin_round() {
    next_journal.clear();
    note(director.lobby());
    director.begin_round();
  }

  void note(const auto& entry) {
    if (journals) game::append_to_journal(next_journal, entry);
  }

  void step() {
    director.step();
    std::swap(news, director.news());
    clear(director.news());
    std::swap(journal, next_journal);
    next_journal.clear();
  }

  game::Session& session() { return director.session(); }
  const game::Player* find(PlayerId id) { return director.lobby().roster.find(id); }

  bool journals;
  game::Director director;
  News news;
  std::string journal, next_journal;
};

Game::Game(Venue venue, GameOptions options)
    : parts_(std::make_unique<Parts>(std::move(venue), std::move(options))) {}

Game::~Game() = default;

void Game::load(Venue venue, std::string_view mode) {
  parts_->director.load(std::move(venue), mode);
}

Reply Game::apply(const Command& command) {
  parts_->note(command);
  game::Director& director = parts_->director;
  try {
    if (const auto* join = std::get_if<command::Join>(&command)) return {{}, director.run(*join)};
    std::visit([&](const auto& content) { director.run(content); }, command);
    return {};
  } catch (const InputError& refusal) {
    if (parts_->find(sender(command))) game::tell(director.news(), sender(command), refusal.what());
    return {refusal.what()};
  }
}

void Game::set_input(PlayerId player, const Input& input) {
  game::Player* found = parts_->director.lobby().roster.find(player);
  const Input clean = game::sanitised(input);
  if (!found || found->input == clean) return;
  found->input = clean;
  parts_->note(game::InputChange{player, clean});
}

void Game::step() {
  if (parts_->director.round_due()) {
    parts_->director.end_round();
    parts_->begin_round();
  }
  parts_->step();
}

void Game::replay(std::string_view journal) {
  for (bool first = true; !journal.empty(); first = false) {
    game::JournalEntry entry = game::take_from_journal(journal);
    if (const auto* change = std::get_if<game::InputChange>(&entry)) {
      set_input(change->player, change->input);
    } else if (const auto* command = std::get_if<Command>(&entry)) {
      apply(*command);
    } else if (first) {
      parts_->director.adopt(std::get<game::Lobby>(std::move(entry)));
      parts_->begin_round();
    } else {
      throw InputError("the journal is damaged: a round begins in the middle of a tick");
    }
  }
  parts_->step();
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
  return hash;
}

const News& Game::news() const { return parts_->news; }
std::string_view Game::journal() const { return parts_->journal; }
std::uint64_t Game::tick() const { return parts_->director.lobby().tick; }
const Venue& Game::venue() const { return parts_->director.venue(); }
const World& Game::world() const { return parts_->session().world(); }
Workers& Game::workers() { return parts_->session().world().workers(); }
const Rules& Game::rules() const { return parts_->director.lobby().rules; }
std::vector<std::string> Game::mode_names() const { return parts_->director.mode_names(); }
const Round& Game::round() const { return parts_->session().round(); }
std::span<const Standing> Game::standings() const { return parts_->session().scoreboard().rows(); }
std::span<const PlayerId> Game::players() const { return parts_->session().players(); }
PlayerId Game::owner(CarId car) const { return parts_->session().owner(car); }
Selection Game::selection(CarId car) const { return parts_->session().shooting().selection(car); }
std::uint64_t Game::respawns() const { return parts_->director.respawns(); }
std::span<const AddedProp> Game::added_props() const { return parts_->session().extras().props(); }
std::span<const FieldChange> Game::fields() const { return parts_->session().extras().fields(); }
std::span<const ScreenText> Game::texts() const { return parts_->session().extras().texts(); }

const Standing* Game::standing(PlayerId id) const {
  const game::Player* found = parts_->find(id);
  return found && found->entry.ranked ? &found->entry.standing : nullptr;
}

const PlayerInfo* Game::player(PlayerId id) const {
  const game::Player* found = parts_->find(id);
  return found ? &found->info : nullptr;
}

CarId Game::car(PlayerId id) const {
  const game::Player* found = parts_->find(id);
  return found ? found->entry.car : CarId{};
}

bool Game::held(PlayerId id) const {
  const game::Player* found = parts_->find(id);
  return found && parts_->session().drivers().held(*found);
}

}  // namespace pileup
