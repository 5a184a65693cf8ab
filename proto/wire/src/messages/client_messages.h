// The client's reliable messages.
#pragma once

#include "messages/fields.h"

namespace pileup::wire::messages {

inline void write(std::monostate /*nothing*/, PbMessage& /*message*/) {}

/// Inputs are unreliable, and have decode_inputs().
inline std::monostate read(OneofCase<PbMessage::kInputs>, const PbMessage& /*message*/) {
  return {};
}

inline void write(const Hello& hello, PbMessage& message) {
  pb::Hello& to = *message.mutable_hello();
  to.set_version(hello.version);
  to.set_oldest_version(hello.oldest_version);
  to.set_capabilities(hello.capabilities);
  to.set_physics_version(hello.physics_version);
  to.set_name(hello.name);
  if (hello.colour) to.set_colour(convert::colour_code(*hello.colour));
  to.set_car(hello.car);
  to.set_spectator(hello.spectator);
  to.set_password(hello.password);
  to.set_ticket(hello.ticket);
  to.set_snapshot_rate(hello.snapshot_rate);
}

inline Hello read(OneofCase<PbMessage::kHello>, const PbMessage& message) {
  const auto& from = message.hello();
  Hello hello{from.version(), from.oldest_version(), from.capabilities(), from.physics_version()};
  // A later version's limits may differ, and its client deserves to hear why it is refused.
  if (hello.oldest_version > kProtocolVersion) return hello;
  hello.name = convert::text(from.name(), kMaxNameBytes, "the name");
  if (from.has_colour()) hello.colour = convert::colour(from.colour());
  hello.car = convert::text(from.car(), kMaxLevelNameBytes, "the spec");
  hello.spectator = from.spectator();
  hello.password = blob(from.password(), kMaxPasswordBytes, "the password");
  hello.ticket = blob(from.ticket(), kMaxTicketBytes, "the ticket");
  hello.snapshot_rate = from.snapshot_rate();
  return hello;
}

inline void write(const LevelRequest& request, PbMessage& message) {
  pb::LevelRequest& to = *message.mutable_level_request();
  to.mutable_hash()->assign(request.hash.begin(), request.hash.end());
  to.set_offset(request.offset);
}

inline LevelRequest read(OneofCase<PbMessage::kLevelRequest>, const PbMessage& message) {
  const auto& from = message.level_request();
  return {hash(from.hash()), from.offset()};
}

inline void write(const Ready& ready, PbMessage& message) { message.set_ready(ready.world); }

inline Ready read(OneofCase<PbMessage::kReady>, const PbMessage& message) {
  return {message.ready()};
}

inline void write(const Say& say, PbMessage& message) { message.set_say(say.text); }

inline Say read(OneofCase<PbMessage::kSay>, const PbMessage& message) {
  return {convert::text(message.say(), kMaxChatBytes, "a line of chat")};
}

inline void write(const Choose& choice, PbMessage& message) {
  pb::Choose& to = *message.mutable_choose();
  if (choice.name) to.set_name(*choice.name);
  if (choice.colour) to.set_colour(convert::colour_code(*choice.colour));
  if (choice.car) to.set_car(*choice.car);
  if (choice.spectator) to.set_spectator(*choice.spectator);
}

inline Choose read(OneofCase<PbMessage::kChoose>, const PbMessage& message) {
  const auto& from = message.choose();
  Choose choice;
  if (from.has_name()) choice.name = convert::text(from.name(), kMaxNameBytes, "the name");
  if (from.has_colour()) choice.colour = convert::colour(from.colour());
  if (from.has_car()) choice.car = convert::text(from.car(), kMaxLevelNameBytes, "the spec");
  if (from.has_spectator()) choice.spectator = from.spectator();
  return choice;
}

inline void write(const Focus& focus, PbMessage& message) {
  pb::Focus& to = *message.mutable_focus();
  to.set_player(focus.player);
  if (focus.place) convert::put(*focus.place, to.mutable_place());
}

inline Focus read(OneofCase<PbMessage::kFocus>, const PbMessage& message) {
  const auto& from = message.focus();
  Focus focus{from.player()};
  if (from.place_size() != 0) focus.place = convert::position(from.place());
  return focus;
}

inline void write(const Tune& tune, PbMessage& message) {
  convert::put(tune.spec, message.mutable_tune());
}

inline Tune read(OneofCase<PbMessage::kTune>, const PbMessage& message) {
  return {valid(convert::get(message.tune()))};
}

inline void write(const GameMessage& game, PbMessage& message) {
  put_game_message(game, message.mutable_game());
}

inline GameMessage read(OneofCase<PbMessage::kGame>, const PbMessage& message) {
  return get_game_message(message.game());
}

inline void write(const Answer& answer, PbMessage& message) {
  message.mutable_answer()->set_choice(answer.choice);
  message.mutable_answer()->set_option(answer.option);
}

inline Answer read(OneofCase<PbMessage::kAnswer>, const PbMessage& message) {
  const auto& from = message.answer();
  return {from.choice(), between(from.option(), 0, kMaxChoiceOptions - 1.0, "an answer")};
}

}  // namespace pileup::wire::messages
