#include "rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "hub_parts.h"
#include "pileup/base/log.h"
#include "pileup/import/load_level.h"

namespace pileup::netcode {
namespace {

std::shared_ptr<const PreparedLevel> prepare_text(const std::string& name,
                                                  const std::string& content) {
  LoadedLevel loaded = load_level_from_memory(name, content);
  return prepare_level(std::move(loaded.level), loaded.ground);
}

class ScriptedMode final : public Mode {
 public:
  ScriptedMode(std::vector<Spawn> spawns, std::function<void(Match&)> each_tick)
      : spawns_(std::move(spawns)), each_tick_(std::move(each_tick)) {}

  void join(Match& match, PlayerId player) override {
    match.spawn(player, spawns_[joins_++ % spawns_.size()]);
  }
  void tick(Match& match) override {
    if (each_tick_) each_tick_(match);
  }

 private:
  std::vector<Spawn> spawns_;
  std::function<void(Match&)> each_tick_;
  std::size_t joins_ = 0;
};

}  // namespace

std::shared_ptr<const PreparedLevel> level_from(const std::string& toml) {
  return prepare_text("test.toml", toml);
}

std::shared_ptr<const PreparedLevel> open_ground(const std::string& more) {
  return level_from(
      "name = 'Open'\n[[ground]]\nplane = [20000, 20000]\n[[spawn]]\nposition = [0, 0, 0]\n" +
      more);
}

std::shared_ptr<const PreparedLevel> short_circuit() {
  std::string csv = "x,y,w_right,w_left\n";
  constexpr int kPoints = 100;
  for (int i = 0; i < kPoints; ++i) {
    const double angle = 2 * kPi * i / kPoints;
    csv += fmt::format("{:.3f},{:.3f},7,7\n", 100 * std::cos(angle), 55 * std::sin(angle));
  }
  return prepare_text("oval.csv", csv);
}

ServerOptions scripted_mode(std::vector<Spawn> spawns, std::function<void(Match&)> each_tick) {
  ServerOptions options;
  options.modes = {{"scripted", [=] { return std::make_unique<ScriptedMode>(spawns, each_tick); }}};
  options.settings.rules.mode = "scripted";
  return options;
}

const SceneCar& TestPlayer::car() const {
  const SceneCar* own = scene->find(scene->own_car);
  if (own == nullptr) throw std::runtime_error("the player has no car");
  return *own;
}

NetcodeRig::NetcodeRig(std::shared_ptr<const PreparedLevel> level, ServerOptions options, Wire wire)
    : wire_(wire) {
  static const bool quiet = (log::to_standard_error(log::Level::kError), true);
  static_cast<void>(quiet);
  network.tap = [this](const transport::Address& from, transport::Datagram& datagram) {
    largest_datagram = std::max<std::size_t>(largest_datagram, datagram.size);
    return std::none_of(players_.begin(), players_.end(), [&](const TestPlayer& player) {
      return player.cut_off && (player.address == from || player.address == datagram.peer);
    });
  };
  add_server(std::move(level), std::move(options));
}

std::unique_ptr<transport::Socket> NetcodeRig::open_server_socket(std::uint16_t port) {
  const transport::Address address = transport::Address::loopback(port);
  return wire_ == Wire::kUdp ? transport::open_server_socket(address) : network.open(address);
}

Server& NetcodeRig::add_server(std::shared_ptr<const PreparedLevel> level, ServerOptions options) {
  return servers_.emplace_back(std::move(level), std::move(options), open_server_socket(0),
                               network.clock());
}

void NetcodeRig::replace_server(std::shared_ptr<const PreparedLevel> level, ServerOptions options) {
  const std::uint16_t port = server().port();
  const auto tap = std::exchange(network.tap, [](const auto&, auto&) { return false; });
  servers_.pop_front();
  network.tap = tap;
  servers_.emplace_front(std::move(level), std::move(options), open_server_socket(port),
                         network.clock());
}

std::unique_ptr<Hub> NetcodeRig::make_hub(const transport::Clock* clock, TestPlayer* player) {
  auto parts = std::make_unique<Hub::Parts>();
  parts->clock = clock != nullptr ? clock : &network.clock();
  parts->levels.in_background = false;
  parts->open_socket = [this, player](const transport::Address& server) {
    auto socket = wire_ == Wire::kUdp ? transport::open_client_socket(server) : network.open();
    if (player != nullptr) player->address = socket->local_address();
    return socket;
  };
  return std::make_unique<Hub>(std::move(parts));
}

TestPlayer& NetcodeRig::dial(ClientOptions options, double clock_rate) {
  if (options.address == ClientOptions{}.address) options.address = server().address();
  TestPlayer& player = players_.emplace_back();
  player.clock = std::make_unique<SkewedClock>(network.clock(), clock_rate);
  player.hub = make_hub(player.clock.get(), &player);
  player.client.emplace(*player.hub, options);
  player.scene = &player.client->scene();
  return player;
}

TestPlayer& NetcodeRig::join(const ClientOptions& options, double clock_rate) {
  TestPlayer& player = dial(options, clock_rate);
  const auto seen = [&] { return player.playing() && player.client->stats().snapshots > 1; };
  if (!run_until([&] { return seen() || player.gone(); }, 60) || player.gone()) {
    throw std::runtime_error(fmt::format("cannot join: {} {}", to_string(player.client->state()),
                                         player.client->ending().message));
  }
  return player;
}

TestPlayer& NetcodeRig::join_and_drive(const ClientOptions& options, DrivingStyle style,
                                       std::uint32_t seed) {
  TestPlayer& player = join(options);
  player.driver.emplace(maps_, style, seed);
  return player;
}

void NetcodeRig::kill(TestPlayer& player) {
  player.cut_off = true;
  player.client.reset();
  players_.remove_if([&](const TestPlayer& other) { return &other == &player; });
}

void NetcodeRig::poll_servers() {
  if (server_stalled) return;
  for (Server& each : servers_) each.poll();
  if (!recording_) return;
  const auto [entry, fresh] = history_.try_emplace(game_of(server()).tick());
  if (!fresh) return;
  for (const CarId car : cars().all()) entry->second[car.index] = cars().state(car);
}

void NetcodeRig::run_frame() {
  // Frames are a little longer than ticks, so that tests meet every phase between the two.
  constexpr int kPollsPerFrame = 3;
  for (int i = 0; i < kPollsPerFrame; ++i) {
    network.advance(transport::from_seconds(kFrameS * 1.003 / kPollsPerFrame));
    poll_servers();
  }
  for (TestPlayer& player : players_) {
    if (player.stalled) continue;
    if (player.driver) player.driver->drive(*player.client, player.hub->now());
    player.client->update();
    player.scene = &player.client->scene();
  }
}

void NetcodeRig::run(double seconds, const std::function<void()>& after_frame) {
  for (const double end = now() + seconds; now() < end;) {
    run_frame();
    if (after_frame) after_frame();
  }
}

bool NetcodeRig::run_until(const std::function<bool()>& done, double limit_s) {
  for (const double end = now() + limit_s; !done(); run_frame()) {
    if (now() > end) return false;
  }
  return true;
}

Position NetcodeRig::truth(CarId car, double tick, std::optional<std::size_t> point) const {
  const auto at = [&](std::uint64_t whole) {
    const CarState& state = history_.at(whole).at(car.index);
    return point ? state.position + state.points[*point] : state.position;
  };
  const auto before = static_cast<std::uint64_t>(tick);
  return lerp(at(before), at(before + 1), tick - static_cast<double>(before));
}

double percentile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values.at(static_cast<std::size_t>(std::ceil(share * (values.size() - 1))));
}

}  // namespace pileup::netcode
