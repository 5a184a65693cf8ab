#include "pileup/physics/shape_mesh.h"
#include "yard.h"

namespace pileup::yard {
namespace {

/// The least of `height(x, y, z)` over the prop's surface.
template <class Height>
double lowest_of(const World& world, PropId prop, const Height& height) {
  const Pose pose = world.props().pose(prop);
  double lowest = 1e9;
  for (const Shape& shape : world.props().def(prop).shapes) {
    for (const Vec3& vertex : shape_mesh(shape).vertices)
      lowest = std::min(lowest, height(pose.position + rotate(pose.rotation, vertex)));
  }
  return lowest;
}

TEST(Contacts, EveryShapeComesToRestOnGroundAndOnProps) {
  Dice dice(1);
  for (int round = 0; round < 12; ++round) {
    for (PropDef def : every_shape({0.3, 1.5, 0.1})) {
      World world = world_on(round % 3 == 0 ? Mesh{} : round % 3 == 1 ? plane() : plane(40, 0.25));
      if (round % 3 == 0) world.props().add(fixed(box({50, 1, 50}, {0, -0.5, 0})));
      def.pose.rotation = dice.rotation();
      def.damping = 1;
      const PropId prop = world.props().add(def);
      run(world, 8);
      EXPECT_TRUE(world.props().asleep(prop)) << round;
      EXPECT_NEAR(lowest_of(world, prop, [](Position p) { return p.y; }), 0, 0.004) << round;
    }
  }
}

TEST(Contacts, AHeapInABowlSettlesWithoutOverlaps) {
  const auto bowl = [](double x, double z) {
    return 0.12 * (x * x + z * z) + 0.05 * std::sin(5 * x) * std::sin(4 * z);
  };
  World world = world_on(terrain(24, 0.5, bowl));
  Dice dice(2);
  for (int layer = 0; layer < 12; ++layer) {
    double x = -2;
    for (PropDef def : every_shape({})) {
      def.pose = {{x++, 1.5 + layer, dice.between(-0.5F, 0.5F)}, dice.rotation()};
      def.damping = 0.3F;
      world.props().add(def);
    }
  }
  run(world, 15);
  std::vector<PropDef> settled;
  for (const PropId prop : world.props().all()) {
    EXPECT_LT(speed_of(world, prop), 0.05);
    EXPECT_GT(lowest_of(world, prop, [&](Position p) { return p.y - bowl(p.x, p.z); }), -0.05);
    PropDef def = world.props().def(prop);
    def.pose = world.props().pose(prop);
    for (const PropDef& other : settled) EXPECT_LT(overlap_depth(def, other), 0.005);
    settled.push_back(def);
  }
}

TEST(Contacts, ATowerStandsStill) {
  World world = world_on(plane(), {.sleep = false});
  PropId top;
  for (int i = 0; i < 12; ++i)
    top = world.props().add(box({1, 1, 1}, {0.01 * (i % 2), i + 0.5, 0}));
  run(world, 10);
  EXPECT_LT(distance(where(world, top), {0.01, 11.5, 0}), 0.02);
  EXPECT_LT(speed_of(world, top), 0.002);
}

TEST(Contacts, AHeavyBoxRestsOnALightOne) {
  World world = world_on(plane());
  world.props().add(box({1, 0.5F, 1}, {0, 0.25, 0}, 5));
  const PropId heavy = world.props().add(box({1, 1, 1}, {0.1, 1.2, 0}, 500));
  run(world, 4);
  EXPECT_LT(distance(where(world, heavy), {0.1, 1, 0}), 0.04);
  EXPECT_TRUE(world.props().asleep(heavy));
}

enum class Barrier { kGround, kFixed, kMoving };

World world_with_thin_wall(Barrier barrier) {
  Mesh mesh;
  if (barrier == Barrier::kGround)
    proving::add_quad(mesh, {0, -200, -200}, {0, 200, -200}, {0, 200, 200}, {0, -200, 200});
  World world = world_on(mesh);
  const PropDef wall = box({0.01F, 400, 400}, {}, 1e6F);
  if (barrier != Barrier::kGround)
    world.props().add(barrier == Barrier::kFixed ? fixed(wall) : wall);
  return world;
}

TEST(Contacts, FastBodiesDoNotTunnel) {
  Dice dice(3);
  for (const Barrier barrier : {Barrier::kGround, Barrier::kFixed, Barrier::kMoving}) {
    for (const float speed : {15.0F, 100.0F, 400.0F}) {
      for (int round = 0; round < 8; ++round) {
        for (PropDef def : every_shape({dice.between(-4, -1), 0, 0})) {
          World world = world_with_thin_wall(barrier);
          def.pose.rotation = dice.rotation();
          def.velocity = normalised(kX + dice.vector(0.5F)) * speed;
          def.spin = dice.vector(10);
          const PropId prop = world.props().add(def);
          run(world, 0.5, [&] {
            ASSERT_LT(world.props().centre_of_mass(prop).x, 0.01)
                << static_cast<int>(barrier) << " at " << speed;
          });
        }
      }
    }
  }
}

TEST(Contacts, ABodyKnockedAtAWallStaysOnItsSide) {
  for (const Barrier barrier : {Barrier::kGround, Barrier::kFixed}) {
    World world = world_with_thin_wall(barrier);
    const PropId victim = world.props().add(sphere(0.1F, {-0.4, 0, 0}));
    const PropId hammer = world.props().add(thrown(box({1, 1, 1}, {-3.1, 0, 0}, 50), kX * 100));
    run(world, 0.5,
        [&] { ASSERT_LT(std::max(where(world, victim).x, where(world, hammer).x), 0); });
  }
}

TEST(Contacts, ANearMissAtSpeedIsAMiss) {
  for (const PropDef& def : {sphere(0.2F, {-5, 0, 0.74}), box({0.4F, 0.4F, 0.4F}, {-5, 0, 0.74})}) {
    World world = world_on({});
    world.props().add(fixed(box({1, 10, 1}, {})));
    const PropId prop = world.props().add(thrown(def, kX * 100));
    run(world, 0.2);
    EXPECT_EQ(world.props().state(prop).velocity.x, 100);
  }
}

TEST(Contacts, SeamsBetweenFlushTilesCatchNothing) {
  for (const bool props : {false, true}) {
    for (const float speed : {1.0F, 8.0F, 40.0F}) {
      for (PropDef def :
           {box({0.5F, 0.5F, 0.5F}, {-45, 0.25, 0.3}), sphere(0.25F, {-45, 0.25, 0.3}),
            turned(capsule(0.25F, 0.5F, {-45, 0.25, 0.3}), kZ, kPi / 2)}) {
        World world = world_on(props ? Mesh{} : plane(50, 2));
        for (int i = -50; props && i < 50; ++i)
          world.props().add(fixed(box({1, 1, 4}, {i + 0.5, -0.5, 0})));
        def.friction = 0;
        const PropId prop = world.props().add(thrown(def, kX * speed));
        run(world, 2, [&] {
          ASSERT_NEAR(where(world, prop).y, 0.25, 0.004)
              << props << " " << speed << " " << static_cast<int>(def.shapes[0].type);
        });
        EXPECT_NEAR(world.props().state(prop).velocity.x / speed, 1, 0.005)
            << props << " " << speed;
      }
    }
  }
}

TEST(Contacts, MasksMustAgreeBothWays) {
  const auto lands = [](Filter floor, Filter faller) {
    World world = world_on({});
    const PropId a = world.props().add(fixed(box({5, 1, 5}, {}))),
                 b = world.props().add(sphere(0.5F, {0, 1, 0}));
    run(world, 1);
    world.props().set_filter(a, floor);
    world.props().set_filter(b, faller);
    run(world, 1);
    return where(world, b).y > 0.9;
  };
  EXPECT_TRUE(lands({}, {}));
  EXPECT_TRUE(lands({1, 2}, {2, 1}));
  EXPECT_FALSE(lands({1, 1}, {2, 2}));
  EXPECT_FALSE(lands({1, 3}, {2, 2}));
  EXPECT_FALSE(lands({1, 1}, {2, 3}));
}

TEST(Contacts, AKinematicPlatformWakesAndCarriesItsLoad) {
  World world = world_on({});
  PropDef deck = box({4, 0.2F, 4}, {});
  deck.motion = Motion::kKinematic;
  const PropId platform = world.props().add(deck),
               load = world.props().add(box({1, 1, 1}, {0, 0.6, 0}, 1000));
  run(world, 1);
  ASSERT_TRUE(world.props().asleep(load) && world.props().asleep(platform));
  world.props().set_state(platform, {.velocity = {1, 0.5F, 0}});
  run(world, 4);
  EXPECT_LT(distance(where(world, platform), {4, 2, 0}), 1e-4);
  EXPECT_LT(distance(where(world, load), {4, 2.6, 0}), 0.1);
}

TEST(Contacts, AHitIsReportedOnceAndRestingIsSilent) {
  World world = world_on(plane(4, 1));
  const PropId crate = world.props().add(box({1, 1, 1}, {0, 2.5, 0}));
  std::vector<Contact> hits;
  run(world, 3, [&] { hits.insert(hits.end(), world.contacts().begin(), world.contacts().end()); });
  ASSERT_EQ(hits.size(), 1U);
  EXPECT_EQ(hits[0].a, BodyId(crate));
  EXPECT_FALSE(hits[0].b);
  EXPECT_NEAR(hits[0].normal.y, 1, 1e-4);
  EXPECT_NEAR(hits[0].position.y, 0, 0.01);
  EXPECT_NEAR(hits[0].speed, 6.26, 0.2);
  EXPECT_EQ(hits[0].speed_a, hits[0].speed);
  EXPECT_NEAR(hits[0].impulse, 63, 3);
}

}  // namespace
}  // namespace pileup::yard
