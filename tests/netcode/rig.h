// The real Server and real Clients on a simulated clock.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "pileup/bots/bot_driver.h"
#include "pileup/sdk/client.h"
#include "pileup/server/game_of.h"
#include "pileup/server/server.h"
#include "pileup/transport/simulation.h"

namespace pileup::netcode {

/// The link that the netcode is promised to be smooth on.
inline constexpr LinkFaults kBadLink{.latency_ms = 150, .jitter_ms = 30, .loss_percent = 5};
inline constexpr double kFrameS = 1.0 / 60;

std::shared_ptr<const PreparedLevel> level_from(const std::string& toml);
/// Open ground 20 km across, with `more` TOML. Players start at the origin, facing +Z.
std::shared_ptr<const PreparedLevel> open_ground(const std::string& more = {});
/// A circuit about 500 m round.
std::shared_ptr<const PreparedLevel> short_circuit();

/// Options for a mode that spawns players in turn at `spawns`, and calls `each_tick`.
ServerOptions scripted_mode(std::vector<Spawn> spawns,
                            std::function<void(Match&)> each_tick = nullptr);

/// A client's own clock, which may run fast or slow.
class SkewedClock final : public transport::Clock {
 public:
  SkewedClock(const transport::Clock& truth, double rate) : truth_(truth), rate_(rate) {}
  transport::Time now() const override {
    return transport::from_seconds(transport::to_seconds(truth_.now()) * rate_);
  }

 private:
  const transport::Clock& truth_;
  double rate_;
};

struct TestPlayer {
  /// The own car in the last frame. Throws if there is none.
  const SceneCar& car() const;
  bool playing() const { return client->state() == ClientState::kPlaying; }
  bool gone() const { return client->state() == ClientState::kDisconnected; }

  std::unique_ptr<SkewedClock> clock;
  std::unique_ptr<Hub> hub;
  std::optional<Client> client;
  std::optional<bots::BotDriver> driver;
  const Scene* scene = nullptr;  ///< The last frame.
  transport::Address address;    ///< Of its newest socket.
  bool stalled = false;          ///< Runs no frames.
  bool cut_off = false;          ///< Nothing gets to it or from it.
};

class NetcodeRig {
 public:
  enum class Wire { kSimulated, kUdp };

  explicit NetcodeRig(std::shared_ptr<const PreparedLevel> level, ServerOptions options = {},
                      Wire wire = Wire::kSimulated);
  ~NetcodeRig() { network.tap = nullptr; }

  /// Another server on the same network and clock.
  Server& add_server(std::shared_ptr<const PreparedLevel> level, ServerOptions options = {});
  /// Ends the first server without a word, and starts another at its address.
  void replace_server(std::shared_ptr<const PreparedLevel> level, ServerOptions options = {});
  std::unique_ptr<Hub> make_hub(const transport::Clock* clock = nullptr,
                                TestPlayer* player = nullptr);

  /// Starts to connect to the first server, unless `options` name another.
  TestPlayer& dial(ClientOptions options = {}, double clock_rate = 1);
  /// Dials, and runs until the player has seen the world. Throws if that fails.
  TestPlayer& join(const ClientOptions& options = {}, double clock_rate = 1);
  TestPlayer& join_and_drive(const ClientOptions& options, DrivingStyle style,
                             std::uint32_t seed = 1);
  /// The player vanishes, as in a crash.
  void kill(TestPlayer& player);

  /// `after_frame` is called 60 times a second, when every player has drawn.
  void run(double seconds, const std::function<void()>& after_frame = nullptr);
  /// Returns whether `done` came true in time.
  bool run_until(const std::function<bool()>& done, double limit_s = 10);

  double now() { return transport::to_seconds(network.clock().now()); }
  Server& server() { return servers_.front(); }
  const Cars& cars() { return server().world().cars(); }
  CarId car_of(const TestPlayer& player) {
    return game_of(server()).car(player.client->session().player);
  }

  /// From now on, remembers every car at every tick.
  void record() { recording_ = true; }
  /// Where the server had a car's centre, or one of its points, at a tick that was recorded.
  Position truth(CarId car, double tick, std::optional<std::size_t> point = {}) const;

  transport::SimulatedNetwork network;
  bool server_stalled = false;
  std::size_t largest_datagram = 0;

 private:
  std::unique_ptr<transport::Socket> open_server_socket(std::uint16_t port);
  void run_frame();
  void poll_servers();

  Wire wire_;
  std::list<Server> servers_;
  bots::RoadMaps maps_;
  std::list<TestPlayer> players_;
  bool recording_ = false;
  std::map<std::uint64_t, std::map<std::uint32_t, CarState>> history_;
};

/// The value that `share` of `values` do not exceed.
double percentile(std::vector<double> values, double share);

}  // namespace pileup::netcode
