// The tick's time, and the thread that runs it.
#include <future>
#include <thread>

#include "rig.h"

namespace pileup::testing {
namespace {

/// Makes each tick take `*cost` on the simulated clock.
class SlowMode : public Mode {
 public:
  SlowMode(transport::ManualClock& clock, const transport::Time& cost)
      : clock_(clock), cost_(cost) {}
  void tick(Match& /*match*/) override { clock_.advance(cost_); }

 private:
  transport::ManualClock& clock_;
  const transport::Time& cost_;
};

TEST(Tick, DoesNotDriftHoweverUnevenlyItIsPolled) {
  ServerOptions options;
  options.settings.rules.cars = 1;
  ServerRig rig(options);
  rig.server.poll();
  for (int i = 0; i < 30'000; ++i) {
    rig.network.advance(std::chrono::milliseconds(i % 2 == 0 ? 7 : 13));
    rig.server.poll();
  }
  const ServerStats stats = rig.server.stats();
  EXPECT_EQ(stats.ticks, 300U * 60 + 1);
  EXPECT_EQ(stats.late_ticks, 0U);
}

TEST(Tick, AStallIsCaughtUpOnlySoFarAndIsReported) {
  ServerRig rig;
  Guest& guest = rig.join();
  const std::uint64_t before = rig.server.stats().ticks;
  rig.network.advance(std::chrono::seconds(3));
  rig.server.poll();
  const ServerStats stats = rig.server.stats();
  EXPECT_EQ(stats.ticks - before, 16U);
  EXPECT_EQ(stats.skipped_ticks, 164U);
  EXPECT_EQ(stats.snapshot_slowdown, 1);
  rig.run(2);
  EXPECT_GE(stats.late_ticks, 14U);
  EXPECT_EQ(guest.heard<wire::ServerLoad>().back().late_ticks, stats.late_ticks);
}

TEST(Tick, AnEmptyServerTakesNoneAndOwesNone) {
  ServerRig rig;
  rig.run(30);
  EXPECT_EQ(rig.server.stats().ticks, 1U);
  rig.join().dialler->close();
  rig.run(1);
  const std::uint64_t ticks = rig.server.stats().ticks;
  rig.run(30);
  EXPECT_EQ(rig.server.stats().ticks, ticks);
  EXPECT_EQ(rig.server.stats().late_ticks, 0U);
}

TEST(Tick, OverloadThinsSnapshotsUntilItPasses) {
  transport::Time cost{};
  transport::ManualClock* clock = nullptr;
  ServerOptions options;
  options.modes = {{"slow", [&] { return std::make_unique<SlowMode>(*clock, cost); }}};
  ServerRig rig(options);
  clock = &rig.network.clock();
  rig.server.change_mode("slow");
  Guest& guest = rig.join();

  cost = std::chrono::milliseconds(16);
  for (int i = 0; i < 1000; ++i) {
    rig.network.advance(std::chrono::microseconds(100));
    rig.server.poll();
    guest.poll();
  }
  EXPECT_GT(guest.snapshot.header.interval, 3U);
  EXPECT_EQ(rig.server.stats().skipped_ticks, 0U);
  EXPECT_NEAR(rig.server.stats().tick_p50_ms, 16, 0.01);

  cost = {};
  rig.run(6);
  EXPECT_EQ(guest.snapshot.header.interval, 3U);
}

TEST(Tick, TasksAreBoundedAndOneThatThrowsStopsNoOther) {
  ServerRig rig;
  int done = 0;
  EXPECT_TRUE(rig.server.post([] { throw std::runtime_error("on purpose"); }));
  for (int i = 0; i < 2000; ++i) rig.server.post([&] { ++done; });
  rig.step();
  EXPECT_EQ(done, 1023);
}

TEST(Run, ServesRealClientsAndOtherThreadsUntilItIsStopped) {
  ServerOptions options{.bind = "127.0.0.1", .port = 0, .threads = 2};
  const auto level = prepare_level(flat_level());
  Server server(level, options);
  options.port = server.port();
  EXPECT_THROW(Server(level, options), std::runtime_error);

  const transport::Address address = transport::Address::loopback(options.port);
  std::thread ticking([&] { server.run(); });
  Guest guest;
  guest.hello.emplace();
  guest.dialler = std::make_unique<transport::Dialler>(
      transport::open_client_socket(address), transport::real_clock(), address, guest.keys);
  const auto poll_until = [&](const auto& done) {
    for (int i = 0; i < 30'000 && !done() && !guest.closed(); ++i) {
      guest.poll();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  };
  poll_until([&] { return guest.playing(); });
  std::promise<std::size_t> players;
  server.post([&] { players.set_value(server.players().size()); });
  EXPECT_EQ(players.get_future().get(), 1U);
  server.stop();
  ticking.join();
  poll_until([] { return false; });
  EXPECT_EQ(guest.dialler->reason(), transport::Reason::kShutdown);
}

}  // namespace
}  // namespace pileup::testing
