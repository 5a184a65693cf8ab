#include <algorithm>

#include "pileup/hunter/hunter.h"

namespace pileup::hunter {
namespace {

/// Seconds that a damped scene has to fall asleep in. A lopsided ball may rightly creep for
/// minutes.
constexpr int kRestingTime = 200;

bool is_at_rest(const World& world) {
  const auto is_still = [&](CarId car) {
    return length(world.cars().motion(car).velocity) < 0.02F;
  };
  return world.props().moved().empty() && std::ranges::all_of(world.cars().all(), is_still);
}

void leave_out_joints_of(Level& level, const std::string& name) {
  std::erase_if(level.joints,
                [&](const LevelJoint& joint) { return joint.a == name || joint.b == name; });
}

}  // namespace

Level HuntScene::whole_level() const {
  Level whole = level;
  for (const GroundPiece& piece : pieces) {
    const auto first = static_cast<std::uint32_t>(whole.mesh.vertices.size());
    whole.mesh.vertices.insert(whole.mesh.vertices.end(), piece.mesh.vertices.begin(),
                               piece.mesh.vertices.end());
    for (const auto& [corners, material] : piece.mesh.triangles)
      whole.mesh.triangles.push_back(
          {{first + corners[0], first + corners[1], first + corners[2]}});
  }
  return whole;
}

std::optional<Foul> play(const HuntScene& scene) {
  const Level level = scene.whole_level();
  Confines confines{scene.arena};
  for (const GroundPiece& piece : scene.pieces) {
    if (piece.solid) confines.solids.push_back(*piece.solid);
  }
  Referee referee(level, {.tick_rate = scene.tick_rate, .loose_parts = 32}, confines);
  const World& world = referee.world();
  const auto ticks = static_cast<int>(scene.seconds * static_cast<float>(scene.tick_rate));
  std::optional<World> copy;
  for (int tick = 0; tick < ticks; ++tick) {
    if (scene.copied && tick == ticks / 2) copy = world.copy();
    if (auto foul = referee.step()) return foul;
    if (!copy) continue;
    referee.advance(*copy);
    if (copy->hash() != world.hash()) return Foul{Rule::kRestore, world.tick(), "its copy differs"};
  }
  for (int tick = 0; scene.must_rest && !is_at_rest(world); ++tick) {
    if (auto foul = referee.step()) return foul;
    if (tick == kRestingTime * scene.tick_rate)
      return Foul{Rule::kRest, world.tick(), "it never comes to rest"};
  }
  return std::nullopt;
}

HuntScene shrink(HuntScene scene, Rule rule) {
  // Each change is tried at every index, from the last, and kept if the foul stays.
  const auto try_each = [&](std::size_t first, std::size_t end, const auto& change) {
    bool shrunk = false;
    for (std::size_t i = end; i-- > first;) {
      HuntScene smaller = scene;
      change(smaller, static_cast<std::ptrdiff_t>(i));
      if (const auto foul = play(smaller); foul && foul->rule == rule)
        scene = smaller, shrunk = true;
    }
    return shrunk;
  };
  for (bool shrunk = true; shrunk;) {
    shrunk = try_each(0, scene.level.cars.size(), [](HuntScene& less, std::ptrdiff_t i) {
      leave_out_joints_of(less.level, less.level.cars.begin()[i].name);
      less.level.cars.erase(less.level.cars.begin() + i);
    });
    shrunk |= try_each(scene.arena_props, scene.level.props.size(),
                       [](HuntScene& less, std::ptrdiff_t i) {
                         leave_out_joints_of(less.level, less.level.props.begin()[i].def.name);
                         less.level.props.erase(less.level.props.begin() + i);
                       });
    shrunk |= try_each(0, scene.level.joints.size(), [](HuntScene& less, std::ptrdiff_t i) {
      less.level.joints.erase(less.level.joints.begin() + i);
    });
    shrunk |= try_each(0, scene.pieces.size(), [](HuntScene& less, std::ptrdiff_t i) {
      less.pieces.erase(less.pieces.begin() + i);
    });
  }
  return scene;
}

}  // namespace pileup::hunter
