#include "rotation.h"

#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::core {

void Rotation::change(std::shared_ptr<const PreparedLevel> level, std::string_view mode) {
  if (!level) throw InputError("level: none was given");
  game_.load(level->venue, mode);
  level_ = std::move(level);
  follow_rules_ = false;
  changed_ = true;
}

void Rotation::set(std::vector<RotationEntry> entries) {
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

void Rotation::advance() {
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
