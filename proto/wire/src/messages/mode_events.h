// The events of what a mode shows: teams, markers, what it puts on cars, choices and tables.
#pragma once

#include "messages/fields.h"

namespace pileup::wire::messages {

inline void write(const Team& team, PbEvent& event) {
  pb::Team& to = *event.mutable_team();
  to.set_id(team.id);
  to.set_name(team.name);
  to.set_colour(convert::colour_code(team.colour));
  to.set_score(team.score);
  to.set_place(team.place);
}

inline Team read(OneofCase<PbEvent::kTeam>, const PbEvent& event) {
  const auto& from = event.team();
  return valid(
      Team{from.id(), from.name(), convert::colour(from.colour()), from.score(), from.place()});
}

inline void write(const Marker& marker, PbEvent& event) {
  pb::Marker& to = *event.mutable_marker();
  to.set_name(marker.name);
  convert::put(marker.position, to.mutable_position());
  if (marker.body) put_body(marker.body, to.mutable_body());
  to.set_radius(marker.radius);
  to.set_colour(convert::colour_code(marker.colour));
  to.set_label(marker.label);
}

inline Marker read(OneofCase<PbEvent::kMarker>, const PbEvent& event) {
  const auto& from = event.marker();
  return valid(Marker{from.name(), convert::position(from.position()), get_body(from.body()),
                      from.radius(), convert::colour(from.colour()), from.label()});
}

inline void write(const MarkerRemoved& removed, PbEvent& event) {
  event.set_marker_removed(removed.name);
}

inline MarkerRemoved read(OneofCase<PbEvent::kMarkerRemoved>, const PbEvent& event) {
  return {convert::text(event.marker_removed(), kMaxLabelBytes, "a marker's name")};
}

inline void write(const CarEffects& effects, PbEvent& event) {
  pb::CarEffects& to = *event.mutable_effects();
  put_body(effects.car, to.mutable_car());
  const ControlOverride& controls = effects.controls;
  if (controls.throttle) to.set_throttle(*controls.throttle);
  if (controls.steer) to.set_steer(*controls.steer);
  if (controls.brake) to.set_brake(*controls.brake);
  if (controls.handbrake) to.set_handbrake(*controls.handbrake);
  for (const Boost& boost : effects.boosts) {
    pb::CarEffects::Boost& into = *to.add_boosts();
    into.set_name(boost.name);
    convert::put(boost.acceleration, into.mutable_acceleration());
    into.set_world_axes(boost.world_axes);
    into.set_buttons(boost.buttons);
    into.set_from_tick(boost.from_tick);
    into.set_end_tick(boost.end_tick);
  }
  for (const Cargo& cargo : effects.cargo) {
    pb::CarEffects::Cargo& into = *to.add_cargo();
    into.set_name(cargo.name);
    convert::put(cargo.size, into.mutable_size());
    convert::put(cargo.offset, into.mutable_offset());
    into.set_round(cargo.round);
    into.set_colour(convert::colour_code(cargo.colour));
  }
}

inline CarEffects read(OneofCase<PbEvent::kEffects>, const PbEvent& event) {
  const auto& from = event.effects();
  CarEffects effects{get_body(from.car()).car};
  if (!effects.car) convert::refuse("a car's id", "is missing");
  if (from.has_throttle()) effects.controls.throttle = from.throttle();
  if (from.has_steer()) effects.controls.steer = from.steer();
  if (from.has_brake()) effects.controls.brake = from.brake();
  if (from.has_handbrake()) effects.controls.handbrake = from.handbrake();
  for (const pb::CarEffects::Boost& boost : from.boosts()) {
    effects.boosts.push_back({boost.name(), convert::vector(boost.acceleration()),
                              boost.world_axes(), boost.buttons(), boost.from_tick(),
                              boost.end_tick()});
  }
  for (const pb::CarEffects::Cargo& cargo : from.cargo()) {
    effects.cargo.push_back({cargo.name(), convert::vector(cargo.size()),
                             convert::vector(cargo.offset()), cargo.round(),
                             convert::colour(cargo.colour())});
  }
  return valid(std::move(effects));
}

inline void write(const Choice& choice, PbEvent& event) {
  pb::Choice& to = *event.mutable_choice();
  to.set_id(choice.id);
  to.set_question(choice.question);
  for (const std::string& option : choice.options) to.add_options(option);
}

inline Choice read(OneofCase<PbEvent::kChoice>, const PbEvent& event) {
  const auto& from = event.choice();
  return valid(Choice{from.id(), from.question(), {from.options().begin(), from.options().end()}});
}

inline void write(const ScoreTable& table, PbEvent& event) {
  pb::ScoreTable& to = *event.mutable_table();
  to.set_name(table.name);
  to.set_title(table.title);
  to.mutable_columns()->Add(table.columns.begin(), table.columns.end());
  for (const std::vector<std::string>& row : table.rows)
    to.add_rows()->mutable_cells()->Add(row.begin(), row.end());
  to.set_own_row(static_cast<std::uint32_t>(table.own_row + 1));
  to.set_seconds(table.seconds);
}

inline ScoreTable read(OneofCase<PbEvent::kTable>, const PbEvent& event) {
  const auto& from = event.table();
  ScoreTable table{from.name(), from.title(), {from.columns().begin(), from.columns().end()}};
  for (const pb::ScoreTable::Row& row : from.rows())
    table.rows.emplace_back(row.cells().begin(), row.cells().end());
  table.own_row =
      static_cast<std::int32_t>(between(from.own_row(), 0, kMaxTableRows, "a table's own row")) - 1;
  table.seconds = from.seconds();
  return valid(std::move(table));
}

}  // namespace pileup::wire::messages
