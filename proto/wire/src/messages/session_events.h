// The events that let a client in and give it the level.
#pragma once

#include "messages/fields.h"

namespace pileup::wire::messages {

inline void write(const Welcome& welcome, PbEvent& event) {
  pb::Welcome& to = *event.mutable_welcome();
  to.set_version(welcome.version);
  to.set_capabilities(welcome.capabilities);
  to.set_physics_version(welcome.physics_version);
  to.set_server_name(welcome.server_name);
  to.set_tick_rate(welcome.tick_rate);
  to.set_snapshot_rate(welcome.snapshot_rate);
  to.set_grace_s(welcome.grace_s);
}

inline Welcome read(OneofCase<PbEvent::kWelcome>, const PbEvent& event) {
  const auto& from = event.welcome();
  return {between(from.version(), kOldestProtocolVersion, kProtocolVersion, "the protocol version"),
          from.capabilities(),
          from.physics_version(),
          convert::text(from.server_name(), kMaxServerNameBytes, "the server's name"),
          between(from.tick_rate(), kMinTickRate, kMaxTickRate, "the tick rate"),
          between(from.snapshot_rate(), 1, kMaxTickRate, "the snapshot rate"),
          duration(from.grace_s())};
}

inline void write(const WorldStart& start, PbEvent& event) {
  pb::WorldStart& to = *event.mutable_world_start();
  to.set_world(start.world);
  to.set_tick(start.tick);
  to.set_level_name(start.level_name);
  to.mutable_level_hash()->assign(start.level_hash.begin(), start.level_hash.end());
  to.set_level_bytes(start.level_bytes);
}

inline WorldStart read(OneofCase<PbEvent::kWorldStart>, const PbEvent& event) {
  const auto& from = event.world_start();
  return {from.world(), tick_number(from.tick()),
          convert::text(from.level_name(), kMaxLevelNameBytes, "the level's name"),
          hash(from.level_hash()),
          between(from.level_bytes(), 1, kMaxPackedLevelBytes, "the level's size")};
}

inline void write(const LevelPiece& piece, PbEvent& event) {
  event.mutable_level_piece()->set_offset(piece.offset);
  event.mutable_level_piece()->set_data(piece.data);
}

inline LevelPiece read(OneofCase<PbEvent::kLevelPiece>, const PbEvent& event) {
  const auto& from = event.level_piece();
  return {between(from.offset(), 0, kMaxPackedLevelBytes, "a piece's offset"),
          blob(from.data(), kMaxLevelPieceBytes, "a piece of the level")};
}

inline void write(const Joined& joined, PbEvent& event) {
  pb::Joined& to = *event.mutable_joined();
  to.set_player(joined.player);
  to.set_role(static_cast<std::uint32_t>(joined.role));
  to.set_resumed(joined.resumed);
}

inline Joined read(OneofCase<PbEvent::kJoined>, const PbEvent& event) {
  const auto& from = event.joined();
  return {player_id(from.player()), known_role(from.role()), from.resumed()};
}

inline constexpr std::size_t kMaxTickTimes = 1024;
inline constexpr float kTickTimesPerOctave = 18;

inline void write(const ServerLoad& load, PbEvent& event) {
  pb::ServerLoad& to = *event.mutable_load();
  to.set_tick_p50_ms(load.tick_p50_ms);
  to.set_tick_p99_ms(load.tick_p99_ms);
  to.set_late_ticks(load.late_ticks);
  for (const float ms :
       std::span(load.tick_ms).last(std::min(load.tick_ms.size(), kMaxTickTimes))) {
    const long step = std::lround(std::log2(std::clamp(ms, 1e-3F, 1e3F)) * kTickTimesPerOctave);
    to.mutable_tick_times()->push_back(static_cast<char>(std::clamp(step + 128, 0L, 255L)));
  }
}

inline ServerLoad read(OneofCase<PbEvent::kLoad>, const PbEvent& event) {
  const auto& from = event.load();
  ServerLoad load{duration(from.tick_p50_ms()), duration(from.tick_p99_ms()), from.late_ticks()};
  for (const char byte : blob(from.tick_times(), kMaxTickTimes, "a list of tick times")) {
    const auto step = static_cast<float>(static_cast<unsigned char>(byte) - 128);
    load.tick_ms.push_back(std::exp2(step / kTickTimesPerOctave));
  }
  return load;
}

}  // namespace pileup::wire::messages
