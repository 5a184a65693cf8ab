#include "pileup/base/match.h"

#include <fmt/core.h>

#include "pileup/base/text.h"
#include "pileup/physics/cars.h"
#include "pileup/physics/error.h"

namespace pileup {
namespace {

void require_text(std::string_view key, std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes && is_plain_text(text)) return;
  throw InputError(fmt::format("{}: must be plain text of {} bytes at most", key, max_bytes));
}

void require_between(std::string_view key, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError(fmt::format("{}: {} is not between {} and {}", key, value, least, most));
}

void require_count(std::string_view key, std::size_t count, std::size_t most) {
  if (count > most) throw InputError(fmt::format("{}: there can be {} at most", key, most));
}

}  // namespace

void validate(const Team& team) {
  require_between("id", team.id, 1, kMaxTeams);
  require_text("name", team.name, kMaxLabelBytes);
}

void validate(const Marker& marker) {
  require_text("name", marker.name, kMaxLabelBytes);
  require_text("label", marker.label, kMaxCaptionBytes);
  require_between("radius", marker.radius, 0, kMaxZoneRadius);
  if (!in_world(marker.position)) throw InputError("position: it is outside the world");
}

void validate(const Choice& choice) {
  require_text("question", choice.question, kMaxChatBytes);
  require_count("options", choice.options.size(), kMaxChoiceOptions);
  for (const std::string& option : choice.options)
    require_text("options", option, kMaxCaptionBytes);
}

void validate(const ScoreTable& table) {
  require_text("name", table.name, kMaxLabelBytes);
  require_text("title", table.title, kMaxCaptionBytes);
  require_count("columns", table.columns.size(), kMaxTableColumns);
  for (const std::string& heading : table.columns)
    require_text("columns", heading, kMaxCaptionBytes);
  require_count("rows", table.rows.size(), kMaxTableRows);
  for (const std::vector<std::string>& row : table.rows) {
    if (row.size() > table.columns.size())
      throw InputError("rows: one has more cells than there are columns");
    for (const std::string& cell : row) require_text("rows", cell, kMaxCaptionBytes);
  }
  require_between("own_row", table.own_row, -1, static_cast<double>(table.rows.size()) - 1);
  require_between("seconds", table.seconds, 0, 1e9);
}

void validate(const CarEffects& effects) {
  require_between("throttle", effects.controls.throttle.value_or(0), -1, 1);
  require_between("steer", effects.controls.steer.value_or(0), -1, 1);
  require_between("brake", effects.controls.brake.value_or(0), 0, 1);
  require_count("boosts", effects.boosts.size(), kMaxBoostsPerCar);
  for (const Boost& boost : effects.boosts) {
    require_text("name", boost.name, kMaxLabelBytes);
    require_between("acceleration", length(boost.acceleration), 0, kMaxBoostAcceleration);
  }
  require_count("cargo", effects.cargo.size(), kMaxCargoPerCar);
  for (const Cargo& cargo : effects.cargo) {
    require_text("name", cargo.name, kMaxLabelBytes);
    require_between("offset", length(cargo.offset), 0, kMaxCargoSize);
    for (const float side : {cargo.size.x, cargo.size.y, cargo.size.z})
      require_between("size", side, kMinShapeSize, kMaxCargoSize);
  }
}

void apply_effects(const CarEffects& effects, std::uint64_t tick, std::uint32_t buttons,
                   int tick_rate, Cars& cars, CarId car) {
  if (const ControlOverride& forced = effects.controls; forced != ControlOverride{}) {
    const Controls own = cars.controls(car);
    cars.set_controls(car,
                      {forced.throttle.value_or(own.throttle), forced.steer.value_or(own.steer),
                       forced.brake.value_or(own.brake), forced.handbrake.value_or(own.handbrake)});
  }
  for (const Boost& boost : effects.boosts) {
    if (tick < boost.from_tick || (boost.end_tick != 0 && tick >= boost.end_tick)) continue;
    if (boost.buttons != 0 && (boost.buttons & buttons) == 0) continue;
    Vec3 push = boost.acceleration;
    if (!boost.world_axes) {
      const CarMotion motion = cars.motion(car);
      push =
          cross(motion.up, motion.forward) * push.x + motion.up * push.y + motion.forward * push.z;
    }
    const float mass = cars.specs()[cars.spec_index(car)].mass;
    cars.apply_impulse(car, push * (mass / static_cast<float>(tick_rate)));
  }
}

}  // namespace pileup
