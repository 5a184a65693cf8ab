#include "rig.h"

namespace pileup::proving {
namespace {

Mesh slope(float angle) {
  Mesh mesh;
  add_strip(mesh, -50, -50 * std::tan(angle), 50, 50 * std::tan(angle), 50);
  return mesh;
}

void dent_a_corner(CarRig& rig) {
  CarState state = rig.cars.state(rig.car);
  state.dents[0] = {-0.15F, 0, -0.4F};
  state.dents[4] = {-0.1F, -0.1F, -0.3F};
  rig.cars.set_state(rig.car, state);
}

/// An upright loop that begins at z = 0 and moves over by its width as it goes round.
Mesh loop(double radius) {
  constexpr int kPieces = 48;
  Mesh mesh = flat();
  const auto edge = [&](int piece, double side) {
    const double angle = 2 * kPi * piece / kPieces;
    return Position{side * 6 + 13.0 * piece / kPieces, radius * (1 - std::cos(angle)),
                    radius * std::sin(angle)};
  };
  for (int i = 0; i < kPieces; ++i)
    add_quad(mesh, edge(i, -1), edge(i, 1), edge(i + 1, 1), edge(i + 1, -1));
  return mesh;
}

}  // namespace

TEST(Terrain, ParkedCarsStayStill) {
  for (const CarSpec& spec : built_in_specs()) {
    for (const bool dented : {false, true}) {
      CarRig rig(flat(), {spec, {{3.3, 0, 7.1}, 0.7F}});
      if (dented) dent_a_corner(rig);
      // With no rolling resistance, only brakes take up the jolt of a dent.
      rig.run({.brake = 1}, 10);
      const Position before = rig.position();
      rig.run({}, 10);
      EXPECT_LT(distance(rig.position(), before), 0.01) << spec.name << dented;
      EXPECT_LT(rig.speed(), 0.001F) << spec.name << dented;
    }
  }
}

TEST(Terrain, BrakedCarHoldsOnASlope) {
  for (const float heading : {0.0F, 0.9F, kPi / 2, kPi}) {
    for (const bool dented : {false, true}) {
      CarRig rig(slope(25 * kDegree), {.spawn = {{}, heading}});
      if (dented) dent_a_corner(rig);
      rig.run({.brake = 1}, 5);
      const Position before = rig.position();
      rig.run({.brake = 1}, 60);
      EXPECT_LT(distance(rig.position(), before), 0.01) << heading << dented;
    }
  }
}

TEST(Terrain, FollowsBumps) {
  CarRig rig(terrain_mesh(100, 4, rolling),
             {.spawn = {{14, rolling(14, -150), -150}}, .speed = 15});
  rig.corner(0, 15, 15, [&] {
    const Position at = rig.position();
    ASSERT_NEAR(at.y - rolling(at.x, at.z), 0.75, 0.06);
    ASSERT_EQ(rig.cars.grounded_wheels(rig.car), 15U);
    ASSERT_LT(strain(rig.cars, rig.car), 0.02F);
  });
}

TEST(Terrain, ClimbsAKerb) {
  Mesh mesh;
  add_strip(mesh, -50, 0, 5, 0, 50);
  add_strip(mesh, 5, 0, 5, 0.1, 50);
  add_strip(mesh, 5, 0.1, 200, 0.1, 50);
  for (const char* kind : {"default", "classic"}) {
    for (const float speed : {1.0F, 20.0F}) {
      CarRig rig(mesh, {kind_called(kind), {{}, 0.3F}, speed});
      const double ride = rig.position().y;
      rig.corner(0, speed, 3 + 12 / speed);
      EXPECT_GT(rig.position().z, 10) << kind << speed;
      EXPECT_NEAR(rig.position().y, ride + 0.1, 0.01) << kind << speed;
      EXPECT_EQ(rig.cars.damage(rig.car), 0);
    }
  }
}

TEST(Terrain, WheelsTakeTheHigherOfFloorsThatOverlap) {
  // The second rises through the first, and ends 8 cm above it.
  Mesh mesh = flat();
  add_strip(mesh, 10, -0.08, 50, 0.08);
  CarRig rig(mesh, {.speed = 8});
  const double ride = rig.position().y;
  for (const auto& [z, height] : {std::pair{20, 0.0}, {45, 0.06}, {65, 0.0}}) {
    rig.run_until({.throttle = 0.05F}, 10, [&, z = z] { return rig.position().z > z; });
    EXPECT_NEAR(rig.position().y - ride, height, 0.01) << z;
  }
}

TEST(Terrain, ClearsTheCrestOfARamp) {
  const double top = 10 * std::tan(15 * kDegree);
  Mesh mesh;
  add_strip(mesh, -50, 0, 10, 0);
  add_strip(mesh, 10, 0, 20, top);
  add_strip(mesh, 20, top, 400, top);
  for (const float speed : {2.0F, 10.0F, 30.0F}) {
    CarRig rig(mesh, {.speed = speed});
    float slowest = speed;
    rig.corner(0, speed, 4 + 30 / speed, [&] { slowest = std::min(slowest, rig.speed()); });
    EXPECT_GT(rig.position().z, 25) << speed;
    EXPECT_GT(slowest, 0.6F * speed);
    EXPECT_GT(rig.motion().up.y, 0.99F) << speed;
    EXPECT_EQ(rig.cars.damage(rig.car), 0) << speed;
  }
}

TEST(Terrain, HullMeetsARidgeBetweenTheWheels) {
  Mesh mesh = flat();
  add_wall(mesh, 0, -1, 0, 1, 0.6);
  CarRig rig(mesh, {.spawn = {{0, 2, 0}}});
  rig.run({}, 3);
  EXPECT_GT(rig.position().y, 0.95);
}

TEST(Terrain, FlushTilesAreOnePiece) {
  for (const double gap : {0.0, 1e-4}) {  // With the gap, no two tiles share a vertex.
    Mesh tiles;
    for (int i = 0; i < 102; ++i) add_strip(tiles, i * 4 - 4, 0, i * 4 - gap, 0);
    CarRig tiled(tiles, {.speed = 50}), whole(flat(), {.speed = 50});
    tiled.run({.throttle = 0.6F}, 7.9F, [&] {
      whole.run({.throttle = 0.6F}, 0);
      ASSERT_LT(distance(tiled.position(), whole.position()), 1e-3);
    });
    EXPECT_GT(tiled.position().z, 390);
  }
}

TEST(Terrain, DrivesOverAndUnderABridge) {
  for (const double height : {2.5, 8.0}) {
    Mesh mesh = flat();
    add_strip(mesh, -90, 0, -10, height, 5);
    add_strip(mesh, -10, height, 10, height, 5);
    add_strip(mesh, 10, height, 90, 0, 5);
    CarRig over(mesh, {.spawn = {{0, 0, -100}}, .speed = 15}),
        under(mesh, {.spawn = {{-30, 0, 0}, kPi / 2}, .speed = 15});
    over.run_until({0.3F}, 20, [&] { return over.position().z > 0; });
    EXPECT_NEAR(over.position().y, height + 0.75, 0.1);
    EXPECT_LT(over.run_until({0.3F}, 20, [&] { return over.position().z > 120; }), 10);
    EXPECT_NEAR(over.position().y, 0.75, 0.1);
    under.run({0.3F}, 4, [&] { ASSERT_NEAR(under.position().y, 0.75, 0.02); });
    EXPECT_GT(under.position().x, 25);
  }
}

TEST(Terrain, DrivesThroughALoopIfFastEnough) {
  constexpr double kRadius = 10;
  const auto heading = static_cast<float>(std::atan(13 / (2 * kPi * kRadius)));
  for (const float speed : {14.0F, 32.0F}) {
    CarRig rig(loop(kRadius),
               {.spawn = {{-20 * std::tan(heading), 0, -20}, heading}, .speed = speed});
    bool drove_upside_down = false;
    rig.run({speed > 20 ? 1.0F : 0.0F}, 4.5F, [&] {
      drove_upside_down |= rig.motion().up.y < -0.95F && rig.cars.grounded_wheels(rig.car) == 15;
    });
    EXPECT_EQ(drove_upside_down, speed > 20);
    if (speed < 20) continue;
    EXPECT_GT(rig.position().z, 15);
    EXPECT_GT(rig.motion().up.y, 0.99F);
    EXPECT_GT(rig.speed(), 20);
    EXPECT_EQ(rig.cars.damage(rig.car), 0);
  }
}

TEST(Terrain, TumblingCarKeepsItsSpin) {
  CarRig rig;
  rig.cars.set_state(rig.car, rigid_car_state({}, {{0, 200, 0}, {}}, {}, {4, 1, 3}));
  const Totals before = totals(rig.cars);
  rig.run({}, 3);
  EXPECT_LT(length(totals(rig.cars).angular_momentum - before.angular_momentum),
            0.02F * length(before.angular_momentum));
}

TEST(Terrain, RaysHitEitherSideAndNeverSlipThroughASeam) {
  const Ground ground(terrain_mesh(8, 4, [](double x, double) { return x / 4; }));
  for (int i = -12; i <= 12; ++i) {
    const double x = i;
    for (const float side : {1.0F, -1.0F}) {
      const auto hit = ground.cast_ray({x, 10.0 * side, x}, {0, -side, 0}, 100);
      ASSERT_TRUE(hit);
      EXPECT_NEAR(hit->position.y, x / 4, 1e-6);
      EXPECT_GT(hit->normal.y * side, 0.9F);
    }
  }
  EXPECT_FALSE(ground.cast_ray({0, 10, 0}, {0, -1, 0}, 9.9F));
  EXPECT_FALSE(ground.cast_ray({17, 10, 0}, {0, -1, 0}, 100));
}

}  // namespace pileup::proving
