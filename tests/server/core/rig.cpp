#include "rig.h"

namespace pileup::testing {

Level flat_level(std::string name) {
  Level level{std::move(name)};
  level.mesh.vertices = {{-3000, 0, -3000}, {3000, 0, -3000}, {3000, 0, 3000}, {-3000, 0, 3000}};
  level.mesh.triangles = {{{0, 1, 2}}, {{0, 2, 3}}};
  for (int i = 0; i < 16; ++i) level.spawns.push_back({{i * 20.0, 0, 0}});
  return level;
}

void Guest::send(const wire::ClientMessage& message) const {
  dialler->send(wire::encode(message), transport::Delivery::kReliable);
}

void Guest::send_inputs(std::uint64_t newest_tick, std::span<const Input> inputs) {
  std::string bytes;
  wire::encode_inputs(acknowledges ? decoder.ack() : std::nullopt, newest_tick, inputs, bytes);
  dialler->send(bytes, transport::Delivery::kUnreliable);
}

void Guest::poll() {
  for (const transport::Message& message : dialler->poll()) {
    if (message.delivery == transport::Delivery::kUnreliable) {
      take_snapshot(message.data);
      continue;
    }
    for (const wire::ServerEvent& event : wire::decode_server_message(message.data)) take(event);
  }
  if (hello && !greeted_ && dialler->state() == transport::Dialler::State::kConnected) {
    greeted_ = true;
    send(*hello);
  }
  dialler->flush();
}

void Guest::take_snapshot(std::string_view message) {
  if (!decoder.decode(message, snapshot)) return;
  ++snapshots;
  for (const wire::PropGone& gone : snapshot.props_gone) props.erase(gone.slot);
  for (const wire::PropUpdate& prop : snapshot.props) props[prop.slot] = prop;
  const std::vector<Input> inputs(input ? 8 : 0, input.value_or(Input{}));
  send_inputs(snapshot.header.tick + 8, inputs);
}

void Guest::take(const wire::ServerEvent& event) {
  if (const auto* piece = std::get_if<wire::LevelPiece>(&event)) {
    EXPECT_EQ(piece->offset, level.size());
    level += piece->data;
    if (level.size() == world.level_bytes && gets_ready) send(wire::Ready{world.world});
    return;
  }
  events.push_back(event);
  if (const auto* welcome = std::get_if<wire::Welcome>(&event))
    decoder = wire::SnapshotDecoder(60, (welcome->capabilities & wire::kCapabilityDamage) != 0);
  if (const auto* start = std::get_if<wire::WorldStart>(&event)) {
    world = *start;
    decoder.start_world(world.world);
    standings.clear();
    props.clear();
    level.clear();
    if (downloads) send(wire::LevelRequest{world.level_hash});
    if (!downloads && gets_ready) send(wire::Ready{world.world});
  }
  if (const auto* joined = std::get_if<wire::Joined>(&event)) player = joined->player;
  if (const auto* info = std::get_if<PlayerInfo>(&event)) roster[info->id] = *info;
  if (const auto* left = std::get_if<wire::PlayerLeft>(&event)) {
    roster.erase(left->player);
    standings.erase(left->player);
  }
  if (const auto* row = std::get_if<Standing>(&event)) {
    standings[row->player] = *row;
    if (row->place == 0) standings.erase(row->player);
  }
}

ServerRig::ServerRig(ServerOptions options, Level level)
    : server(prepare_level(std::move(level)), std::move(options), network.open(address),
             network.clock()) {}

Guest& ServerRig::add(std::string name) {
  Guest& guest = guests.emplace_back();
  guest.hello = {.capabilities = wire::kAllCapabilities,
                 .physics_version = kPhysicsVersion,
                 .name = std::move(name)};
  return guest;
}

bool ServerRig::settle(Guest& guest) {
  step();
  EXPECT_TRUE(run_until([&] { return guest.playing() || guest.closed(); }));
  return !guest.closed();
}

Guest& ServerRig::join(std::string name) {
  Guest& guest = add(std::move(name));
  EXPECT_TRUE(settle(guest)) << guest.dialler->reason_text();
  return guest;
}

transport::Reason ServerRig::fate(Guest& guest) {
  step();
  EXPECT_TRUE(run_until([&] { return guest.closed(); }));
  return guest.dialler->reason();
}

Position ServerRig::position_of(const Guest& guest) const {
  return server.world().cars().motion(game_of(server).car(guest.player)).position;
}

void ServerRig::step() {
  network.advance(kTick);
  running = server.poll();
  for (Guest& guest : guests) {
    if (!guest.bad_link) {
      auto link = std::make_unique<transport::BadLink>(network.open(guest.address), network.clock(),
                                                       guest.link, guests.size());
      guest.bad_link = link.get();
      guest.dialler = std::make_unique<transport::Dialler>(std::move(link), network.clock(),
                                                           address, guest.keys);
    }
    if (!guest.closed()) guest.poll();
  }
}

void ServerRig::run(double seconds) {
  run_until([] { return false; }, seconds);
}

bool ServerRig::run_until(const std::function<bool()>& done, double seconds) {
  for (int i = 0; i < seconds * 60 && !done(); ++i) step();
  return done();
}

}  // namespace pileup::testing
