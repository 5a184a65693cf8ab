#include "pileup/physics/props.h"
#include "pileup/physics/world.h"
#include "pileup/wire/messages.h"
#include "session_convert.h"

namespace pileup::wire {
namespace {

constexpr std::size_t kMaxTickTimes = 1024;
constexpr float kTickTimesPerOctave = 18;

void put_body(BodyId body, pb::Body* to) {
  to->set_index(body.car ? body.car.index : body.prop.index);
  to->set_generation(body.car ? body.car.generation : body.prop.generation);
  to->set_is_car(static_cast<bool>(body.car));
}

struct EventWriter {
  pb::ServerEvent& event;

  void operator()(const Welcome& welcome) const {
    pb::Welcome& to = *event.mutable_welcome();
    to.set_version(welcome.version);
    to.set_capabilities(welcome.capabilities);
    to.set_physics_version(welcome.physics_version);
    to.set_server_name(welcome.server_name);
    to.set_tick_rate(welcome.tick_rate);
    to.set_snapshot_rate(welcome.snapshot_rate);
    to.set_grace_s(welcome.grace_s);
  }
  void operator()(const WorldStart& start) const {
    pb::WorldStart& to = *event.mutable_world_start();
    to.set_world(start.world);
    to.set_tick(start.tick);
    to.set_level_name(start.level_name);
    to.mutable_level_hash()->assign(start.level_hash.begin(), start.level_hash.end());
    to.set_level_bytes(start.level_bytes);
  }
  void operator()(const LevelPiece& piece) const {
    event.mutable_level_piece()->set_offset(piece.offset);
    event.mutable_level_piece()->set_data(piece.data);
  }
  void operator()(const Joined& joined) const {
    pb::Joined& to = *event.mutable_joined();
    to.set_player(joined.player);
    to.set_role(static_cast<std::uint32_t>(joined.role));
    to.set_resumed(joined.resumed);
  }
  void operator()(const Round& round) const {
    pb::Round& to = *event.mutable_round();
    to.set_mode(round.mode);
    to.set_number(round.number);
    to.set_phase(static_cast<std::uint32_t>(round.phase));
    to.set_phase_start_tick(round.phase_start_tick);
    to.set_phase_end_tick(round.phase_end_tick);
    to.set_laps(round.laps);
  }
  void operator()(const PlayerInfo& player) const {
    pb::Player& to = *event.mutable_player();
    to.set_id(player.id);
    to.set_name(player.name);
    to.set_colour(convert::colour_code(player.colour));
    to.set_car(player.car);
    to.set_role(static_cast<std::uint32_t>(player.role));
    to.set_autopilot(player.autopilot);
    to.set_watching(player.watching);
  }
  void operator()(const PlayerLeft& left) const { event.set_player_left(left.player); }
  void operator()(const Standing& standing) const {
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
  }
  void operator()(const ResultsComplete& results) const {
    event.set_results_complete(results.round);
  }
  void operator()(const ChatLine& line) const {
    pb::ChatLine& to = *event.mutable_chat();
    to.set_from(line.from);
    to.set_name(line.name);
    to.set_text(line.text);
  }
  void operator()(const ScreenText& text) const {
    pb::ScreenText& to = *event.mutable_text();
    to.set_slot(text.slot);
    to.set_text(text.text);
    to.set_seconds(text.seconds);
  }
  void operator()(const GameMessage& game) const { convert::put(game, event.mutable_game()); }
  void operator()(const SpecChange& change) const {
    event.mutable_spec()->set_index(change.index);
    convert::put(change.spec, event.mutable_spec()->mutable_spec());
  }
  void operator()(const FieldUpdate& update) const {
    pb::Field& to = *event.mutable_field();
    put_body(update.body, to.mutable_body());
    to.set_name(update.field.name);
    to.set_value(update.field.value);
  }
  void operator()(const PropAdded& added) const {
    put_body(added.id, event.mutable_prop_added()->mutable_id());
    convert::put(added.prop, event.mutable_prop_added()->mutable_prop());
  }
  void operator()(const PropRemoved& removed) const {
    put_body(removed.id, event.mutable_prop_removed());
  }
  void operator()(const PropPose& prop) const {
    pb::PropPose& to = *event.mutable_prop_pose();
    put_body(prop.id, to.mutable_id());
    to.set_tick(prop.tick);
    convert::put(prop.pose, to.mutable_pose());
    to.set_asleep(prop.asleep);
  }
  void operator()(const JointUpdate& joint) const {
    pb::JointUpdate& to = *event.mutable_joint();
    to.set_index(joint.id.index);
    to.set_generation(joint.id.generation);
    to.set_removed(joint.removed);
    if (joint.removed) return;
    to.set_broken(joint.broken);
    convert::put(joint.def, to.mutable_joint());
    put_body(joint.ends[0].body, to.mutable_a());
    convert::put(joint.ends[0].frame, to.mutable_frame_a());
    put_body(joint.ends[1].body, to.mutable_b());
    convert::put(joint.ends[1].frame, to.mutable_frame_b());
  }
  void operator()(const ServerLoad& load) const {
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
};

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

std::uint64_t tick_number(std::uint64_t tick) { return between(tick, 0, 0x1p52, "a tick"); }

PlayerId player_id(PlayerId id) { return between(id, 1, 0x1p32, "a player's id"); }

Role known_role(std::uint32_t role) {
  return role <= static_cast<std::uint32_t>(Role::kAdmin) ? static_cast<Role>(role) : Role::kPlayer;
}

BodyId get_body(const pb::Body& from) {
  if (from.generation() == 0) return {};
  between(from.index(), 0, (from.is_car() ? kMaxCars : kMaxProps) - 1.0, "a body's index");
  if (from.is_car()) return CarId{from.index(), from.generation()};
  return PropId{from.index(), from.generation()};
}

PropId get_prop_id(const pb::Body& from) {
  const PropId id = get_body(from).prop;
  if (!id) convert::refuse("a prop's id", "is missing");
  return id;
}

Pose get_unit_pose(const pb::Pose& from) {
  const Pose pose = convert::get(from);
  between(dot(pose.rotation, pose.rotation), 0.99, 1.01, "a rotation");
  return pose;
}

Welcome get_welcome(const pb::Welcome& from) {
  return {between(from.version(), kOldestProtocolVersion, kProtocolVersion, "the protocol version"),
          from.capabilities(),
          from.physics_version(),
          convert::text(from.server_name(), kMaxServerNameBytes, "the server's name"),
          between(from.tick_rate(), kMinTickRate, kMaxTickRate, "the tick rate"),
          between(from.snapshot_rate(), 1, kMaxTickRate, "the snapshot rate"),
          duration(from.grace_s())};
}

WorldStart get_world_start(const pb::WorldStart& from) {
  return {from.world(), tick_number(from.tick()),
          convert::text(from.level_name(), kMaxLevelNameBytes, "the level's name"),
          convert::hash(from.level_hash()),
          between(from.level_bytes(), 1, kMaxPackedLevelBytes, "the level's size")};
}

Round get_round(const pb::Round& from) {
  const bool known = from.phase() <= static_cast<std::uint32_t>(Phase::kResults);
  return {convert::text(from.mode(), kMaxLevelNameBytes, "the mode"),
          from.number(),
          known ? static_cast<Phase>(from.phase()) : Phase::kRunning,
          tick_number(from.phase_start_tick()),
          tick_number(from.phase_end_tick()),
          from.laps()};
}

PlayerInfo get_player(const pb::Player& from) {
  return {player_id(from.id()),
          convert::text(from.name(), kMaxNameBytes, "a player's name"),
          convert::colour(from.colour()),
          convert::text(from.car(), kMaxLevelNameBytes, "a kind of car"),
          known_role(from.role()),
          from.autopilot(),
          from.watching()};
}

Standing get_standing(const pb::Standing& from) {
  Standing standing;
  standing.player = player_id(from.player());
  standing.place = from.place();
  standing.laps = from.laps();
  standing.score = from.score();
  standing.last_lap_s = duration(from.last_lap_s());
  standing.best_lap_s = duration(from.best_lap_s());
  standing.finish_s = duration(from.finish_s());
  standing.finished = from.finished();
  standing.out = from.out();
  standing.lap_start_tick = between(from.lap_start_tick(), -0x1p52, 0x1p52, "a lap's start");
  standing.next_checkpoint =
      static_cast<std::int32_t>(between(from.next_checkpoint(), 0, 1 << 30, "a checkpoint")) - 1;
  return standing;
}

FieldUpdate get_field(const pb::Field& from) {
  return {get_body(from.body()),
          {convert::text(from.name(), kMaxLabelBytes, "a field's name"),
           convert::blob(from.value(), kMaxFieldBytes, "a field")}};
}

PropAdded get_prop_added(const pb::PropAdded& from) {
  PropAdded added{get_prop_id(from.id()), convert::get(from.prop())};
  validate(added.prop.def);
  return added;
}

JointUpdate get_joint_update(const pb::JointUpdate& from) {
  JointUpdate joint{{between(from.index(), 0, kMaxJoints - 1.0, "a joint's index"),
                     between(from.generation(), 1, 0x1p32, "a joint's generation")},
                    from.removed()};
  if (joint.removed) return joint;
  joint.broken = from.broken();
  joint.def = convert::valid(convert::get(from.joint()));
  joint.ends = {JointEnd{get_body(from.a()), get_unit_pose(from.frame_a())},
                JointEnd{get_body(from.b()), get_unit_pose(from.frame_b())}};
  return joint;
}

ServerLoad get_load(const pb::ServerLoad& from) {
  ServerLoad load{duration(from.tick_p50_ms()), duration(from.tick_p99_ms()), from.late_ticks()};
  for (const char byte : convert::blob(from.tick_times(), kMaxTickTimes, "a list of tick times")) {
    const auto step = static_cast<float>(static_cast<unsigned char>(byte) - 128);
    load.tick_ms.push_back(std::exp2(step / kTickTimesPerOctave));
  }
  return load;
}

std::optional<ServerEvent> get_event(const pb::ServerEvent& from) {
  using E = pb::ServerEvent;
  switch (from.content_case()) {
    case E::kWelcome: return get_welcome(from.welcome());
    case E::kWorldStart: return get_world_start(from.world_start());
    case E::kLevelPiece:
      return LevelPiece{
          between(from.level_piece().offset(), 0, kMaxPackedLevelBytes, "a piece's offset"),
          convert::blob(from.level_piece().data(), kMaxLevelPieceBytes, "a piece of the level")};
    case E::kJoined:
      return Joined{player_id(from.joined().player()), known_role(from.joined().role()),
                    from.joined().resumed()};
    case E::kRound: return get_round(from.round());
    case E::kPlayer: return get_player(from.player());
    case E::kPlayerLeft: return PlayerLeft{from.player_left()};
    case E::kStanding: return get_standing(from.standing());
    case E::kResultsComplete: return ResultsComplete{from.results_complete()};
    case E::kChat:
      return ChatLine{from.chat().from(),
                      convert::text(from.chat().name(), kMaxNameBytes, "a speaker's name"),
                      convert::text(from.chat().text(), kMaxChatBytes, "a line of chat")};
    case E::kText:
      return ScreenText{convert::text(from.text().slot(), kMaxLabelBytes, "a text's slot"),
                        convert::text(from.text().text(), kMaxChatBytes, "a screen text"),
                        duration(from.text().seconds())};
    case E::kGame: return convert::get(from.game());
    case E::kSpec:
      return SpecChange{between(from.spec().index(), 0, kMaxCarSpecs - 1.0, "a kind's index"),
                        convert::valid(convert::get(from.spec().spec()))};
    case E::kField: return get_field(from.field());
    case E::kPropAdded: return get_prop_added(from.prop_added());
    case E::kPropRemoved: return PropRemoved{get_prop_id(from.prop_removed())};
    case E::kPropPose:
      return PropPose{get_prop_id(from.prop_pose().id()), tick_number(from.prop_pose().tick()),
                      get_unit_pose(from.prop_pose().pose()), from.prop_pose().asleep()};
    case E::kJoint: return get_joint_update(from.joint());
    case E::kLoad: return get_load(from.load());
    default: return std::nullopt;
  }
}

}  // namespace

void append(const ServerEvent& event, std::string& message) {
  // The arena's first block is on the stack, so that the tick allocates nothing for most events.
  alignas(8) std::array<char, 2048> block;
  google::protobuf::Arena arena(block.data(), block.size());
  auto* to = google::protobuf::Arena::CreateMessage<pb::ServerMessage>(&arena);
  std::visit(EventWriter{*to->add_events()}, event);
  to->AppendToString(&message);
}

std::vector<ServerEvent> decode_server_message(std::string_view bytes) {
  pb::ServerMessage message;
  convert::parse(bytes, kMaxServerMessageBytes, message);
  if (static_cast<std::size_t>(message.events_size()) > kMaxEventsPerMessage) {
    convert::refuse("a message", "has too many events");
  }
  std::vector<ServerEvent> events;
  events.reserve(static_cast<std::size_t>(message.events_size()));
  for (const pb::ServerEvent& from : message.events()) {
    if (std::optional<ServerEvent> event = get_event(from)) events.push_back(std::move(*event));
  }
  return events;
}

}  // namespace pileup::wire
