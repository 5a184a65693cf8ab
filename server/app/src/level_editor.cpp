#include "level_editor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "pileup/physics/world.h"

namespace pileup::app {
namespace {

constexpr float kEditAhead = 7, kRemoveWithin = 10;  // Metres.
constexpr std::size_t kMostUndone = 50, kMaxSavedNameBytes = 40;

float route_width(const std::string& text) {
  int width = text.empty() ? 8 : 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, width).ptr != end || width < 3 || width > 60)
    throw InputError("Say it as /edit route [WIDTH], with a whole number of metres from 3 to 60.");
  return static_cast<float>(width);
}

/// The level's prop that is now nearest to a place, and how far it is.
std::pair<std::optional<PropDef>, double> nearest_prop(const Server& server, Position place) {
  std::pair<std::optional<PropDef>, double> found{std::nullopt, kRemoveWithin};
  const Props& props = server.world().props();
  const std::vector<LevelProp>& own = server.level().props;
  for (const PropId id : props.all()) {
    const double away = distance(props.pose(id).position, place);
    if (away < found.second && id.index < own.size() &&
        props.def(id).pose.position == own[id.index].def.pose.position)
      found = {own[id.index].def, away};
  }
  return found;
}

}  // namespace

void LevelEditor::run(PlayerId player, const std::string& words) {
  const std::lock_guard lock(mutex_);
  const std::string verb = words.substr(0, words.find(' '));
  try {
    tell(player, obey(player, lower_case(verb), std::string(trimmed(words.substr(verb.size())))));
  } catch (const std::runtime_error& error) {
    tell(player, error.what());
  }
}

std::string LevelEditor::obey(PlayerId player, std::string_view verb, const std::string& rest) {
  if (verb == "place" && rest.empty())
    return fmt::format("You can place: {}", fmt::join(import::LevelEdits::placeable(), ", "));
  if (verb != "place" && verb != "remove" && verb != "undo" && verb != "route" && verb != "save")
    return "Say /edit and then place THING, remove, undo, route [WIDTH] or save NAME.";
  if (drive_ && verb != "route") return "A route is being driven. /edit route ends it.";
  if (drive_) return finish_route();
  open();
  if (verb == "save") return save(rest);

  const AdminCar car = car_of(player);
  if (verb == "remove") return remove(car);
  if (verb == "route") {
    const auto round = handle_.call([](Server& server) { return server.round().number; });
    drive_ = RouteDrive{player, import::RouteRecorder(route_width(rest)), car.resets, round};
    return "Drive one lap, in the middle of the road. For a stage, say /edit route at its end.";
  }
  if (verb == "undo") {
    if (history_.size() < 2) return "There is nothing to undo.";
    play(history_[history_.size() - 2], car.spot);
    history_.erase(history_.end() - 2, history_.end());
    return "Undone.";
  }
  import::LevelEdits edits = history_.back();
  edits.place(lower_case(rest), car.ahead);
  play(std::move(edits), car.spot);
  return fmt::format("Placed: {}.", lower_case(rest));
}

void LevelEditor::open() {
  const std::string title = handle_.call([](Server& server) { return server.level().name; });
  if (!history_.empty() && title == draft_title_) return;
  const LevelSource source = levels_.source_titled(title);
  history_ = {import::LevelEdits(source.name, source.options)};
  groups_ = source.groups;
  draft_title_ = plain_text(title, kMaxLevelNameBytes - 10) + " (draft)";
}

LevelEditor::AdminCar LevelEditor::car_of(PlayerId player) {
  return handle_.call([&](Server& server) {
    const std::vector<PlayerStatus> people = server.players();
    const auto found =
        std::ranges::find(people, player, [](const PlayerStatus& p) { return p.who.player; });
    if (found == people.end() || !found->car) throw InputError("You need a car for that.");
    const World& world = server.world();
    const CarMotion motion = world.cars().motion(found->car);
    const float heading = heading_of(motion.forward);
    const auto under = world.ground().cast_ray(motion.position, {0, -1, 0}, 3);
    const Position spot = under ? under->position : motion.position;
    const Position ahead = spot + heading_direction(heading) * kEditAhead;
    const auto there = world.ground().cast_ray(ahead + Vec3{0, 3, 0}, {0, -1, 0}, 9);
    return AdminCar{{spot, heading},
                    {there ? there->position : ahead, heading},
                    world.cars().resets(found->car),
                    under.has_value()};
  });
}

void LevelEditor::play(import::LevelEdits edits, std::optional<Spawn> resume) {
  const std::filesystem::path file = folder_ / "draft.toml";
  write_file(file, edits.file_text(draft_title_));
  LoadedLevel loaded;
  try {
    loaded = load_level(file.string(), edits.options());
  } catch (const InputError&) {
    write_file(file, history_.back().file_text(draft_title_));
    throw;
  }
  if (resume) {
    std::vector<Spawn>& spawns = loaded.level.spawns;
    spawns.insert(spawns.begin(), *resume);
    spawns.resize(std::min(spawns.size(), kMaxSpawns));
  }
  const auto prepared = prepare_level(std::move(loaded.level), std::move(loaded.ground));
  handle_.call([&](Server& server) { server.change_level(prepared, "sandbox"); });
  groups_ = std::move(loaded.report.groups);
  if (history_.size() > kMostUndone) history_.erase(history_.begin());
  history_.push_back(std::move(edits));
}

std::string LevelEditor::remove(const AdminCar& car) {
  auto [prop, nearest] =
      handle_.call([&](Server& server) { return nearest_prop(server, car.ahead.position); });
  const PlacedGroup* group = nullptr;
  for (const PlacedGroup& placed : groups_) {
    if (prop && prop->name.starts_with(placed.name + '.')) group = &placed;
  }
  for (const PlacedGroup& placed : groups_) {
    const double away = distance(placed.position, car.ahead.position);
    if (away < nearest) nearest = away, group = &placed;
  }
  if (!prop && !group) return "There is no prop or group just ahead of your car.";
  const std::string name = group ? group->name : prop->name.empty() ? "a prop" : prop->name;
  import::LevelEdits edits = history_.back();
  group ? edits.remove(*group) : edits.remove(*prop);
  play(std::move(edits), car.spot);
  return fmt::format("Removed: {}.", name);
}

void LevelEditor::record() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !drive_) return;
  const PlayerId player = drive_->player;
  try {
    if (handle_.call([](Server& server) { return server.round().number; }) != drive_->round)
      throw InputError("A new round began.");
    const AdminCar car = car_of(player);
    if (!car.on_ground) return;
    drive_->recorder.add(car.spot.position,
                         std::exchange(drive_->resets, car.resets) != car.resets);
    if (drive_->recorder.has_lapped()) tell(player, finish_route());
  } catch (const std::runtime_error& error) {
    drive_.reset();
    tell(player, fmt::format("{} The route was dropped.", error.what()));
  }
}

std::string LevelEditor::finish_route() {
  const Route route = std::exchange(drive_, std::nullopt)->recorder.route();
  import::LevelEdits edits = history_.back();
  edits.set_route(route);
  play(std::move(edits), std::nullopt);
  return fmt::format("That {} is now the route. /mode race tries it, and /edit save NAME keeps it.",
                     route.closed ? "lap" : "stage");
}

std::string LevelEditor::save(const std::string& name) {
  const auto is_safe = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
  };
  if (name.empty() || name.size() > kMaxSavedNameBytes ||
      !std::ranges::all_of(lower_case(name), is_safe))
    throw InputError(fmt::format(
        "Say it as /edit save NAME, with up to {} letters, digits, - and _.", kMaxSavedNameBytes));
  const std::filesystem::path file = folder_ / (name + ".toml");
  if (lower_case(name) == "draft" || std::filesystem::exists(file))
    throw InputError(fmt::format("The name {} is taken; choose another.", name));
  write_file(file, history_.back().file_text(name));
  log::info("saved the level {}", file.string());
  levels_.play_unlisted({.name = file.string(), .options = history_.back().options()});
  history_.clear();
  return fmt::format("Saved as levels/{}.toml in the server's data folder.", name);
}

void LevelEditor::tell(PlayerId player, const std::string& text) {
  handle_.call([&](Server& server) { server.tell(player, text); });
}

}  // namespace pileup::app
