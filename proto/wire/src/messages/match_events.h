// The events of the match and its players.
#pragma once

#include "messages/fields.h"

namespace pileup::wire::messages {

inline void write(const Round& round, PbEvent& event) {
  pb::Round& to = *event.mutable_round();
  to.set_mode(round.mode);
  to.set_number(round.number);
  to.set_phase(static_cast<std::uint32_t>(round.phase));
  to.set_phase_start_tick(round.phase_start_tick);
  to.set_phase_end_tick(round.phase_end_tick);
  to.set_laps(round.laps);
  to.set_title(round.title);
}

inline Round read(OneofCase<PbEvent::kRound>, const PbEvent& event) {
  const auto& from = event.round();
  const bool known = from.phase() <= static_cast<std::uint32_t>(Phase::kResults);
  return {convert::text(from.mode(), kMaxLevelNameBytes, "the mode"),
          from.number(),
          known ? static_cast<Phase>(from.phase()) : Phase::kRunning,
          tick_number(from.phase_start_tick()),
          tick_number(from.phase_end_tick()),
          from.laps(),
          convert::text(from.title(), kMaxCaptionBytes, "a round's title")};
}

inline void write(const PlayerInfo& player, PbEvent& event) {
  pb::Player& to = *event.mutable_player();
  to.set_id(player.id);
  to.set_name(player.name);
  to.set_colour(convert::colour_code(player.colour));
  to.set_car(player.car);
  to.set_role(static_cast<std::uint32_t>(player.role));
  to.set_autopilot(player.autopilot);
  to.set_watching(player.watching);
  to.set_team(player.team);
}

inline PlayerInfo read(OneofCase<PbEvent::kPlayer>, const PbEvent& event) {
  const auto& from = event.player();
  return {player_id(from.id()),
          convert::text(from.name(), kMaxNameBytes, "a player's name"),
          convert::colour(from.colour()),
          convert::text(from.car(), kMaxLevelNameBytes, "a spec"),
          known_role(from.role()),
          from.autopilot(),
          from.watching(),
          team_id(from.team())};
}

inline void write(const PlayerLeft& left, PbEvent& event) { event.set_player_left(left.player); }

inline PlayerLeft read(OneofCase<PbEvent::kPlayerLeft>, const PbEvent& event) {
  return {event.player_left()};
}

inline void write(const Standing& standing, PbEvent& event) {
  pb::Standing& to = *event.mutable_standing();
  to.set_player(standing.player);
  to.set_place(standing.place);
  to.set_laps(standing.laps);
  to.set_score(standing.score);
  to.set_last_lap_s(standing.last_lap_s);
  to.set_best_lap_s(standing.best_lap_s);
  to.set_finish_s(standing.finish_s);
  to.set_finished(standing.finished);
  to.set_out(standing.out);
  to.set_lap_start_tick(standing.lap_start_tick);
  to.set_next_checkpoint(static_cast<std::uint32_t>(standing.next_checkpoint + 1));
  to.set_gap_s(standing.gap_s);
  to.set_dnf(standing.dnf);
  to.set_name(standing.name);
}

inline Standing read(OneofCase<PbEvent::kStanding>, const PbEvent& event) {
  const auto& from = event.standing();
  return {
      player_id(from.player()),
      from.place(),
      from.laps(),
      from.score(),
      duration(from.last_lap_s()),
      duration(from.best_lap_s()),
      duration(from.finish_s()),
      from.finished(),
      from.out(),
      between(from.lap_start_tick(), -0x1p52, 0x1p52, "a lap's start"),
      static_cast<std::int32_t>(between(from.next_checkpoint(), 0, 1 << 30, "a checkpoint")) - 1,
      duration(from.gap_s()),
      from.dnf(),
      convert::text(from.name(), kMaxNameBytes, "a player's name")};
}

inline void write(const Pings& pings, PbEvent& event) {
  pb::Pings& to = *event.mutable_pings();
  for (const Ping& ping : pings.rows) {
    to.add_players(ping.player);
    to.add_ms(ping.ms);
  }
}

inline Pings read(OneofCase<PbEvent::kPings>, const PbEvent& event) {
  const auto& from = event.pings();
  if (from.ms_size() != from.players_size()) convert::refuse("a ping", "has no player");
  Pings pings;
  for (int i = 0; i < between(from.ms_size(), 0, kMaxPings, "the count of pings"); ++i)
    pings.rows.push_back({player_id(from.players(i)), from.ms(i)});
  return pings;
}

inline void write(const ResultsComplete& results, PbEvent& event) {
  event.set_results_complete(results.round);
}

inline ResultsComplete read(OneofCase<PbEvent::kResultsComplete>, const PbEvent& event) {
  return {event.results_complete()};
}

inline void write(const ChatLine& line, PbEvent& event) {
  pb::ChatLine& to = *event.mutable_chat();
  to.set_from(line.from);
  to.set_name(line.name);
  to.set_text(line.text);
  to.set_team(line.team);
}

inline ChatLine read(OneofCase<PbEvent::kChat>, const PbEvent& event) {
  const auto& from = event.chat();
  return {from.from(), convert::text(from.name(), kMaxNameBytes, "a speaker's name"),
          convert::text(from.text(), kMaxChatBytes, "a line of chat"), team_id(from.team())};
}

inline void write(const ScreenText& text, PbEvent& event) {
  pb::ScreenText& to = *event.mutable_text();
  to.set_slot(text.slot);
  to.set_text(text.text);
  to.set_seconds(text.seconds);
}

inline ScreenText read(OneofCase<PbEvent::kText>, const PbEvent& event) {
  const auto& from = event.text();
  return {convert::text(from.slot(), kMaxLabelBytes, "a text's slot"),
          convert::text(from.text(), kMaxChatBytes, "a screen text"), duration(from.seconds())};
}

inline void write(const GameMessage& game, PbEvent& event) {
  put_game_message(game, event.mutable_game());
}

inline GameMessage read(OneofCase<PbEvent::kGame>, const PbEvent& event) {
  return get_game_message(event.game());
}

inline void write(const FieldUpdate& update, PbEvent& event) {
  pb::Field& to = *event.mutable_field();
  put_body(update.body, to.mutable_body());
  to.set_name(update.field.name);
  to.set_value(update.field.value);
}

inline FieldUpdate read(OneofCase<PbEvent::kField>, const PbEvent& event) {
  const auto& from = event.field();
  return {get_body(from.body()),
          {convert::text(from.name(), kMaxLabelBytes, "a field's name"),
           blob(from.value(), kMaxFieldBytes, "a field")}};
}

}  // namespace pileup::wire::messages
