#include "fixtures.h"

#include <algorithm>

namespace pileup::testing {

void add_quad(Mesh& mesh, Position corner, Vec3 u, Vec3 v) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {corner, corner + u, corner + u + v, corner + v});
  mesh.triangles.push_back({{first, first + 1, first + 2}});
  mesh.triangles.push_back({{first, first + 2, first + 3}});
}

Level yard(float size) {
  Level level{.name = "Yard", .spawns = {Spawn{}}};
  add_quad(level.mesh, {-size / 2, 0, -size / 2}, {size, 0, 0}, {0, 0, size});
  return level;
}

Level pen(float size) {
  Level level = yard(size);
  for (const float side : {-size / 2, size / 2}) {
    add_quad(level.mesh, {side, 0, -size / 2}, {0, 3, 0}, {0, 0, size});
    add_quad(level.mesh, {-size / 2, 0, side}, {0, 3, 0}, {size, 0, 0});
  }
  return level;
}

Level ring(float radius) {
  Level level = yard(2 * radius + 200);
  const auto at = [](float angle, float r) {
    return Position{} + heading_direction(kPi / 2 - angle) * r;
  };
  for (int i = 0; i < 120; ++i) {
    level.route.points.push_back({at(static_cast<float>(i) * kPi / 60, radius), 6, 6});
  }
  level.spawns.clear();
  for (int i = 0; i < 6; ++i) {
    const float angle = -(8 + 5 * static_cast<float>(i)) / radius;
    level.spawns.push_back({at(angle, radius + (i % 2 == 0 ? 3.0F : -3.0F)), -angle});
  }
  return level;
}

PropDef box_prop(std::string name, Position position, Vec3 size, float mass) {
  return {.name = std::move(name), .shapes = {{.size = size}}, .pose = {position}, .mass = mass};
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Table::Table(Level level, GameOptions options)
    : game(Venue(std::make_shared<const Level>(std::move(level))), std::move(options)) {}

PlayerId Table::join(const std::string& name, Role role) {
  return game.apply(JoinCommand{.name = name, .identity = "key of " + name, .role = role}).player;
}

std::string Table::say(PlayerId player, const std::string& text) {
  return game.apply(SayCommand{player, text}).refusal;
}

void Table::hand_to_bot(PlayerId player, DrivingStyle style) {
  bots_.emplace(player, Autopilot(*game.venue().map, CarSpec{}, player, style));
}

void Table::step() {
  const float dt = 1 / static_cast<float>(game.world().tick_rate());
  for (auto& [player, bot] : bots_) {
    if (!game.car(player) || game.held(player)) continue;
    if (bot.wants_look()) {
      std::vector<CarMotion> others;
      for (const CarId car : cars().all()) {
        if (car != game.car(player)) others.push_back(cars().motion(car));
      }
      bot.look(motion(player), others);
    }
    game.set_input(player, {bot.drive(motion(player), dt), bot.wants_reset() ? kButtonReset : 0});
  }
  game.step();
  const auto keep = [&](auto list) {
    (all.*list).insert((all.*list).end(), (game.events().*list).begin(),
                       (game.events().*list).end());
  };
  keep(&TickEvents::chat), keep(&TickEvents::texts), keep(&TickEvents::messages),
      keep(&TickEvents::fields);
  keep(&TickEvents::requests), keep(&TickEvents::results), keep(&TickEvents::best_laps),
      keep(&TickEvents::left);
  keep(&TickEvents::joints), keep(&TickEvents::props_added), keep(&TickEvents::props_removed);
  keep(&TickEvents::script_log);
}

void Table::run(double seconds) {
  run_until([] { return false; }, seconds);
}

bool Table::run_until(const std::function<bool()>& happened, double seconds) {
  for (long left = std::lround(seconds * game.world().tick_rate()); left > 0; --left) {
    step();
    if (happened()) return true;
  }
  return false;
}

bool Table::run_until(Phase phase, double seconds) {
  return run_until([&] { return game.round().phase == phase; }, seconds);
}

void Table::carry(PlayerId player, Position to) {
  CarState state = cars().state(game.car(player));
  state.velocities = {};
  const Position from = state.position;
  to.y = from.y;
  const int steps = static_cast<int>(distance(from, to)) + 1;
  for (int i = 1; i <= steps; ++i) {
    state.position = lerp(from, to, static_cast<double>(i) / steps);
    world().cars().set_state(game.car(player), state);
    step();
  }
}

bool Table::heard(PlayerId player, std::string_view part) const {
  return std::ranges::any_of(all.chat, [&](const Addressed<ChatLine>& line) {
    return (line.to == kEveryone || line.to == player) && has(line.content.text, part);
  });
}

}  // namespace pileup::testing
