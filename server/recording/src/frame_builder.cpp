#include "pileup/recording/frame_builder.h"

#include <algorithm>

namespace pileup::recording {
namespace {

replay::CarSample sample_car(const game::Game& game, CarId id) {
  const Cars& cars = game.world().cars();
  const CarMotion motion = cars.motion(id);
  const game::Selection selection = game.selection(id);
  replay::CarSample car{{.id = id,
                         .owner = game.owner(id),
                         .spec = cars.spec_index(id),
                         .resets = cars.resets(id),
                         .ghost = cars.ghost(id),
                         .selected = selection.prop,
                         .pulling = selection.pulling,
                         .damage = cars.damage(id),
                         .dents = cars.dents(id)},
                        cars.controls(id),
                        {},
                        motion.velocity,
                        cars.points(id)};
  car.pose = {motion.position, car_rotation(car.shape)};
  for (Vec3& point : car.shape) point = rotate(inverse(car.pose.rotation), point);
  return car;
}

}  // namespace

void FrameBuilder::note_everything(const game::Game& game) {
  const World& world = game.world();
  frame.clear();
  ball_at_index_.clear();
  loose_parts_.clear();
  crushes_.clear();
  moved_.assign(world.props().all().begin(), world.props().all().end());
  note_inputs(game);
  frame.events.emplace_back(game.round());
  for (const PlayerId id : game.players()) note_player(game, id);
  for (const Standing& row : game.standings()) {
    if (!game.player(row.player)) frame.events.emplace_back(row);
  }
  for (const ScreenText& text : game.texts()) frame.events.emplace_back(text);
  for (const game::AddedProp& prop : game.added_props()) note_added_prop(prop);
  note_loose_parts(game);
  for (const JointId id : world.joints().all()) note_joint(game, id);
  for (const std::uint32_t index : game.changed_specs())
    frame.events.emplace_back(wire::SpecChange{index, world.cars().specs()[index]});
  frame.events.insert(frame.events.end(), game.teams().begin(), game.teams().end());
  for (const auto& [index, effects] : game.effects()) frame.events.emplace_back(effects);
  note_shown(game.fields(), game.markers());
}

// A replay shows what each team was told, too.
void FrameBuilder::note_shown(std::span<const game::FieldChange> fields,
                              std::span<const game::MarkerChange> markers) {
  for (const game::FieldChange& change : fields)
    frame.events.emplace_back(wire::FieldUpdate{change.body, change.field});
  for (const auto& [marker, team, removed] : markers)
    frame.events.push_back(removed ? wire::ServerEvent(wire::MarkerRemoved{marker.name}) : marker);
}

void FrameBuilder::note_step(const game::Game& game) {
  const game::TickEvents& events = game.events();
  const World& world = game.world();
  std::vector<wire::ServerEvent>& out = frame.events;
  note_inputs(game);
  note_impacts(game);
  if (events.round) out.emplace_back(game.round());
  for (const PlayerId id : events.left) out.emplace_back(wire::PlayerLeft{id});
  for (const PlayerId id : events.players) note_player(game, id);
  if (events.standings) out.insert(out.end(), game.standings().begin(), game.standings().end());
  for (const std::uint32_t index : events.specs)
    out.emplace_back(wire::SpecChange{index, world.cars().specs()[index]});
  for (const auto& line : events.chat)
    if (line.to == 0) out.emplace_back(line.content);
  for (const auto& text : events.texts)
    if (text.to == 0) out.emplace_back(text.content);
  for (const auto& table : events.tables)
    if (table.to == 0) out.emplace_back(table.content);
  for (const auto& message : events.messages)
    if (message.to == 0) out.emplace_back(message.content);

  for (const PropId id : events.props_removed) out.emplace_back(wire::PropRemoved{id});
  note_loose_parts(game);
  for (const PropId id : events.props_added) {
    if (const game::AddedProp* prop = game.added_prop(id)) note_added_prop(*prop);
  }
  if (events.teams) out.insert(out.end(), game.teams().begin(), game.teams().end());
  out.insert(out.end(), events.effects.begin(), events.effects.end());
  note_shown(events.fields, events.markers);
  moved_.insert(moved_.end(), world.props().moved().begin(), world.props().moved().end());
  for (const JointId id : events.joints) note_joint(game, id);
  for (const JointId id : world.joints().changed()) note_joint(game, id);
}

void FrameBuilder::sample(const game::Game& game) {
  const Cars& cars = game.world().cars();
  for (const CarId id : cars.all()) {
    frame.cars.push_back(sample_car(game, id));
    if (id.index >= crushes_.size()) crushes_.resize(id.index + 1);
    wire::CarCrush& known = crushes_[id.index];
    if (known.car != id) known = {id};
    if (known.crush != cars.crush(id)) frame.events.emplace_back(known = {id, cars.crush(id)});
  }

  const Props& props = game.world().props();
  std::erase_if(moved_, [&](PropId id) { return !props.contains(id); });
  std::ranges::sort(moved_, {}, &PropId::index);
  moved_.erase(std::unique(moved_.begin(), moved_.end()), moved_.end());
  for (const PropId id : moved_) {
    const PropState state = props.state(id);
    const bool ball = id.index < ball_at_index_.size() && ball_at_index_[id.index] == id;
    frame.props.push_back({id, ball, state.pose, state.velocity});
  }
  moved_.clear();
}

void FrameBuilder::note_inputs(const game::Game& game) {
  frame.tick = game.tick();
  frame.journals.add(game.journal());
  frame.hashes.push_back(game.hash());
}

void FrameBuilder::note_player(const game::Game& game, PlayerId id) {
  const PlayerInfo* player = game.player(id);
  if (player == nullptr) return;
  const Standing* standing = game.standing(id);
  frame.events.emplace_back(*player);
  frame.events.emplace_back(standing != nullptr ? *standing : Standing{.player = id});
}

// One that has gone went with one of its bodies, and the player hides it for that.
void FrameBuilder::note_joint(const game::Game& game, JointId id) {
  const Joints& joints = game.world().joints();
  if (!joints.contains(id) || game.loose_part(joints.ends(id)[1].body.prop)) return;
  frame.events.emplace_back(
      wire::JointUpdate{id, false, joints.broken(id), joints.def(id), joints.ends(id)});
}

void FrameBuilder::note_added_prop(const game::AddedProp& prop) {
  frame.events.emplace_back(wire::PropAdded{prop.id, prop.prop});
  moved_.push_back(prop.id);
  if (!prop.ball) return;
  if (prop.id.index >= ball_at_index_.size()) ball_at_index_.resize(prop.id.index + 1);
  ball_at_index_[prop.id.index] = prop.id;
}

// The world keeps them oldest first, so those that stay are at the front, in their old order.
void FrameBuilder::note_loose_parts(const game::Game& game) {
  const World& world = game.world();
  const std::span<const LoosePart> now = world.loose_parts();
  std::size_t kept = 0;
  for (const LoosePart& known : loose_parts_) {
    if (kept < now.size() && now[kept] == known) {
      ++kept;
    } else {
      frame.events.emplace_back(wire::PropRemoved{known.prop});
    }
  }
  for (const LoosePart& part : now.subspan(kept)) {
    if (!world.props().contains(part.prop)) continue;
    frame.events.emplace_back(
        wire::PropAdded{part.prop, {world.props().def(part.prop)}, game.origin_of(part)});
    moved_.push_back(part.prop);
  }
  loose_parts_.assign(now.begin(), now.end());
}

void FrameBuilder::note_impacts(const game::Game& game) {
  const std::span<const Contact> contacts = game.world().contacts();
  std::vector<Contact>& impacts = frame.impacts;
  impacts.insert(impacts.end(), contacts.begin(), contacts.end());
  if (impacts.size() <= replay::kMaxFrameImpacts) return;
  std::ranges::nth_element(impacts, impacts.begin() + replay::kMaxFrameImpacts, std::greater{},
                           &Contact::speed);
  impacts.resize(replay::kMaxFrameImpacts);
}

}  // namespace pileup::recording
