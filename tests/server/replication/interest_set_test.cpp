#include "pileup/replication/interest_set.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>
#include <map>
#include <random>

#ifdef COUNT_ALLOCATIONS
static thread_local std::size_t allocation_count = 0;

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocation_count;
  if (void* block = std::malloc(size)) return block;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }
#endif

namespace pileup::replication {
namespace {

using namespace game;

/// Scripted cars on a square grid. With `driving`, each goes its own way in a circle.
Venue field_of_cars(int side, double spacing, bool driving) {
  Level level{"field"};
  level.mesh.vertices = {{-3000, 0, -3000}, {3000, 0, -3000}, {3000, 0, 3000}, {-3000, 0, 3000}};
  level.mesh.triangles = {{{0, 1, 2}}, {{0, 2, 3}}};
  level.spawns = {{{-spacing / 2, 0, -spacing / 2}}};
  for (int i = 0; i < side * side; ++i) {
    const int column = i % side - side / 2, row = i / side - side / 2;
    ScriptedCar& car = level.cars.emplace_back();
    car.name = std::to_string(i);
    car.spec = static_cast<std::uint32_t>(static_cast<std::size_t>(i) % level.specs.size());
    car.spawn = {{column * spacing, 0, row * spacing}, static_cast<float>(i % 6)};
    if (driving) car.script = {{0, 1.0F, static_cast<float>(i % 9 - 4) / 20}};
  }
  return Venue(std::make_shared<const Level>(std::move(level)));
}

/// A view, and what a client makes of its snapshots.
struct Watcher {
  struct Seen {
    std::uint64_t tick = 0;
    bool fine = false;
  };

  /// Checks every car that arrives against the world.
  void take(const World& world, std::string_view message) {
    ASSERT_TRUE(decoder.decode(message, snapshot));
    for (const wire::CarGone& gone : snapshot.cars_gone) ASSERT_EQ(cars.erase(gone.id.index), 1U);
    for (const wire::CarUpdate& car : snapshot.cars) {
      const CarId id = car.traits->id;
      ASSERT_EQ(car.entered, !cars.contains(id.index));
      cars[id.index] = {snapshot.header.tick, car.fine};
      const CarState truth = world.cars().state(id);
      const CarPoints points = wire::points_of(car, world.cars().specs()[car.traits->spec]);
      for (std::size_t i = 0; i < 8; ++i) {
        ASSERT_LE(distance(car.pose.position + points[i], truth.position + truth.points[i]),
                  car.fine ? 0.01 : 0.1);
      }
    }
  }

  InterestSet view{60};
  wire::SnapshotDecoder decoder{60};
  wire::Snapshot snapshot;
  std::map<std::uint32_t, Seen> cars;
};

class ViewTest : public ::testing::Test {
 protected:
  void start(Venue venue, const Rules& rules = {}) {
    game_.emplace(std::move(venue), GameOptions{.rules = rules});
    packed_.emplace(*game_);
  }

  /// Steps to the next snapshot, and returns its size.
  std::size_t turn(bool lost = false) {
    for (int i = 0; i < 3; ++i) {
      game_->step();
      packed_->begin();
    }
    packed_->pack(game_->workers());
    request_.header.tick = game_->tick();
    const std::string_view message = watcher_.view.snapshot(*packed_, request_, scratch_);
    if (lost) return message.size();
    watcher_.take(game_->world(), message);
    watcher_.view.acknowledge(*watcher_.decoder.ack());
    return message.size();
  }

  /// Every car with its distance from the focus, closest first.
  std::vector<std::pair<double, std::uint32_t>> by_distance() const {
    const Cars& cars = game_->world().cars();
    const Position focus = request_.own ? cars.motion(request_.own).position : request_.place;
    std::vector<std::pair<double, std::uint32_t>> ranked;
    for (const CarId id : cars.all()) {
      if (id != request_.own)
        ranked.emplace_back(distance(cars.motion(id).position, focus), id.index);
    }
    std::ranges::sort(ranked);
    return ranked;
  }

  std::optional<Game> game_;
  std::optional<PackedWorld> packed_;
  SnapshotRequest request_{.budget = 700};
  SnapshotScratch scratch_;
  Watcher watcher_;
};

TEST_F(ViewTest, TheClosestAreInEverySnapshotAndTheRestTwiceASecond) {
  start(field_of_cars(17, 50, true));
  request_.own = game_->world().cars().find("144");
  for (int i = 0; i < 200; ++i) {
    ASSERT_LE(turn(), 700U);
    if (i < 10) continue;
    const auto ranked = by_distance();
    for (const auto& [metres, index] : ranked) {
      const auto seen = watcher_.cars.find(index);
      if (metres > 450) {
        ASSERT_EQ(seen, watcher_.cars.end());
      }
      if (metres > kViewRadius) continue;
      ASSERT_NE(seen, watcher_.cars.end()) << metres;
      const bool moving = length(game_->world().cars().motion({index, 1}).velocity) > 2;
      if (metres < ranked[kNearCars].first - 0.02) {
        ASSERT_TRUE(seen->second.fine && seen->second.tick == game_->tick());
      } else if (moving) {
        ASSERT_LT(game_->tick() - seen->second.tick, 30U);
      }
    }
  }
}

TEST_F(ViewTest, InACrowdTheBudgetHoldsAndNoCarInViewIsStarved) {
  start(field_of_cars(36, 12, true));
  request_.budget = 500;
  for (int i = 0; i < 70; ++i) {
    const std::size_t size = turn();
    ASSERT_LE(size, request_.budget) << i;
  }
  EXPECT_GT(watcher_.cars.size(), 500U);
  for (const auto& [index, seen] : watcher_.cars) EXPECT_LT(game_->tick() - seen.tick, 150U);
}

TEST_F(ViewTest, FarCarsAtRestArriveExactlyDespiteLossAndThenCostNothing) {
  start(field_of_cars(10, 30, false));
  std::mt19937 random(1);
  for (int i = 0; i < 160; ++i) turn(random() % 3 == 0);
  EXPECT_EQ(watcher_.cars.size(), 100U);
  for (const auto& [index, seen] : watcher_.cars) EXPECT_TRUE(seen.fine) << index;
  for (int i = 0; i < 20; ++i) {
    turn();
    EXPECT_EQ(watcher_.snapshot.cars.size(), kNearCars);
  }
}

TEST_F(ViewTest, AJumpOfTheFocusLeavesNoGhostsDespiteLoss) {
  start(field_of_cars(20, 20, false));
  std::mt19937 random(2);
  for (int jump = 0; jump < 4; ++jump) {
    request_.place = {jump % 2 * 2000.0, 0, 0};
    for (int i = 0; i < 60; ++i) turn(random() % 3 == 0);
    EXPECT_EQ(watcher_.cars.size(), jump % 2 == 0 ? 400U : 0U);
  }
}

TEST_F(ViewTest, AReusedIndexIsANewCar) {
  start(field_of_cars(2, 20, false));
  CarId last;
  for (int round = 0; round < 20; ++round) {
    const PlayerId player = game_->apply(JoinCommand{"a"}).player;
    turn();
    const CarId car = game_->car(player);
    ASSERT_TRUE(!last || (car.index == last.index && car != last));
    ASSERT_EQ(watcher_.snapshot.cars_gone.size(), last ? 1U : 0U);
    ASSERT_EQ(watcher_.cars.size(), 5U);
    game_->apply(LeaveCommand{player});
    last = car;
  }
}

TEST(PackedCars, FollowEveryChangeOfTraits) {
  Game game(field_of_cars(5, 15, false), {});
  PackedCars packed(game);
  auto& cars = const_cast<Cars&>(game.world().cars());
  const CarId id = cars.all()[18];
  const auto run = [&](int ticks) {
    for (int i = 0; i < ticks; ++i) {
      game.step();
      packed.note_events();
      packed.pack(game.workers());
    }
    return packed.find(id)->version;
  };
  const std::uint16_t first = run(1);
  EXPECT_EQ(run(20), first);
  cars.set_ghost(id, true);
  EXPECT_EQ(run(1), first + 1);
  EXPECT_TRUE(packed.traits(id).ghost);

  // Changes in quick succession wait a tenth of a second, but a reset never does.
  cars.set_filter(id, {2, 3});
  EXPECT_EQ(run(1), first + 1);
  EXPECT_EQ(run(5), first + 2);
  EXPECT_EQ(packed.traits(id).filter, (Filter{2, 3}));
  cars.reset(id, {{500, 0, 500}});
  EXPECT_EQ(run(1), first + 3);

  CarState dented = cars.state(id);
  dented.dents[0].z = -0.1F;
  cars.set_state(id, dented);
  EXPECT_EQ(run(6), first + 4);
  EXPECT_GT(packed.traits(id).damage, 0);
}

#ifdef COUNT_ALLOCATIONS
TEST_F(ViewTest, AWarmViewAllocatesNothing) {
  start(field_of_cars(8, 15, true), {.damage = 0});  // New loose parts would make its lists grow.
  for (int i = 0; i < 40; ++i) turn();
  std::size_t allocations = 0;
  for (int tick = 0; tick < 60; ++tick) {
    game_->step();
    const std::size_t before = allocation_count;
    packed_->begin();
    packed_->pack(game_->workers());
    request_.header.tick = game_->tick();
    watcher_.decoder.decode(watcher_.view.snapshot(*packed_, request_, scratch_),
                            watcher_.snapshot);
    watcher_.view.acknowledge(*watcher_.decoder.ack());
    allocations += allocation_count - before;
  }
  EXPECT_EQ(allocations, 0U);
}
#endif

TEST(PackedWorld, SnapshotsDoNotDependOnTheNumberOfThreads) {
  const auto snapshots_with = [](int threads) {
    Game game(field_of_cars(10, 15, true), {});
    PackedWorld packed(game);
    Workers workers(threads);
    std::vector<SnapshotScratch> scratch(static_cast<std::size_t>(threads));
    std::deque<InterestSet> views;
    std::vector<std::string> all(100);
    while (views.size() < all.size()) views.emplace_back(60);
    for (int tick = 0; tick < 20; ++tick) {
      game.step();
      packed.begin();
      packed.pack(workers);
      workers.for_each(views.size(), 1, [&](std::size_t begin, std::size_t end, int thread) {
        for (std::size_t i = begin; i < end; ++i) {
          const SnapshotRequest request{{0, game.tick()}, game.world().cars().all()[i]};
          all[i] += views[i].snapshot(packed, request, scratch[static_cast<std::size_t>(thread)]);
        }
      });
    }
    return all;
  };
  EXPECT_TRUE(snapshots_with(1) == snapshots_with(3));
}

}  // namespace
}  // namespace pileup::replication
