// What reaches a client of the world, and what that costs.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "rig.h"

namespace pileup::netcode {
namespace {

/// Cars that circle on a grid round the origin, 16 m apart.
std::string circling_cars(int side) {
  std::string toml;
  for (int i = 0; i < side * side; ++i) {
    toml += fmt::format(
        "[[car]]\nname = 'c{}'\nposition = [{}, 0, {}]\n"
        "controls = [{{ at = 0, throttle = 0.15, steer = 1 }}]\n",
        i, 16 * (i % side - side / 2) + 13, 16 * (i / side - side / 2) + 8);
  }
  return toml;
}

struct Rates {
  double kbit_down, kbit_up, snapshot_hz;
};

Rates measure_rates(NetcodeRig& rig, TestPlayer& player, double seconds,
                    const std::function<void()>& after_frame = nullptr) {
  const NetStats before = player.client->stats();
  rig.run(seconds, after_frame);
  const NetStats after = player.client->stats();
  return {(after.bytes_down - before.bytes_down) * 0.008 / seconds,
          (after.bytes_up - before.bytes_up) * 0.008 / seconds,
          (after.snapshots - before.snapshots) / seconds};
}

TEST(Budget, HoldsInACrowdedWorldWithRestlessInputs) {
  std::string crates;
  for (int i = 0; i < 150; ++i) {
    crates += fmt::format("[[prop]]\nsphere = 0.4\nposition = [{}, 2, {}]\nvelocity = [1, 0, 2]\n",
                          3 * (i % 15) + 4, 3 * (i / 15) + 4);
  }
  NetcodeRig rig(open_ground(circling_cars(30) + crates));
  TestPlayer& player = rig.join({.faults = {.latency_ms = 200}});
  const Rates rates = measure_rates(rig, player, 6, [&] {
    const auto wave = static_cast<float>(std::sin(rig.now() * 40));
    player.client->set_input({{wave, -wave, wave}, wave > 0 ? kButtonPull : 0, {wave, 0.3F, 1}});
  });
  EXPECT_LE(rates.kbit_down, 128);
  EXPECT_GT(rates.kbit_down, 80);
  EXPECT_LE(rates.kbit_up, 24);
  EXPECT_NEAR(rates.snapshot_hz, 20, 0.5);
  EXPECT_LE(rig.largest_datagram, 1200U);
  EXPECT_GT(player.scene->cars.size(), 100U);
}

TEST(Budget, SnapshotsBackOffOnANarrowLink) {
  NetcodeRig rig(open_ground(circling_cars(24)));
  TestPlayer& player = rig.join({.faults = {.latency_ms = 40, .rate_kbit = 56}});
  rig.run(8);
  measure_rates(rig, player, 4);
  EXPECT_TRUE(player.playing());
  EXPECT_LT(player.client->stats().loss_percent, 15);
  EXPECT_LT(player.client->stats().rtt_ms, 250);
}

TEST(Budget, ASlowRateClientCostsLittleAndStillDrives) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join({.predict = false, .snapshot_rate = 1});
  player.client->set_input({.controls = {.throttle = 1}});
  rig.run(5);
  const Rates rates = measure_rates(rig, player, 20);
  EXPECT_NEAR(rates.snapshot_hz, 1, 0.1);
  EXPECT_LT(rates.kbit_down + rates.kbit_up, 6);
  EXPECT_GT(length(rig.cars().motion(rig.car_of(player)).velocity), 40);
}

TEST(View, NearCarsAreDrawnWithinACentimetreAndFarOnesClosely) {
  NetcodeRig rig(open_ground(circling_cars(8)));
  TestPlayer& player = rig.join({.predict = false});
  rig.run(4);
  rig.record();
  rig.run(1);
  std::vector<double> near_errors, far_errors;
  rig.run(3, [&] {
    std::vector<SceneCar> cars = player.scene->cars;
    ASSERT_EQ(cars.size(), 65U);
    std::ranges::sort(cars, {}, [&](const SceneCar& car) {
      return distance(car.pose.position, player.car().pose.position);
    });
    for (std::size_t rank = 0; rank < cars.size(); ++rank) {
      const SceneCar& car = cars[rank];
      for (std::size_t i = 0; i < car.points.size(); ++i) {
        // Those at the edge of the 16 closest come and go, and are still being smoothed.
        (rank <= 8 ? near_errors : far_errors)
            .push_back(distance(car.pose.position + car.points[i],
                                rig.truth(car.id, player.scene->tick, i)));
      }
    }
  });
  EXPECT_LT(percentile(near_errors, 0.99), 0.01);
  // Between two updates half a second apart, a far car's path is a guess.
  EXPECT_LT(percentile(far_errors, 0.99), 0.5);
  RecordProperty("p99", fmt::format("{:.4f} m near, {:.3f} m far", percentile(near_errors, 0.99),
                                    percentile(far_errors, 0.99)));
}

TEST(View, ASpectatorSeesWhatIsAroundItsFocus) {
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{3000, 0, 0}}}));
  TestPlayer& here = rig.join();
  TestPlayer& there = rig.join();
  TestPlayer& spectator = rig.join({.spectate = true});
  const auto sees_only = [&](const TestPlayer& player) {
    rig.run(2);
    return spectator.scene->cars.size() == 1 && spectator.scene->cars[0].id == rig.car_of(player);
  };
  spectator.client->watch(there.client->session().player);
  EXPECT_TRUE(sees_only(there));
  spectator.client->watch(Position{5, 0, 5});
  EXPECT_TRUE(sees_only(here));
  EXPECT_FALSE(spectator.scene->own_car);

  spectator.client->set_spectating(false);
  EXPECT_TRUE(rig.run_until([&] { return static_cast<bool>(spectator.scene->own_car); }));
  spectator.client->set_spectating(true);
  EXPECT_TRUE(rig.run_until([&] { return !spectator.scene->own_car; }));
}

TEST(View, ACarThatTakesOverAnIndexIsNotMistakenForItsLastHolder) {
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{8, 0, 0}}, {{-8, 0, 0}}}));
  TestPlayer& witness = rig.join({.faults = kBadLink});
  TestPlayer& leaver = rig.join();
  rig.run(1);
  const CarId first = rig.car_of(leaver);
  leaver.client->disconnect();
  TestPlayer& newcomer = rig.dial();
  rig.run(3, [&] {
    for (const SceneCar& car : witness.scene->cars) {
      if (car.id == witness.scene->own_car) continue;
      ASSERT_NEAR(car.pose.position.x, car.id == first ? 8 : -8, 0.05);
    }
  });
  EXPECT_EQ(rig.car_of(newcomer).index, first.index);
  EXPECT_NE(witness.scene->find(rig.car_of(newcomer)), nullptr);
  EXPECT_EQ(witness.scene->find(first), nullptr);
}

TEST(View, SelectionsCutsAndRestingPosesReachEveryoneLateJoinersToo) {
  NetcodeRig rig(
      open_ground("[[prop]]\nname = 'sign'\nbox = [3, 3, 0.3]\nposition = [0, 2.2, 6]\nmass = 20\n"
                  "[[joint]]\ntype = 'fixed'\nb = 'sign'\nanchor = [0, 3.7, 6]\n"));
  TestPlayer& shooter = rig.join({.faults = kBadLink});
  rig.run(2);
  ASSERT_EQ(shooter.scene->joints.size(), 1U);
  EXPECT_LT(distance(shooter.scene->joints[0].anchor_b, {0, 3.7, 6}), 0.02);
  bool saw_ball = false;
  const auto fire = [&] {
    // Down for less than a frame, which must be enough.
    shooter.client->set_input({.buttons = kButtonFire});
    shooter.client->set_input({});
    rig.run(2, [&] { saw_ball |= std::ranges::any_of(shooter.scene->props, &SceneProp::ball); });
  };
  fire();
  EXPECT_TRUE(saw_ball);
  EXPECT_EQ(shooter.car().selected, shooter.scene->props[0].id);
  fire();
  rig.run(10);

  TestPlayer& latecomer = rig.join({.spectate = true, .faults = kBadLink});
  rig.run(3);
  const Props& props = rig.server().world().props();
  const Position truth = props.pose(props.find("sign")).position;
  EXPECT_LT(truth.y, 1.6);
  for (const TestPlayer* player : {&shooter, &latecomer}) {
    EXPECT_TRUE(player->scene->joints.at(0).broken);
    ASSERT_EQ(player->scene->props.size(), 1U) << "the balls have expired";
    EXPECT_LT(distance(player->scene->props[0].pose.position, truth), 0.02);
  }
}

}  // namespace
}  // namespace pileup::netcode
