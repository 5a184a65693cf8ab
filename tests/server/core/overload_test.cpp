// Heaps of props that do not fit the tick, crowds, and long links.
#include <gmock/gmock.h>

#include <random>

#include "pileup/recording/verify.h"
#include "pileup/testing/files.h"
#include "rig.h"

namespace pileup::testing {
namespace {

/// Makes time pass with the work of the islands, as on a machine of some speed.
class CostingMode : public Mode {
 public:
  explicit CostingMode(std::function<void()> spend) : spend_(std::move(spend)) {}
  void join(Match& match, PlayerId player) override { match.spawn(player); }
  void tick(Match& /*match*/) override { spend_(); }

 private:
  std::function<void()> spend_;
};

Level level_with_heap() {
  Level level = flat_level();
  for (int i = 0; i < 10 * 10 * 3; ++i) {
    const int x = i % 10, y = i / 100, z = i / 10 % 10;
    level.props.push_back({{.name = "crate" + std::to_string(i),
                            .shapes = {{.size = {1, 1, 1}}},
                            .pose = {{500.0 + x, 2.5 + y, 500.0 + z}},
                            .mass = 10}});
  }
  return level;
}

TEST(Overload, AHeapFreezesWhileAPlayerFarAwayLosesNothingAndTheReplayVerifies) {
  const TempDir folder;
  std::optional<ServerRig> rig;
  const auto spend = [&] {
    rig->network.advance(std::chrono::nanoseconds(400) * game_of(rig->server).island_work().total);
  };
  ServerOptions options;
  options.replay_dir = folder.path();
  options.modes = {{"costing", [&] { return std::make_unique<CostingMode>(spend); }}};
  rig.emplace(options);
  Guest& guest = rig->join();
  guest.input = Input{{.throttle = 1}};
  rig->server.change_level(prepare_level(level_with_heap()), "costing");

  const auto run_for = [&](int ms) {
    const transport::Time end = rig->network.clock().now() + std::chrono::milliseconds(ms);
    while (rig->network.clock().now() < end) {
      rig->network.advance(std::chrono::microseconds(500));
      rig->server.poll();
      guest.poll();
    }
  };
  run_for(400);  // Until the server has learnt that this machine is slow.
  const ServerStats before = rig->server.stats();
  guest.snapshots = 0;
  run_for(2000);
  const ServerStats after = rig->server.stats();
  EXPECT_NEAR(after.ticks - before.ticks, 120, 1);
  EXPECT_NEAR(guest.snapshots, 40, 1);
  EXPECT_EQ(after.late_ticks, before.late_ticks);
  EXPECT_GT(rig->position_of(guest).z, 3);
  EXPECT_GT(after.frozen_props, 0U);
  EXPECT_GT(after.frozen_ticks, 100U);
  ASSERT_FALSE(after.costliest_islands.empty());
  EXPECT_LT(distance(after.costliest_islands[0].centre, {505, 2, 505}), 8);
  EXPECT_THAT(after.costliest_islands[0].prop, ::testing::StartsWith("crate"));

  rig.reset();
  const CustomMode free{"costing", [] { return std::make_unique<CostingMode>([] {}); }};
  std::uint64_t verified = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    const auto report = verify_replay(file, {.threads = 2, .modes = {free}});
    EXPECT_FALSE(report.first_difference) << report.text();
    verified += report.ticks;
  }
  EXPECT_GT(verified, 130U);
}

TEST(Crowd, PlaysOnAllThreadsAndGetsItsFirstSnapshotsOfARoundInTurn) {
  constexpr std::size_t kGuests = 100;
  ServerRig rig({.threads = 2});
  for (std::size_t i = 0; i < kGuests; ++i) rig.add().input = Input{{.throttle = 1}};
  const auto all = [&](const auto& test) { return std::ranges::all_of(rig.guests, test); };
  ASSERT_TRUE(rig.run_until([&] { return all(std::mem_fn(&Guest::playing)); }));
  ASSERT_TRUE(rig.run_until(
      [&] { return all([](const Guest& guest) { return guest.roster.size() == kGuests; }); }));
  EXPECT_GT(rig.server.stats().serial_seconds, 0);

  rig.guests[0].events.clear();
  rig.server.change_mode("sandbox");
  std::uint64_t most_in_a_tick = 0;
  for (int tick = 0; tick < 10; ++tick) {
    const std::uint64_t before = rig.server.stats().snapshots;
    rig.step();
    most_in_a_tick = std::max(most_in_a_tick, rig.server.stats().snapshots - before);
  }
  EXPECT_LT(most_in_a_tick, kGuests);
  for (Guest& guest : rig.guests) guest.snapshots = 0;
  rig.run(1);
  EXPECT_THAT(rig.guests[0].heard<PlayerInfo>(), ::testing::IsEmpty()) << "no row has changed";
  for (const Guest& guest : rig.guests) {
    EXPECT_EQ(guest.snapshots, 20);
    EXPECT_GT(
        length(rig.server.world().cars().motion(game_of(rig.server).car(guest.player)).velocity),
        1);
  }
}

struct DownloadFigures {
  double mbit_s = 0;
  double sent_share = 0;  ///< Of the level's bytes.
};

DownloadFigures download(std::uint32_t side, const transport::LinkConditions& link) {
  Level level = flat_level();
  std::mt19937 random(1);
  Texture& noise = level.textures.emplace_back(
      Texture{side, side, std::vector<std::uint8_t>(std::size_t{4} * side * side)});
  std::ranges::generate(noise.rgba, [&] { return static_cast<std::uint8_t>(random()); });
  ServerRig rig({}, std::move(level));
  Guest& guest = rig.add();
  guest.downloads = true;
  guest.link = link;
  EXPECT_TRUE(rig.run_until([&] { return guest.world.level_bytes != 0; }));
  const transport::Time asked = rig.network.clock().now();
  EXPECT_TRUE(rig.run_until([&] { return guest.level.size() == guest.world.level_bytes; }));
  EXPECT_EQ(wire::hash_level(guest.level), guest.world.level_hash);
  const auto bytes = static_cast<double>(guest.level.size());
  return {bytes * 8e-6 / transport::to_seconds(rig.network.clock().now() - asked),
          static_cast<double>(rig.server.stats().bytes_out) / bytes};
}

TEST(Downloads, FillALongLink) {
  for (const double loss : {0.0, 1.0}) {
    const DownloadFigures figures = download(1400, {.latency_ms = 200, .loss_percent = loss});
    RecordProperty("mbit_s_at_loss_" + std::to_string(int(loss)), std::to_string(figures.mbit_s));
    EXPECT_GT(figures.mbit_s, loss == 0 ? 12 : 9);
  }
}

TEST(Downloads, DoNotFloodASlowOne) {
  const DownloadFigures figures = download(1024, {.latency_ms = 200, .rate_kbit = 4000});
  EXPECT_GT(figures.mbit_s, 3);
  EXPECT_LT(figures.sent_share, 1.25);
}

}  // namespace
}  // namespace pileup::testing
