#include "rotation.h"

#include <algorithm>

#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::core {

namespace {

const RotationEntry* entry_named(const std::vector<RotationEntry>& entries, std::string_view name) {
  const auto found = std::ranges::find_if(entries, [&](const RotationEntry& entry) {
    return entry.level && entry.level->venue.level->name == name;
  });
  return found == entries.end() ? nullptr : &*found;
}

void check_event(const game::Game& game, const Event& event,
                 const std::vector<RotationEntry>& entries) {
  std::vector<std::string> levels;
  for (std::size_t number = 1; const EventRound& round : event.rounds) {
    if (!round.vote.empty()) levels = round.vote;
    if (!round.plan.level.empty()) levels = {round.plan.level};
    try {
      for (const std::string& level : levels) {
        const RotationEntry* entry = entry_named(entries, level);
        if (!entry) throw InputError(fmt::format("level: \"{}\" is not in the rotation", level));
        game.check_plan(entry->level->venue, round.plan);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("round {}: {}", number, error.what()));
    }
    ++number;
  }
}

}  // namespace

void Rotation::change(std::shared_ptr<const PreparedLevel> level, std::string_view mode,
                      const RoundPlan& plan) {
  if (!level) throw InputError("level: none was given");
  game_.load(level->venue, mode, plan);
  level_ = std::move(level);
  follow_rules_ = false;
  changed_ = true;
}

void Rotation::set(std::vector<RotationEntry> entries) {
  if (const auto& event = game_.options().event) check_event(game_, *event, entries);
  for (const RotationEntry& entry : entries) {
    if (!entry.level) throw InputError("rotation: an entry has no level");
    try {
      if (!entry.mode.empty()) game_.check_mode_name(entry.level->venue, entry.mode);
    } catch (const InputError& error) {
      throw InputError(fmt::format("rotation: {}", error.what()));
    }
  }
  entries_ = std::move(entries);
  current_ = 0;
}

void Rotation::follow(const RoundPlan& plan) {
  const RotationEntry* entry = plan.level.empty() ? nullptr : entry_named(entries_, plan.level);
  try {
    if (!entry && !plan.level.empty() && plan.level != game_.level().name)
      throw InputError(fmt::format("\"{}\" is not in the rotation", plan.level));
    const std::string& usual_mode = entry ? entry->mode : game_.round().mode;
    change(entry ? entry->level : level_, plan.mode.empty() ? usual_mode : plan.mode, plan);
    if (entry) current_ = static_cast<std::size_t>(entry - entries_.data());
  } catch (const InputError& error) {
    log::warn("skipped the planned round: {}", error.what());
  }
}

void Rotation::advance() {
  if (const auto& plan = game_.next_plan(); plan && !changed_) follow(*plan);
  if (changed_) return;
  const auto attempt = [&](const std::shared_ptr<const PreparedLevel>& level,
                           std::string_view mode) {
    try {
      change(level, mode);
    } catch (const InputError& error) {
      log::warn("skipped a round on {}: {}", level->venue.level->name, error.what());
    }
    return changed_;
  };
  for (std::size_t tried = 0; tried < entries_.size(); ++tried) {
    current_ = (current_ + 1) % entries_.size();
    if (attempt(entries_[current_].level, entries_[current_].mode)) return;
  }
  if (!follow_rules_ || !attempt(level_, {})) attempt(level_, game_.round().mode);
}

}  // namespace pileup::core
