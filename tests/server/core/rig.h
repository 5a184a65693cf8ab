// A server on a simulated network, and clients that speak the protocol with no SDK in between.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "pileup/server/game_of.h"
#include "pileup/server/server.h"
#include "pileup/transport/dialler.h"
#include "pileup/transport/simulation.h"
#include "pileup/wire/messages.h"
#include "pileup/wire/snapshot.h"

namespace pileup::testing {

Level flat_level(std::string name = "flat");

/// Joins by itself, acknowledges snapshots and keeps every event.
struct Guest {
  void poll();
  void send(const wire::ClientMessage& message) const;
  void send_inputs(std::uint64_t newest_tick, std::span<const Input> inputs);

  bool playing() const { return player != 0 && snapshots > 0; }
  bool closed() const { return !dialler || dialler->state() == transport::Dialler::State::kClosed; }
  template <class Event>
  std::vector<Event> heard() const {
    std::vector<Event> found;
    for (const wire::ServerEvent& event : events) {
      if (const Event* wanted = std::get_if<Event>(&event)) found.push_back(*wanted);
    }
    return found;
  }

  std::optional<wire::Hello> hello;
  transport::KeyPair keys = transport::KeyPair::generate();
  transport::LinkConditions link;
  transport::Address address = transport::Address::loopback();
  bool downloads = false;
  bool gets_ready = true;
  bool acknowledges = true;
  std::optional<Input> input;  ///< Sent for the ticks just ahead, while it is set.

  std::unique_ptr<transport::Dialler> dialler;
  transport::BadLink* bad_link = nullptr;
  std::vector<wire::ServerEvent> events;
  wire::WorldStart world;
  std::string level;
  PlayerId player = 0;
  std::map<PlayerId, PlayerInfo> roster;
  std::map<PlayerId, Standing> standings;
  wire::SnapshotDecoder decoder{60};
  wire::Snapshot snapshot;
  int snapshots = 0;
  std::map<std::uint16_t, wire::PropUpdate> props;  ///< By slot.

 private:
  void take(const wire::ServerEvent& event);
  void take_snapshot(std::string_view message);

  bool greeted_ = false;
};

struct ServerRig {
  static constexpr transport::Time kTick =
      transport::Time(std::chrono::seconds(1)) / 60 + transport::Time(1);

  explicit ServerRig(ServerOptions options = {}, Level level = flat_level());

  /// Adds a guest, which dials at the next step. Set it up before then.
  Guest& add(std::string name = "guest");
  /// Waits until the guest plays or is refused, and returns whether it plays.
  bool settle(Guest& guest);
  Guest& join(std::string name = "guest");
  /// Waits until the guest is put out, and returns why.
  transport::Reason fate(Guest& guest);
  Position position_of(const Guest& guest) const;

  void step();
  void run(double seconds);
  bool run_until(const std::function<bool()>& done, double seconds = 30);

  transport::SimulatedNetwork network;
  transport::Address address = transport::Address::v4(192, 0, 2, 1, transport::kDefaultPort);
  Server server;
  std::deque<Guest> guests;
  bool running = true;
};

}  // namespace pileup::testing
