#include <algorithm>

#include "pileup/wire/messages.h"
#include "session_convert.h"

namespace pileup::wire {
namespace {

struct ClientWriter {
  pb::ClientMessage& message;

  void operator()(std::monostate /*nothing*/) const {}
  void operator()(const Hello& hello) const {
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
  void operator()(const LevelRequest& request) const {
    pb::LevelRequest& to = *message.mutable_level_request();
    to.mutable_hash()->assign(request.hash.begin(), request.hash.end());
    to.set_offset(request.offset);
  }
  void operator()(const Ready& ready) const { message.set_ready(ready.world); }
  void operator()(const Say& say) const { message.set_say(say.text); }
  void operator()(const Choose& choice) const {
    pb::Choose& to = *message.mutable_choose();
    if (choice.name) to.set_name(*choice.name);
    if (choice.colour) to.set_colour(convert::colour_code(*choice.colour));
    if (choice.car) to.set_car(*choice.car);
    if (choice.spectator) to.set_spectator(*choice.spectator);
  }
  void operator()(const Focus& focus) const {
    pb::Focus& to = *message.mutable_focus();
    to.set_player(focus.player);
    if (focus.place) convert::put(*focus.place, to.mutable_place());
  }
  void operator()(const Tune& tune) const { convert::put(tune.spec, message.mutable_tune()); }
  void operator()(const GameMessage& game) const { convert::put(game, message.mutable_game()); }
};

Hello get_hello(const pb::Hello& from) {
  Hello hello{from.version(), from.oldest_version(), from.capabilities(), from.physics_version()};
  // A later version's limits may differ, and its client deserves to hear why it is refused.
  if (hello.oldest_version > kProtocolVersion) return hello;
  hello.name = convert::text(from.name(), kMaxNameBytes, "the name");
  if (from.has_colour()) hello.colour = convert::colour(from.colour());
  hello.car = convert::text(from.car(), kMaxLevelNameBytes, "the kind of car");
  hello.spectator = from.spectator();
  hello.password = convert::blob(from.password(), kMaxPasswordBytes, "the password");
  hello.ticket = convert::blob(from.ticket(), kMaxTicketBytes, "the ticket");
  hello.snapshot_rate = from.snapshot_rate();
  return hello;
}

Choose get_choice(const pb::Choose& from) {
  Choose choice;
  if (from.has_name()) choice.name = convert::text(from.name(), kMaxNameBytes, "the name");
  if (from.has_colour()) choice.colour = convert::colour(from.colour());
  if (from.has_car()) choice.car = convert::text(from.car(), kMaxLevelNameBytes, "the kind of car");
  if (from.has_spectator()) choice.spectator = from.spectator();
  return choice;
}

Focus get_focus(const pb::Focus& from) {
  Focus focus{from.player()};
  if (from.place_size() != 0) focus.place = convert::position(from.place());
  return focus;
}

}  // namespace

std::string encode(const ClientMessage& message) {
  pb::ClientMessage to;
  std::visit(ClientWriter{to}, message);
  return to.SerializeAsString();
}

ClientMessage decode_client_message(std::string_view bytes) {
  pb::ClientMessage from;
  convert::parse(bytes, kMaxClientMessageBytes, from);
  switch (from.content_case()) {
    case pb::ClientMessage::kHello: return get_hello(from.hello());
    case pb::ClientMessage::kLevelRequest:
      return LevelRequest{convert::hash(from.level_request().hash()),
                          from.level_request().offset()};
    case pb::ClientMessage::kReady: return Ready{from.ready()};
    case pb::ClientMessage::kSay:
      return Say{convert::text(from.say(), kMaxChatBytes, "a line of chat")};
    case pb::ClientMessage::kChoose: return get_choice(from.choose());
    case pb::ClientMessage::kFocus: return get_focus(from.focus());
    case pb::ClientMessage::kTune: return Tune{convert::valid(convert::get(from.tune()))};
    case pb::ClientMessage::kGame: return convert::get(from.game());
    default: return {};
  }
}

}  // namespace pileup::wire
