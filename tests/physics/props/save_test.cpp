// Saving, restoring and copying a world.
#include <gmock/gmock.h>

#include "busy_world.h"

namespace pileup::yard {
namespace {

/// The hash of every tick, through edits that reuse handles.
std::vector<std::uint64_t> future_of(World& world) {
  std::vector<std::uint64_t> hashes;
  run(world, 1.5, [&] {
    if (world.tick() % 20 == 0) {
      world.props().remove(world.props().all()[7]);
      hashes.push_back(world.props().add(box({1, 1, 1}, {-28, 9, 0})).index);
      world.cars().reset(world.cars().all()[2], {{-12, 0.3, -9}});
    }
    hashes.insert(hashes.end(), {world.hash(), world.contacts().size()});
  });
  return hashes;
}

TEST(Save, ARestoredOrCopiedWorldHasTheSameFuture) {
  World world = busy_world({});
  run(world, 1.6);
  const SavedWorld saved = world.save();
  World copy = world.copy();
  const std::vector<std::uint64_t> future = future_of(world);
  EXPECT_EQ(future_of(copy), future);
  for (int again = 0; again < 2; ++again) {
    world.restore(saved);
    EXPECT_EQ(future_of(world), future);
  }
  World other = busy_world({.threads = 2, .simd = "scalar"});
  other.cars().remove(other.cars().all()[0]);
  other.restore(saved);
  EXPECT_EQ(future_of(other), future);
}

TEST(Save, OutlivesItsWorldAndFitsOnlyItsLike) {
  const SavedWorld saved = [] {
    World world = world_on(plane());
    world.props().add(box({1, 1, 1}, {0, 5, 0}));
    return world.save();
  }();
  World like = world_on(plane());
  like.restore(saved);
  run(like, 2);
  EXPECT_NEAR(where(like, like.props().all()[0]).y, 0.5, 0.01);
  EXPECT_THAT(refusal([&] { world_on(plane(2)).restore(saved); }),
              ::testing::HasSubstr("other ground"));
  EXPECT_THAT(refusal([&] { world_on(plane(), {.tick_rate = 30}).restore(saved); }),
              ::testing::HasSubstr("tick_rate"));
}

}  // namespace
}  // namespace pileup::yard
