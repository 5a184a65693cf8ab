#include "feel.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "pileup/import/load_level.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

constexpr std::uint64_t kEpisodeTicks = 720, kSettleTicks = 90;
constexpr std::array kSeats{1, 2, 8, 1, 3, 3, 2};
constexpr float kVisibleJumpM = 0.1F;

Spawn start_of(FeelScene scene, int seat) {
  const double place = seat;
  switch (scene) {
    case FeelScene::kRub: return {{place * 2.4, 0, 0}};
    case FeelScene::kDerby: {
      const float angle = static_cast<float>(seat) * kPi / 4;
      return {Position{} + heading_direction(angle) * 16, angle - kPi};
    }
    case FeelScene::kBrake:
    case FeelScene::kSwerve: return seat == 0 ? Spawn{} : Spawn{{3.5, 0, seat == 1 ? 12.0 : 110.0}};
    case FeelScene::kPass: return {{place * 3.5, 0, place * 35}};
    default: return {};
  }
}

Level level_of(FeelScene scene) {
  Level level{.name = "Feel", .spawns = {{{0, 0, -50}}}};
  const auto quad = [&](Position p, Vec3 u, Vec3 v) {
    const auto first = static_cast<std::uint32_t>(level.mesh.vertices.size());
    level.mesh.vertices.insert(level.mesh.vertices.end(), {p, p + u, p + u + v, p + v});
    level.mesh.triangles.push_back({{first, first + 1, first + 2}});
    level.mesh.triangles.push_back({{first, first + 2, first + 3}});
  };
  quad({-200, 0, -100}, {400, 0, 0}, {0, 0, 900});
  const auto post = [](int i) { return heading_direction(static_cast<float>(i) * kPi / 6) * 24; };
  for (int i = 0; scene == FeelScene::kDerby && i < 12; ++i)
    quad(Position{} + post(i), post(i + 1) - post(i), {0, 4, 0});
  for (int i = 0; scene == FeelScene::kCrates && i < 30; ++i) {
    const int column = i % 3 - 1, layer = i / 3 % 2, wall = i / 6;
    const Position at{column * 1.05, 0.5 + layer, 14.0 + wall * 10};
    level.props.push_back({{.shapes = {{}}, .pose = {at}, .mass = 25}, {}});
  }
  return level;
}

Controls drive_at(const SceneCar& car, Position target, float speed) {
  const Quat to_car = inverse(car.pose.rotation);
  const float now = rotate(to_car, car.velocity).z;
  const float bearing = heading_of(rotate(to_car, target - car.pose.position));
  return {.throttle = std::clamp((speed - now) * 0.5F, 0.0F, 1.0F),
          .steer = std::clamp(-3 * bearing, -1.0F, 1.0F),
          .brake = std::clamp((now - speed - 1) * 0.5F, 0.0F, 1.0F)};
}

/// Each driver goes by their own picture.
Controls scripted_controls(FeelScene scene, int seat, const Scene& seen, const SceneCar& car) {
  const double t = std::fmod(seen.tick, kEpisodeTicks) / 60;
  const Position here = car.pose.position;
  const auto lane = [&](double x, float speed) {
    return drive_at(car, {x, 0, here.z + 14}, speed);
  };
  const SceneCar& nearest = *std::ranges::min_element(seen.cars, {}, [&](const SceneCar& other) {
    return other.id == car.id ? 1e9 : distance(other.pose.position, here);
  });
  const auto ahead = static_cast<float>(nearest.pose.position.z - here.z);
  switch (scene) {
    case FeelScene::kOpen: return lane(6 * std::sin(t * 1.3), 35);
    case FeelScene::kRub:  // The rival leans in and backs off; the own car holds its line.
      if (seat == 1) return lane(std::fmod(t, 1.6) < 1 ? -0.5 : 3, 25);
      return lane(0.8, 25 + std::clamp(ahead, -3.0F, 3.0F));
    case FeelScene::kDerby:  // All charge the middle, back out, and then half go for the nearest.
      if (std::fmod(t + seat * 0.1, 6) > 3.8) return {-1, seat % 2 == 1 ? 0.2F : -0.2F};
      if (t > 6 && seat % 2 == 0) return drive_at(car, nearest.pose.position, 18);
      return drive_at(car, Position{} + heading_direction(static_cast<float>(seat) * 2.4F) * 3, 18);
    case FeelScene::kPass: return lane(seat * 3.5, seat == 0 ? 32 : 22);
    case FeelScene::kCrates: return lane(0.7 * std::sin(t), 8);
    default: break;
  }
  if (seat == 0)
    return lane(0, std::clamp(length(nearest.velocity) + (ahead - 12) * 0.7F, 0.0F, 32.0F));
  if (scene == FeelScene::kBrake)
    return t > 5 && std::fmod(t - 5, 3.5) < 1 ? Controls{.brake = 1} : lane(3.5, 25);
  return lane(t > 4 && std::fmod(t - 4, 2.4) < 1.2 ? 8.5 : 3.5, 25);
}

void line_up(Match& match, const std::vector<Spawn>& spawns) {
  Props& props = match.world().props();
  for (const PropId prop : props.all()) props.set_state(prop, {props.def(prop).pose});
  Cars& cars = match.world().cars();
  for (const CarId car : cars.all()) {
    cars.reset(car, spawns[car.index]);
    cars.repair(car);
  }
}

std::uint64_t tick_of(Match& match) {
  return match.round().phase_start_tick + match.world().tick();
}

Feel measure_field(const LinkFaults& link, double seconds) {
  constexpr std::uint32_t kRivals = 40;
  LoadedLevel circuit = load_level("circuit");
  const std::vector<RoutePoint>& route = circuit.level.route.points;
  std::vector<Spawn> spawns;
  for (std::size_t i = 0; i <= kRivals; ++i) {
    const std::size_t at = i * route.size() / (2 * std::size_t{kRivals});
    spawns.push_back({route[at].position, heading_of(route[at + 1].position - route[at].position)});
  }
  std::swap(spawns.back(), spawns[kRivals / 2]);  // The player joins last.
  FeelMeter meter;
  ServerOptions options =
      scripted_mode(spawns, [&](Match& match) { meter.note_truth(match.world(), tick_of(match)); });
  options.settings.rules.cars = kRivals;
  NetcodeRig rig(prepare_level(std::move(circuit.level), circuit.ground), options);
  const TestPlayer& player = rig.join_and_drive({.faults = link}, DrivingStyle::kRace);
  rig.run(3);
  rig.run(seconds, [&] { meter.note_frame(*player.scene, player.client->stats()); });
  return meter.finish();
}

}  // namespace

void FeelMeter::note_truth(const World& world, std::uint64_t tick) {
  auto& places = truth_[tick];
  for (const CarId car : world.cars().all())
    places[sdk::key_of(car)] = world.cars().motion(car).position;
  for (const PropId prop : world.props().all())
    places[sdk::key_of(prop)] = world.props().pose(prop).position;
}

void FeelMeter::note_frame(const Scene& scene, const NetStats& stats) {
  ++frames_;
  feel_.lead_ticks.push_back(scene.tick - static_cast<double>(truth_.rbegin()->first));
  if (std::exchange(snapshots_, stats.snapshots) != stats.snapshots)
    feel_.corrections.push_back(stats.correction_m);

  const std::map<sdk::BodyKey, DrawnBody> before = std::exchange(last_frame_, {});
  std::set<DrawnAccuracy*> jumped;
  const auto note = [&](DrawnAccuracy& group, const auto& body) {
    const sdk::BodyKey key = sdk::key_of(body.id);
    drawn_.push_back(
        last_frame_[key] = {&group, key, scene.tick, body.pose.position, body.velocity});
    const auto last = before.find(key);
    if (last == before.end()) return;
    const DrawnBody& was = last->second;
    const auto seconds = static_cast<float>((scene.tick - was.tick) / scene.tick_rate);
    const Vec3 explained = (body.velocity + was.velocity) * (seconds / 2);
    if (length(body.pose.position - was.position - explained) > kVisibleJumpM)
      jumped.insert(&group);
  };
  const Position own = scene.find(scene.own_car)->pose.position;
  for (const SceneCar& car : scene.cars) {
    const double away = distance(car.pose.position, own);
    if (away < 30) note(car.id == scene.own_car ? feel_.own : feel_.rivals, car);
    if (away > 60) note(feel_.far, car);
  }
  for (const SceneProp& prop : scene.props) {
    if (distance(prop.pose.position, own) < 10 && length(prop.velocity) > 0.1F)
      note(prop.origin ? feel_.debris : feel_.rivals, prop);
  }
  for (DrawnAccuracy* group : jumped) ++group->jumps_per_minute;
}

Feel FeelMeter::finish() {
  for (const DrawnBody& body : drawn_) {
    const auto tick = static_cast<std::uint64_t>(body.tick);
    // A loose part is still drawn for a moment after the server has removed it.
    if (!truth_.contains(tick + 1) || !truth_.at(tick + 1).contains(body.key) ||
        !truth_.at(tick).contains(body.key))
      continue;
    const Position real = lerp(truth_.at(tick).at(body.key), truth_.at(tick + 1).at(body.key),
                               body.tick - static_cast<double>(tick));
    body.group->errors.push_back(distance(real, body.position));
  }
  for (DrawnAccuracy* group : {&feel_.own, &feel_.rivals, &feel_.debris, &feel_.far})
    group->jumps_per_minute *= 3600.0 / frames_;
  return std::move(feel_);
}

Feel measure_feel(FeelScene scene, const LinkFaults& link, double seconds) {
  if (scene == FeelScene::kField) return measure_field(link, seconds);
  const int seats = kSeats.at(static_cast<std::size_t>(scene));
  std::vector<Spawn> spawns(seats);
  for (int seat = 0; seat < seats; ++seat) spawns[seat] = start_of(scene, seat);
  FeelMeter meter;
  ServerOptions options = scripted_mode(spawns, [&](Match& match) {
    const std::uint64_t tick = tick_of(match);
    meter.note_truth(match.world(), tick);
    if (tick % kEpisodeTicks == 0) line_up(match, spawns);
  });
  options.settings.rules.ghost_s = 0;
  NetcodeRig rig(prepare_level(level_of(scene)), options);
  std::vector<TestPlayer*> players(seats);
  for (int seat = 0; seat < seats; ++seat)
    players[seat] = &rig.join({.faults = seat == 0 ? link : LinkFaults{}});
  const TestPlayer& player = *players[0];
  rig.run_until([&] { return player.scene->tick >= kEpisodeTicks; }, 20);

  rig.run(seconds, [&] {
    for (int seat = 0; seat < seats; ++seat) {
      TestPlayer& driver = *players[seat];
      driver.client->set_input({scripted_controls(scene, seat, *driver.scene, driver.car())});
    }
    const double phase = std::fmod(player.scene->tick, kEpisodeTicks);
    if (phase < kSettleTicks || phase > kEpisodeTicks - 2) return meter.skip_frame();
    meter.note_frame(*player.scene, player.client->stats());
  });
  return meter.finish();
}

}  // namespace pileup::netcode
