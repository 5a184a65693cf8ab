#include "rotation.h"

#include <algorithm>

#include "pileup/base/log.h"
#include "pileup/base/text.h"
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
  const std::vector<std::string> modes = game_.mode_names();
  for (const RotationEntry& entry : entries) {
    if (!entry.level) throw InputError("rotation: an entry has no level");
    if (entry.mode.empty() || std::ranges::find(modes, entry.mode) != modes.end()) continue;
    throw InputError(fmt::format(R"(rotation: there is no mode "{}"; the nearest is "{}")",
                                 plain_text(entry.mode, kMaxLabelBytes),
                                 nearest_name(entry.mode, modes)));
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
