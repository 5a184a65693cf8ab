#include "sim/trace.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace pileup::game {
namespace {

/// A trace can run to gigabytes, so it is written as text and never built as a tree.
class TraceText {
 public:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    // Not format_to: clang cannot link it against a libfmt 9 that g++ built.
    text_ += fmt::format(format, std::forward<Args>(args)...);
  }
  void add(Position p) { add("[{:.6f},{:.6f},{:.6f}]", p.x, p.y, p.z); }

  void add_string(std::string_view string) {
    text_ += nlohmann::json(string).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  /// Puts a comma before any item but the first.
  void next() {
    if (text_.back() != '{' && text_.back() != '[') text_ += ',';
  }
  void key(std::string_view name) {
    next();
    add_string(name);
    text_ += ':';
  }
  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

std::string name_or_number(std::string_view name, std::uint32_t index) {
  return name.empty() ? fmt::format("#{}", index) : std::string(name);
}

std::string prop_name(const Game& game, PropId prop) {
  const LoosePart* loose = game.loose_part(prop);
  return std::string(loose ? part_name(loose->part) : "") +
         name_or_number(game.world().props().def(prop).name, prop.index);
}

void trace_car(TraceText& text, const Game& game, CarId car) {
  const Cars& cars = game.world().cars();
  const CarMotion motion = cars.motion(car);
  text.key(car_name(game, car));
  text.add("{{\"points\":[");
  for (const Vec3 point : cars.points(car)) {
    text.next();
    text.add(motion.position + point);
  }
  text.add("],\"speed\":{:.4f},\"damage\":{:.4f},\"selected\":", length(motion.velocity),
           cars.damage(car));
  const PropId selected = game.selection(car).prop;
  if (game.world().props().contains(selected)) {
    text.add_string(prop_name(game, selected));
  } else {
    text.add("null");
  }
  const Crush crush = cars.crush(car);
  text.add(",\"crush\":{:.4f},\"lost\":[",
           deepest_crush(cars.specs()[cars.spec_index(car)], crush));
  for (int index = 0; index < kCarParts; ++index) {
    if ((crush.lost >> index & 1) == 0) continue;
    text.next();
    text.add_string(part_name(static_cast<CarPart>(index)));
  }
  text.add("]}}");
}

void trace_props(TraceText& text, const Game& game) {
  const Props& props = game.world().props();
  std::vector<bool> is_ball(props.all().empty() ? 0 : props.all().back().index + 1);
  text.add(",\"balls\":[");
  for (const AddedProp& added : game.added_props()) {
    if (!added.ball) continue;
    is_ball[added.id.index] = true;
    text.next();
    text.add(props.pose(added.id).position);
  }
  text.add("],\"props\":{{");
  for (const PropId prop : props.all()) {
    if (is_ball[prop.index]) continue;
    const auto [position, q] = props.pose(prop);
    text.key(prop_name(game, prop));
    text.add("{{\"position\":");
    text.add(position);
    text.add(",\"rotation\":[{:.7f},{:.7f},{:.7f},{:.7f}]}}", q.x, q.y, q.z, q.w);
  }
  text.add("}}");
}

}  // namespace

std::string car_name(const Game& game, CarId car) {
  const Cars& cars = game.world().cars();
  const PlayerInfo* player = game.player(game.owner(car));
  if (!player) return name_or_number(cars.name(car), car.index);
  return cars.find(player->name) ? name_or_number({}, car.index) : player->name;
}

std::string trace_line(const Game& game) {
  const World& world = game.world();
  TraceText text;
  text.add("{{\"tick\":{},\"cars\":{{", game.tick());
  for (const CarId car : world.cars().all()) trace_car(text, game, car);
  text.add("}}");
  trace_props(text, game);
  text.add(",\"joints\":{{");
  for (const JointId joint : world.joints().all()) {
    text.key(name_or_number(world.joints().def(joint).name, joint.index));
    text.add("{{\"broken\":{}}}", world.joints().broken(joint));
  }
  text.add("}}}}\n");
  return text.take();
}

}  // namespace pileup::game
