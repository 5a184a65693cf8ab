// Checked fields that several messages share.
#pragma once

#include <algorithm>

#include "convert.h"
#include "pileup/physics/props.h"
#include "pileup/physics/world.h"
#include "pileup/wire/messages.h"
#include "session.pb.h"

namespace pileup::wire::messages {

using PbEvent = pb::ServerEvent;
using PbMessage = pb::ClientMessage;

/// Names a member of a `oneof`, so that each has its own overload of read().
template <int kNumber>
using OneofCase = std::integral_constant<int, kNumber>;

/// `bytes`, if they are few enough.
inline const std::string& blob(const std::string& bytes, std::size_t most, std::string_view what) {
  if (bytes.size() > most) convert::refuse(what, "is too long");
  return bytes;
}

template <class Value>
Value valid(Value value) {
  validate(value);
  return value;
}

inline LevelHash hash(const std::string& bytes) {
  LevelHash hash{};
  if (bytes.size() != hash.size()) convert::refuse("a level's hash", "has the wrong length");
  std::copy(bytes.begin(), bytes.end(), hash.begin());
  return hash;
}

/// Also refuses NaN.
template <class Number>
Number between(Number value, double least, double most, std::string_view what) {
  const auto real = static_cast<double>(value);
  if (!(real >= least && real <= most)) convert::refuse(what, "is out of range");
  return value;
}

template <class Number>
Number duration(Number value) {
  return between(value, 0, 1e9, "a time");
}

inline std::uint64_t tick_number(std::uint64_t tick) { return between(tick, 0, 0x1p52, "a tick"); }

inline PlayerId player_id(PlayerId id) { return between(id, 1, 0x1p32, "a player's id"); }

inline TeamId team_id(TeamId id) { return between(id, 0, kMaxTeams, "a team's id"); }

inline Role known_role(std::uint32_t role) {
  return role <= static_cast<std::uint32_t>(Role::kAdmin) ? static_cast<Role>(role) : Role::kPlayer;
}

inline BodyId get_body(const pb::Body& from) {
  if (from.generation() == 0) return {};
  between(from.index(), 0, (from.is_car() ? kMaxCars : kMaxProps) - 1.0, "a body's index");
  if (from.is_car()) return CarId{from.index(), from.generation()};
  return PropId{from.index(), from.generation()};
}

inline PropId get_prop_id(const pb::Body& from) {
  const PropId id = get_body(from).prop;
  if (!id) convert::refuse("a prop's id", "is missing");
  return id;
}

inline Pose get_unit_pose(const pb::Pose& from) {
  const Pose pose = convert::get(from);
  between(dot(pose.rotation, pose.rotation), 0.99, 1.01, "a rotation");
  return pose;
}

inline void put_body(BodyId body, pb::Body* to) {
  to->set_index(body.car ? body.car.index : body.prop.index);
  to->set_generation(body.car ? body.car.generation : body.prop.generation);
  to->set_is_car(static_cast<bool>(body.car));
}

inline void put_game_message(const GameMessage& message, pb::GameMessage* to) {
  to->set_name(message.name);
  to->set_data(message.data);
}

inline GameMessage get_game_message(const pb::GameMessage& from) {
  return {convert::text(from.name(), kMaxLabelBytes, "a game message's name"),
          blob(from.data(), kMaxGameMessageBytes, "a game message")};
}

}  // namespace pileup::wire::messages
