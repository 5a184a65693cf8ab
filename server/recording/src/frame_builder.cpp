#include "frame_builder.h"

#include <algorithm>

namespace pileup {
namespace {

replay::CarSample sample_car(const Game& game, CarId id) {
  const Cars& cars = game.world().cars();
  const CarMotion motion = cars.motion(id);
  const Selection selection = game.selection(id);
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

void FrameBuilder::note_everything(const Game& game) {
  const World& world = game.world();
  frame.clear();
  ball_at_index_.clear();
  moved_.assign(world.props().all().begin(), world.props().all().end());
  note_inputs(game);
  frame.events.emplace_back(game.round());
  for (const PlayerId id : game.players()) note_player(game, id);
  for (const ScreenText& text : game.texts()) frame.events.emplace_back(text);
  for (const AddedProp& prop : game.added_props()) note_added_prop(prop);
  for (const JointId id : world.joints().all()) note_joint(game, id);

  const std::vector<CarSpec>& original = game.venue().level->specs;
  const std::span<const CarSpec> specs = world.cars().specs();
  for (std::uint32_t index = 0; index < specs.size(); ++index) {
    if (index >= original.size() || specs[index] != original[index])
      frame.events.emplace_back(wire::SpecChange{index, specs[index]});
  }
}

void FrameBuilder::note_step(const Game& game) {
  const News& news = game.news();
  const World& world = game.world();
  std::vector<wire::ServerEvent>& events = frame.events;
  note_inputs(game);
  note_impacts(game);
  if (news.round) events.emplace_back(game.round());
  for (const PlayerId id : news.left) events.emplace_back(wire::PlayerLeft{id});
  for (const PlayerId id : news.players) note_player(game, id);
  if (news.standings) events.insert(events.end(), game.standings().begin(), game.standings().end());
  for (const std::uint32_t index : news.specs)
    events.emplace_back(wire::SpecChange{index, world.cars().specs()[index]});
  for (const auto& line : news.chat)
    if (line.to == 0) events.emplace_back(line.content);
  for (const auto& text : news.texts)
    if (text.to == 0) events.emplace_back(text.content);

  for (const PropId id : news.props_removed) events.emplace_back(wire::PropRemoved{id});
  for (const PropId id : news.props_added) {
    const auto prop = std::ranges::find(game.added_props(), id, &AddedProp::id);
    if (prop != game.added_props().end()) note_added_prop(*prop);
  }
  moved_.insert(moved_.end(), world.props().moved().begin(), world.props().moved().end());
  for (const JointId id : news.joints) note_joint(game, id);
  for (const JointId id : world.joints().changed()) note_joint(game, id);
}

void FrameBuilder::sample(const Game& game) {
  for (const CarId id : game.world().cars().all()) frame.cars.push_back(sample_car(game, id));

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

void FrameBuilder::note_inputs(const Game& game) {
  frame.tick = game.tick();
  frame.journals.add(game.journal());
  frame.hashes.push_back(game.hash());
}

void FrameBuilder::note_player(const Game& game, PlayerId id) {
  const PlayerInfo* player = game.player(id);
  if (player == nullptr) return;
  const Standing* standing = game.standing(id);
  frame.events.emplace_back(*player);
  frame.events.emplace_back(standing != nullptr ? *standing : Standing{.player = id});
}

// One that has gone went with one of its bodies, and the player hides it for that.
void FrameBuilder::note_joint(const Game& game, JointId id) {
  const Joints& joints = game.world().joints();
  if (!joints.contains(id)) return;
  frame.events.emplace_back(
      wire::JointUpdate{id, false, joints.broken(id), joints.def(id), joints.ends(id)});
}

void FrameBuilder::note_added_prop(const AddedProp& prop) {
  frame.events.emplace_back(wire::PropAdded{prop.id, prop.prop});
  moved_.push_back(prop.id);
  if (!prop.ball) return;
  if (prop.id.index >= ball_at_index_.size()) ball_at_index_.resize(prop.id.index + 1);
  ball_at_index_[prop.id.index] = prop.id;
}

void FrameBuilder::note_impacts(const Game& game) {
  const std::span<const Contact> contacts = game.world().contacts();
  std::vector<Contact>& impacts = frame.impacts;
  impacts.insert(impacts.end(), contacts.begin(), contacts.end());
  if (impacts.size() <= replay::kMaxFrameImpacts) return;
  std::ranges::nth_element(impacts, impacts.begin() + replay::kMaxFrameImpacts, std::greater{},
                           &Contact::speed);
  impacts.resize(replay::kMaxFrameImpacts);
}

}  // namespace pileup
