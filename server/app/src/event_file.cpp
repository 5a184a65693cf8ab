#include "event_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "pileup/base/text.h"
#include "pileup/game/game.h"
#include "pileup/physics/error.h"
#include "toml_file.h"

namespace pileup::app {
namespace {

const std::vector<std::uint32_t> kUsualPoints{25, 18, 15, 12, 10, 8, 6, 4, 2, 1};
constexpr float kUsualReadyS = 60, kUsualIdleS = 120;

void read_value(const toml::node& node, bool& value) {
  if (!node.is_boolean()) throw InputError("expected true or false, with no quotes");
  value = node.value_or(false);
}

void read_value(const toml::node& node, std::string& value) {
  if (!node.is_string()) throw InputError("expected text in quotes");
  value = node.as_string()->get();
}

void read_value(const toml::node& node, float& value) {
  if (!node.is_number()) throw InputError("expected a number, with no quotes");
  value = static_cast<float>(std::clamp(node.value_or<double>(NAN), -1e30, 1e30));
}

void read_value(const toml::node& node, std::uint32_t& value) {
  const auto whole = node.is_number() ? node.value<std::uint32_t>() : std::nullopt;
  if (!whole) throw InputError("expected a whole number, with no sign or quotes");
  value = *whole;
}

template <class T>
void read_value(const toml::node& node, std::optional<T>& value) {
  read_value(node, value.emplace());
}

template <class T>
void read_value(const toml::node& node, std::vector<T>& values) {
  values.clear();
  if (!node.is_array()) return read_value(node, values.emplace_back());
  for (const toml::node& item : *node.as_array()) read_value(item, values.emplace_back());
}

/// Reads the keys that it is asked for, from a table or else from the one that holds its defaults.
class EventTable {
 public:
  EventTable(const std::filesystem::path& file, const toml::table& table,
             EventTable* defaults = nullptr)
      : file_(file), table_(table), defaults_(defaults) {}

  /// False if it is not given.
  bool own(const std::string& key, auto& value) {
    known_.push_back(key);
    const toml::node* node = table_.get(key);
    try {
      if (node) read_value(*node, value);
    } catch (const InputError& error) {
      throw located(key + ": " + error.what());
    }
    return node != nullptr;
  }
  bool shared(const std::string& key, auto& value) {
    const bool inherited = defaults_->own(key, value);
    return own(key, value) || inherited;
  }

  void refuse_other_keys(std::vector<std::string> also = {}) const {
    also.insert(also.end(), known_.begin(), known_.end());
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(also, key.str()) == 0)
        throw InputError(place_of(file_, node) + ": " + unknown_key_text(key.str(), also));
    }
  }

  /// `message` starts with a key and a colon.
  InputError located(const std::string& message) const {
    const std::string key = message.substr(0, message.find(':'));
    if (!table_.contains(key) && defaults_ && defaults_->table_.contains(key))
      return defaults_->located(message);
    const toml::node* node = table_.get(key);
    return InputError(place_of(file_, node ? *node : table_) + ": " + message);
  }

  void check(const auto& value) const {
    try {
      validate(value);
    } catch (const InputError& error) {
      throw located(error.what());
    }
  }

 private:
  const std::filesystem::path& file_;
  const toml::table& table_;
  EventTable* defaults_;
  std::vector<std::string> known_;
};

bool is_timed(std::string_view mode) { return mode == "practice" || mode == "qualifying"; }

EventRound read_round(EventTable table, const Event& so_far, const std::filesystem::path& folder) {
  EventRound round{.plan = {.mode = "race", .idle_s = kUsualIdleS}};
  RoundPlan& plan = round.plan;
  table.own("title", plan.title);
  table.own("mode", plan.mode);
  if (std::ranges::count(game::built_in_mode_names(), lower_case(plan.mode)) != 0)
    plan.mode = lower_case(plan.mode);
  table.own("level", plan.level);
  table.own("vote", round.vote);
  // What suits a race is not handed down to a practice or a qualifying.
  const bool timed = is_timed(plan.mode);
  if (!timed) round.points = kUsualPoints;
  timed ? table.own("points", round.points) : table.shared("points", round.points);
  timed ? table.own("laps", plan.laps) : table.shared("laps", plan.laps);
  round.ready_s = plan.mode == "practice" ? 0 : kUsualReadyS;
  plan.mode == "practice" ? table.own("ready_s", round.ready_s)
                          : table.shared("ready_s", round.ready_s);
  table.own("round_s", plan.round_s);
  const bool after_timed = !so_far.rounds.empty() && is_timed(so_far.rounds.back().plan.mode);
  if (after_timed) plan.grid = "best-lap";
  after_timed ? table.own("grid", plan.grid) : table.shared("grid", plan.grid);
  table.shared("contact", plan.contact);
  table.shared("damage", plan.damage);
  table.shared("cars", plan.cars);
  table.shared("seats", plan.seats);
  table.shared("idle_s", plan.idle_s);
  table.refuse_other_keys();
  if (!plan.round_s) plan.round_s = 0;
  if (plan.grid) plan.grid = lower_case(*plan.grid);

  if (plan.mode.ends_with(".lua")) plan.mode = folder / plan.mode;
  const auto anchor = [&](std::string& level) {
    if (std::filesystem::path(level).has_extension()) level = folder / level;
  };
  anchor(plan.level);
  std::ranges::for_each(round.vote, anchor);
  table.check(round);
  if (plan.mode == "sandbox" && plan.round_s == 0.0F)
    throw table.located("mode: a sandbox needs round_s, or it would never end");
  if (so_far.rounds.empty() && plan.level.empty() && round.vote.empty())
    throw table.located("level: the first round needs a level or a vote");
  return round;
}

/// "Qualifying", "Race 1", "Race 2".
void give_titles(std::vector<EventRound>& rounds) {
  const auto mode_of = [](const EventRound& round) { return round.plan.mode; };
  for (auto round = rounds.begin(); round != rounds.end(); ++round) {
    std::string& title = round->plan.title;
    if (!title.empty()) continue;
    title = plain_text(game::mode_name_of(round->plan.mode), kMaxLabelBytes);
    if (!title.empty() && title[0] >= 'a' && title[0] <= 'z') title[0] += 'A' - 'a';
    if (std::ranges::count(rounds, round->plan.mode, mode_of) > 1)
      title += fmt::format(
          " {}", std::ranges::count(rounds.begin(), round + 1, round->plan.mode, mode_of));
  }
}

}  // namespace

Event read_event_file(const std::filesystem::path& file) {
  const toml::table root = read_toml_file(file);
  EventTable top(file, root);
  Event event{.name = file.stem()};
  std::string welcome;
  top.own("name", event.name);
  top.own("welcome", welcome);
  top.own("vote_s", event.vote_s);
  top.refuse_other_keys({"round", "points", "laps", "ready_s", "grid", "contact", "damage", "cars",
                         "seats", "idle_s"});
  std::istringstream lines(welcome);
  for (std::string line; std::getline(lines, line);) {
    if (!trimmed(line).empty()) event.welcome.emplace_back(trimmed(line));
  }
  const toml::array* rounds = root["round"].as_array();
  if (rounds && rounds->is_array_of_tables() && rounds->size() <= kMaxEventRounds) {
    for (const toml::node& table : *rounds)
      event.rounds.push_back(
          read_round({file, *table.as_table(), &top}, event, file.parent_path()));
  }
  give_titles(event.rounds);
  top.check(event);
  return event;
}

void take_levels_from(const Event& event, DaemonSettings& settings) {
  if (!settings.level.empty() || !settings.rotation.empty() || settings.is_set("mode"))
    settings.warnings.emplace_back(
        "the event chooses the levels and modes; level, rotation and mode are not used");
  settings.server.rules.mode.clear();
  settings.rotation.clear();
  std::vector<std::string> levels;
  for (const EventRound& round : event.rounds) {
    if (!round.vote.empty()) levels = round.vote;
    if (!round.plan.level.empty()) levels = {round.plan.level};
    if (settings.rotation.empty()) settings.level = levels.front();
    for (const std::string& level : levels)
      settings.rotation.push_back(level + ":" + round.plan.mode);
  }
}

Event with_level_titles(Event event, const std::vector<LevelSource>& playlist) {
  const auto retitle = [&](std::string& level) {
    if (level.empty()) return;
    const LevelSource& source = *std::ranges::find(playlist, level, &LevelSource::name);
    const LevelSource& first = *std::ranges::find(playlist, source.title, &LevelSource::title);
    if (first.name != level) {
      throw InputError(fmt::format("{} and {} are both called \"{}\"; give one another name",
                                   first.name, level, source.title));
    }
    level = source.title;
  };
  for (EventRound& round : event.rounds) {
    retitle(round.plan.level);
    std::ranges::for_each(round.vote, retitle);
  }
  return event;
}

}  // namespace pileup::app
