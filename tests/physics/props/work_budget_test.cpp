// World::step_within(), with which the live server keeps a costly heap from slowing the rest.
#include "pileup/physics/detail/island_work.h"
#include "yard.h"

namespace pileup::yard {
namespace {

constexpr std::uint32_t kSmallBudget = 20'000;

std::vector<PropId> add_crate_field(World& world, int side, int layers, double lift = 0) {
  std::vector<PropId> crates;
  for (int y = 0; y < layers; ++y) {
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side - side / 2, z = i / side;
      crates.push_back(world.props().add(box({1, 1, 1}, {1.0 * x, y + 0.5 + lift, 1.0 * z})));
    }
  }
  return crates;
}

TEST(WorkBudget, ChangesNothingWhileTheWorkFits) {
  World free = world_on(plane());
  add_crate_field(free, 3, 2, 0.5);
  add_chain(free, {20, 6, 0}, 8, 1);
  free.cars().add({.spawn = {{0, 0, -10}}, .velocity = {0, 0, 15}});
  World counted = free.copy();
  std::uint32_t most = 0;
  for (int tick = 0; tick < 180; ++tick) {
    free.step();
    const IslandWork& work = counted.step_within(10 * kSmallBudget);
    most = std::max(most, work.total);
    ASSERT_EQ(work.frozen, 0U);
    ASSERT_EQ(counted.hash(), free.hash()) << tick;
  }
  EXPECT_GT(most, 1000U);
}

TEST(WorkBudget, AHeapThatIsHitLeavesTheRestAlone) {
  std::vector<std::uint64_t> hashes;
  for (const int threads : {1, 3}) {
    World world = world_on(plane(), {.threads = threads}), alone = world_on(plane());
    const PropId end = add_chain(world, {500, 6, 0}, 8, 1);
    add_chain(alone, {500, 6, 0}, 8, 1);
    const std::vector<PropId> crates = add_crate_field(world, 16, 2);
    const CarId car = world.cars().add({.spawn = {{0, 0, -20}}, .velocity = {0, 0, 30}});
    world.cars().set_controls(car, {.throttle = 1});
    IslandWork worst;
    for (int tick = 0; tick < 150; ++tick) {
      const IslandWork& work = world.step_within(kSmallBudget);
      alone.step();
      ASSERT_LE(work.total, kSmallBudget);
      ASSERT_LT(distance(where(world, end), where(alone, end)), 1e-3) << tick;
      if (work.costliest[0].work > worst.costliest[0].work) worst = work;
    }
    EXPECT_GT(worst.frozen, 0U);
    EXPECT_LT(distance(worst.costliest[0].centre, {0, 1, 8}), 12);
    EXPECT_NEAR(world.cars().motion(car).position.z, 0, 5) << "frozen crates are solid";
    for (const PropId crate : crates) ASSERT_GT(where(world, crate).y, 0.45);
    hashes.push_back(world.hash());
  }
  EXPECT_EQ(hashes[0], hashes[1]);
}

TEST(WorkBudget, EveryFrozenPropGetsItsTurnAndTheHeapThenSleeps) {
  World world = world_on(plane());
  const std::vector<PropId> crates = add_crate_field(world, 10, 2, 0.1);
  EXPECT_GT(world.step_within(kSmallBudget).frozen, 100U);
  int ticks = 0;
  for (; ticks < 1800; ++ticks) {
    const IslandWork& work = world.step_within(kSmallBudget);
    if (work.total == 0 && work.frozen == 0) break;
  }
  EXPECT_LT(ticks, 1800);
  for (std::size_t i = 0; i < crates.size(); ++i)
    ASSERT_NEAR(where(world, crates[i]).y, i < crates.size() / 2 ? 0.5 : 1.5, 0.03) << i;
}

TEST(WorkBudget, BoxesInOnePlaceStayFrozenAndCostLittle) {
  World world = world_on(plane());
  for (int i = 0; i < 1000; ++i) world.props().add(box({1, 1, 1}, {0, 0.5, 0}));
  const PropId ball = world.props().add(sphere(0.5F, {50, 3, 0}));
  for (int tick = 0; tick < 300; ++tick) ASSERT_LT(world.step_within(100'000).total, 1000U);
  EXPECT_EQ(world.step_within(100'000).frozen, 1000U);
  EXPECT_NEAR(where(world, ball).y, 0.5, 0.01);
}

TEST(WorkBudget, JointedPropsFreezeTogetherAndKeepTheirVelocity) {
  World world = world_on(plane());
  const PropId end = add_chain(world, {0, 30, 0}, 40, 1);
  run(world, 0.5);
  const PropState before = world.props().state(end);
  for (int tick = 0; tick < 90; ++tick) ASSERT_EQ(world.step_within(500).frozen, 40U);
  EXPECT_EQ(where(world, end), before.pose.position);
  EXPECT_EQ(speed_of(world, end), 0);

  World copy = world.copy();
  copy.step();
  EXPECT_NEAR(speed_of(copy, end), length(before.velocity), 0.3);
  EXPECT_LT(widest_gap(copy), 0.01);
}

TEST(WorkBudget, PropsMayComeGoAndBePushedWhileOthersAreFrozen) {
  World world = world_on(plane());
  std::vector<PropId> crates = add_crate_field(world, 8, 3);
  PropDef plough = thrown(box({3, 1, 1}, {0, 0.6, -2}), {0, 0, 2});
  plough.motion = Motion::kKinematic;
  world.props().add(plough);
  for (std::size_t tick = 0; tick < 200; ++tick) {
    PropId& crate = crates[tick * 37 % crates.size()];
    const Position place = where(world, crate);
    if (tick % 4 == 0) {
      world.props().remove(crate);
      crate = world.props().add(box({1, 1, 1}, place + kY * 4));
    }
    if (tick % 4 == 1)
      world.props().set_motion(crate, tick % 8 == 1 ? Motion::kFixed : Motion::kMoving);
    if (tick % 4 == 2) world.props().apply_impulse(crate, {0, 20, 0});
    if (tick % 40 == 3) world.joints().add({.anchor = place}, {}, crate);
    ASSERT_LE(world.step_within(4000).total, 4000U);
  }
  world.step();
  for (const PropId crate : crates) EXPECT_GT(where(world, crate).y, 0);
}

}  // namespace
}  // namespace pileup::yard
