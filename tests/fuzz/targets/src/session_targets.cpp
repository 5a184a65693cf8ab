// Messages and snapshots: each decoder alone, and then a whole server and a whole client.
#include "hub_parts.h"
#include "parts.h"
#include "pileup/physics/world.h"
#include "pileup/sdk/client.h"
#include "pileup/server/server.h"
#include "pileup/testing/wire_client.h"
#include "pileup/transport/listener.h"
#include "pileup/transport/simulation.h"

namespace pileup::fuzz {
namespace {

using Transcript = std::vector<testing::WireClient::Said>;

constexpr transport::Time kFuzzTick = std::chrono::microseconds(16'667);

struct SmallServer {
  static const std::shared_ptr<const PreparedLevel>& level() {
    static const auto prepared = prepare_level(*sample_level());
    return prepared;
  }
  void tick() {
    network.advance(kFuzzTick);
    server.poll();
  }
  transport::Address address() const { return transport::Address::loopback(server.port()); }

  transport::SimulatedNetwork network;
  Server server{level(), {.settings = {.rules = {.cars = 1}}}, network.open(), network.clock()};
};

struct Conversation {
  Transcript up;
  Transcript down;
};

/// A short real session, in which every kind of message is sent.
const Conversation& conversation() {
  static const Conversation recorded = [] {
    SmallServer small;
    testing::WireClient client(small.network.open(), small.network.clock(), small.address(),
                               {.capabilities = wire::kAllCapabilities,
                                .physics_version = kPhysicsVersion,
                                .name = "Ada",
                                .colour = Colour{}});
    const std::vector<wire::ClientMessage> messages{wire::Say{"hello"},
                                                    wire::Say{"/help"},
                                                    wire::Say{"/votekick Ada"},
                                                    wire::Choose{.name = "Bo", .car = "van"},
                                                    wire::Focus{1, Position{1, 2, 3}},
                                                    wire::Tune{sample_level()->specs[0]},
                                                    GameMessage{"name", "data"}};
    for (std::size_t tick = 0; tick < 64; ++tick) {
      small.tick();
      client.read();
      if (client.joined && tick % 4 == 0)
        client.drive({.controls = {.throttle = 1}, .buttons = kButtonFire, .aim = {0, 0.2F, 1}});
      if (tick >= 20 && tick - 20 < messages.size()) client.send(messages[tick - 20]);
    }
    require(client.joined, "a client can join");
    return Conversation{client.said, client.heard};
  }();
  return recorded;
}

Seeds each_message(const Transcript& transcript, transport::Delivery delivery) {
  Seeds seeds;
  for (const auto& said : transcript)
    if (said.delivery == delivery) seeds.push_back(said.data);
  return seeds;
}

Seeds whole_script(const Transcript& transcript) {
  std::string script;
  for (const auto& said : transcript)
    script += step(static_cast<int>(said.delivery) + 2, said.data);
  return {script};
}

/// The low bit of an action says how its data is sent, and the next two how many ticks pass.
transport::Delivery delivery_of(const Step& step) {
  const bool fits = step.data.size() <= transport::kMaxUnreliableBytes;
  return step.action % 2 == 0 && fits ? transport::Delivery::kUnreliable
                                      : transport::Delivery::kReliable;
}
int ticks_of(const Step& step) { return step.action >> 1 & 3; }

void run_client_message(std::string_view input) {
  const wire::ClientMessage message = wire::decode_client_message(input);
  if (message.index() != 0) wire::encode(message);
}

void run_server_message(std::string_view input) {
  std::string again;
  for (const wire::ServerEvent& event : wire::decode_server_message(input))
    wire::append(event, again);
}

Seeds server_message_seeds() {
  Seeds seeds = each_message(conversation().down, transport::Delivery::kReliable);
  const Level& level = *sample_level();
  const std::vector<wire::ServerEvent> rare{
      wire::PlayerLeft{1},
      wire::ResultsComplete{1},
      ScreenText{"banner", "Go", 2},
      GameMessage{"name", "data"},
      wire::SpecChange{1, level.specs[1]},
      wire::FieldUpdate{CarId{0, 1}, {"name", "value"}},
      wire::PropAdded{{9, 1}, level.props[2]},
      wire::PropPose{{9, 1}, 5},
      wire::JointUpdate{{1, 1}, false, false, level.joints[0].def, {{{}, {PropId{9, 1}}}}},
      wire::PropRemoved{{1, 1}}};
  seeds.emplace_back();
  for (const wire::ServerEvent& event : rare) wire::append(event, seeds.back());
  return seeds;
}

void run_inputs(std::string_view input) {
  wire::InputMessage message;
  if (!wire::decode_inputs(input, 1000, message)) return;
  for (std::size_t i = 0; i < message.count; ++i) {
    const Controls controls = wire::unpack(message.inputs.at(i)).controls;
    require(
        std::abs(controls.throttle) <= 1 && std::abs(controls.steer) <= 1 && controls.brake <= 1,
        "controls are in range");
  }
}

void run_snapshots(std::string_view input) {
  wire::SnapshotDecoder decoder(60, true);
  decoder.start_world(1);
  wire::Snapshot snapshot;
  for (const Step& step : steps_of(input)) {
    if (!decoder.decode(step.data, snapshot)) continue;
    for (const wire::CarUpdate& car : snapshot.cars) {
      require(car.slot < wire::kSlots, "a slot is in range");
      for (const Vec3 point : wire::points_of(car, sample_level()->specs[0]))
        require(is_finite(point), "points are finite");
    }
  }
}

Seeds snapshot_seeds() {
  Transcript snapshots = conversation().down;
  std::erase_if(snapshots,
                [](auto& said) { return said.delivery == transport::Delivery::kReliable; });
  return whole_script(snapshots);
}

void run_server_session(std::string_view input) {
  SmallServer small;
  transport::Dialler dialler(small.network.open(), small.network.clock(), small.address(),
                             transport::KeyPair::generate());
  const auto run = [&](int ticks) {
    for (int i = 0; i < ticks; ++i) {
      dialler.flush();
      small.tick();
      dialler.poll();
    }
  };
  for (int i = 0; i < 100 && dialler.state() == transport::Dialler::State::kConnecting; ++i) run(1);
  try {
    for (const Step& step : steps_of(input)) {
      if (dialler.state() != transport::Dialler::State::kConnected) break;
      dialler.send(step.data, delivery_of(step));
      run(ticks_of(step));
    }
    dialler.close();
    run(2);
  } catch (const std::runtime_error& error) {
    require(false, error.what());  // Not even an InputError may leave a server's tick.
  }
}

void run_client_session(std::string_view input) {
  transport::SimulatedNetwork network;
  transport::Listener listener(network.open(), network.clock(), transport::KeyPair::generate());
  auto parts = std::make_unique<Hub::Parts>();
  parts->clock = &network.clock();
  parts->levels.in_background = false;
  parts->open_socket = [&](const transport::Address&) { return network.open(); };
  Hub hub(std::move(parts));
  Client client(hub, {.address = listener.socket().local_address().text(), .resume = false});
  transport::ConnectionId connection;
  const auto run = [&](int ticks) {
    for (int i = 0; i < ticks; ++i) {
      network.advance(kFuzzTick);
      for (const transport::ListenerEvent& event : listener.poll()) connection = event.connection;
      listener.flush();
      client.set_input({.controls = {.throttle = 1}});
      client.update();
      const Scene& scene = client.scene();
      for (const SceneCar& car : scene.cars)
        require(car.spec < scene.specs.size() && is_finite(car.points[0]), "a car can be drawn");
      client.surroundings(50);
    }
  };
  for (int i = 0; i < 100 && !connection; ++i) run(1);
  try {
    for (const Step& step : steps_of(input)) {
      if (client.state() == ClientState::kDisconnected) break;
      listener.send(connection, step.data, delivery_of(step));
      run(ticks_of(step));
    }
  } catch (const std::runtime_error& error) {
    require(false, error.what());  // Bad data ends the session, and is never thrown at the viewer.
  }
}

Seeds client_session_seeds() {
  const std::string script = whole_script(conversation().down)[0];
  return {script, script + step(7, server_message_seeds().back()) + step(6) + step(6)};
}

}  // namespace

std::vector<Target> session_targets() {
  using transport::Delivery;
  return {
      {"client_message", run_client_message,
       [] { return each_message(conversation().up, Delivery::kReliable); }},
      {"server_message", run_server_message, server_message_seeds},
      {"inputs", run_inputs, [] { return each_message(conversation().up, Delivery::kUnreliable); }},
      {"snapshots", run_snapshots, snapshot_seeds},
      {"server_session", run_server_session, [] { return whole_script(conversation().up); }},
      {"client_session", run_client_session, client_session_seeds}};
}

}  // namespace pileup::fuzz
