#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "pileup/testing/raw_client.h"
#include "pileup/transport/dialler.h"
#include "pileup/transport/listener.h"
#include "pileup/transport/simulation.h"

namespace pileup::transport {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using testing::RawClient;

/// A listener and its clients on a simulated network, with a record of all that each heard.
struct Rig {
  static constexpr Time kStep = 10ms;

  struct Client {
    std::unique_ptr<Dialler> dialler;
    KeyPair keys;
    BadLink* link = nullptr;
    std::vector<std::string> heard;
  };
  /// A client as the listener sees it.
  struct Guest {
    ConnectionId id;
    std::vector<std::string> heard;
    std::optional<Reason> ending;
    std::string ending_text;
    int moves = 0;
  };

  explicit Rig(const ListenerLimits& limits = {})
      : listener(network.open(address), network.clock(), keys, limits) {}

  Client& dial(const LinkConditions& conditions = {}, const Address& from = Address::loopback(),
               DialOptions options = {}) {
    Client& client = clients.emplace_back(Client{.keys = KeyPair::generate()});
    auto link =
        std::make_unique<BadLink>(network.open(from), network.clock(), conditions, clients.size());
    client.link = link.get();
    client.dialler = std::make_unique<Dialler>(std::move(link), network.clock(), address,
                                               client.keys, std::move(options));
    return client;
  }

  Client& join(const LinkConditions& conditions = {}, const Address& from = Address::loopback()) {
    Client& client = dial(conditions, from);
    EXPECT_TRUE(run_until([&] { return guests.contains(client.keys.public_key); }));
    return client;
  }

  /// Returns the raw client once it has reached `last`, and the listener's view of it.
  std::pair<RawClient&, Guest&> join_raw(RawClient::Stage last = RawClient::Stage::kConnected,
                                         const testing::EnetTerms& terms = {}) {
    const KeyPair own = KeyPair::generate();
    RawClient& raw = raws.emplace_back(network.open(), address, last, terms, own);
    EXPECT_TRUE(run_until([&] { return raw.stage() == last; }));
    step();
    return {raw, guests[own.public_key]};
  }

  Guest& guest(const Client& client) { return guests.at(client.keys.public_key); }
  std::uint64_t dropped(Drop why) const {
    return listener.stats().dropped[static_cast<std::size_t>(why)];
  }

  void poll_listener() {
    for (const ListenerEvent& event : listener.poll()) {
      Guest& from = guests[listener.key(event.connection)];
      from.id = event.connection;
      if (event.type == ListenerEventType::kMessage) from.heard.emplace_back(event.data);
      if (event.type == ListenerEventType::kMoved) ++from.moves;
      if (event.type == ListenerEventType::kDisconnected) {
        from.ending = event.reason;
        from.ending_text = event.data;
      }
    }
    listener.flush();
  }

  void step() {
    network.advance(kStep);
    poll_listener();
    for (Client& client : clients) {
      if (!client.dialler) continue;
      for (const Message& message : client.dialler->poll()) client.heard.emplace_back(message.data);
      client.dialler->flush();
    }
    for (RawClient& raw : raws) raw.poll();
  }

  bool run_until(const std::function<bool()>& done, Time limit = 60s) {
    for (Time spent{}; spent < limit && !done(); spent += kStep) step();
    return done();
  }
  void run(Time duration) {
    run_until([] { return false; }, duration);
  }
  Reason ending_of(const Client& client) {
    EXPECT_TRUE(run_until([&] { return client.dialler->state() == Dialler::State::kClosed; }));
    return client.dialler->reason();
  }

  SimulatedNetwork network;
  Address address = Address::v4(192, 0, 2, 1, kDefaultPort);
  KeyPair keys = KeyPair::generate();
  Listener listener;
  std::deque<Client> clients;
  std::deque<RawClient> raws;
  std::map<PublicKey, Guest> guests;
};

}  // namespace pileup::transport
