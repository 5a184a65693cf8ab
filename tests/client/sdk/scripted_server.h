#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "hub_parts.h"
#include "pileup/physics/error.h"
#include "pileup/physics/world.h"
#include "pileup/sdk/client.h"
#include "pileup/testing/files.h"
#include "pileup/transport/listener.h"
#include "pileup/transport/simulation.h"
#include "pileup/wire/snapshot_encoder.h"
#include "session.h"

namespace pileup::sdk {

inline Level one_triangle_level() {
  Level level;
  level.mesh.vertices = {{-50, 0, -50}, {50, 0, -50}, {0, 0, 50}};
  level.mesh.triangles = {{{0, 1, 2}}};
  return level;
}

/// A Client, and a server that says just what the test tells it to.
class ScriptedServer : public ::testing::Test {
 protected:
  ScriptedServer() { connect(); }

  void connect() {
    client.reset();
    auto parts = std::make_unique<Hub::Parts>();
    parts->clock = &network.clock();
    parts->levels.in_background = static_cast<bool>(background_build);
    if (background_build) parts->levels.build = background_build;
    parts->open_socket = [this](const transport::Address&) { return network.open(); };
    hub.emplace(std::move(parts));
    client.emplace(*hub, ClientOptions{.address = address(), .data_dir = home.path()});
    run(0.2);
  }

  std::string address() const { return listener.socket().local_address().text(); }

  void run(double seconds) {
    for (int frame = 0; frame < seconds * 50; ++frame) {
      network.advance(std::chrono::milliseconds(20));
      for (const transport::ListenerEvent& event : listener.poll()) {
        if (event.type == transport::ListenerEventType::kConnected) connection = event.connection;
        if (event.type == transport::ListenerEventType::kMessage)
          heard.push_back(wire::decode_client_message(event.data));
      }
      listener.flush();
      client->update();
      client->scene();
    }
  }

  void say(const std::vector<wire::ServerEvent>& events) {
    std::string message;
    for (const wire::ServerEvent& event : events) wire::append(event, message);
    listener.send(connection, message, transport::Delivery::kReliable);
    run(0.3);
  }

  static wire::Welcome welcome() {
    return {.capabilities = wire::kAllCapabilities, .physics_version = kPhysicsVersion};
  }

  static wire::WorldStart offer(const std::string& packed) {
    return {1, 0, "../../escape", wire::hash_level(packed), packed.size()};
  }

  void admit(const wire::Welcome& greeting = welcome()) {
    say({greeting, offer(level)});
    if (client->state() == ClientState::kDownloading) say({wire::LevelPiece{0, level}});
    say({wire::Joined{.player = 1}});
    ASSERT_EQ(client->state(), ClientState::kPlaying) << client->ending().message;
  }

  void show_own_car(std::uint64_t tick, const wire::CarTraits& traits, const wire::OwnCar& own) {
    const wire::PackedCar car{wire::pack({own.state.position}, {})};
    std::array entries{wire::CarEntry{.version = version++, .car = &car, .traits = &traits}};
    wire::SnapshotPlan plan{
        .header = {.world = 1, .tick = tick}, .own = &own, .near_cars = entries};
    plan.damage = true;
    wire::SnapshotBuffer buffer;
    listener.send(connection, encoder.encode(plan, buffer), transport::Delivery::kUnreliable);
    run(0.1);
  }

  /// Then connects again, for the next case.
  void expect_bad_data(std::string_view words) {
    EXPECT_EQ(client->ending().cause, Ending::Cause::kBadServerData) << words;
    EXPECT_THAT(client->ending().message, ::testing::HasSubstr(words));
    connect();
  }

  LevelBuilder background_build;
  std::vector<wire::ClientMessage> heard;
  const std::string level = wire::pack_level(one_triangle_level());
  testing::TempDir home;
  transport::SimulatedNetwork network;
  transport::Listener listener{network.open(), network.clock(), transport::KeyPair::generate()};
  transport::ConnectionId connection;
  wire::SnapshotEncoder encoder{60};
  std::uint16_t version = 0;
  std::optional<Hub> hub;
  std::optional<Client> client;
};

}  // namespace pileup::sdk
