// The ground's tree, and the quick ways of meeting it, against plain arithmetic.
#include "yard.h"

namespace pileup::yard {
namespace {

void add_triangle(Mesh& mesh, Position a, Position b, Position c) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {a, b, c});
  mesh.triangles.push_back({{first, first + 1, first + 2}});
}

/// Needles, slabs and specks, lying every way.
Mesh soup(Dice& dice, Position middle) {
  Mesh mesh;
  for (int i = 0; i < 1500; ++i) {
    const Position a = middle + dice.vector(60);
    const Position b = a + normalised(dice.vector(1)) * dice.ratio(0.2F, 150);
    add_triangle(mesh, a, b, a + normalised(dice.vector(1)) * dice.ratio(0.2F, 20));
  }
  return mesh;
}

TEST(GroundTree, FindsEveryTriangleThatARayOrBoxTouches) {
  Dice dice(1);
  for (const Position middle : {Position{}, Position{900'000, 200, -700'000}}) {
    const Ground ground(soup(dice, middle));
    ASSERT_EQ(ground.triangle_count(), 1500U);
    std::vector<std::uint32_t> found;
    for (std::uint32_t id = 0; id < ground.triangle_count(); ++id) {
      const GroundTriangle triangle = ground.triangle(id, middle);
      const auto [a, b, c] = triangle.corners;
      const Position place =
          middle + lerp(lerp(a, b, dice.between(0.05F, 0.95F)), c, dice.between(0.05F, 0.95F));
      const Vec3 reach{0.001F, 0.001F, 0.001F};
      ground.overlap({place - reach, place + reach}, found);
      ASSERT_EQ(std::ranges::count(found, id), 1) << id;

      // Along the world's axes too, where a ray is parallel to boxes' sides.
      const Vec3 way = std::array{kX, -kY, kZ, normalised(dice.vector(1))}[id % 4];
      if (std::abs(dot(way, triangle.normal)) < 0.2F) continue;
      const float away = dice.ratio(0.01F, 300);
      const auto hit = ground.cast_ray(place - way * away, way, away + 0.002F);
      ASSERT_TRUE(hit) << id;
      ASSERT_LE(hit->distance, away + 0.002F) << id;
    }
    ground.overlap({{-1e300, -1e300, -1e300}, {1e300, 1e300, 1e300}}, found);
    EXPECT_EQ(found.size(), 1500U);
  }
}

// A copy starts with no triangles kept, and each thread keeps its own.
TEST(GroundTree, KeptTrianglesChangeNothing) {
  Dice dice(2);
  const auto hills = [](double x, double z) { return exact::sin(x / 4) * exact::cos(z / 5); };
  Mesh mesh = terrain(60, 2, hills);
  for (int i = 0; i < 4000; ++i) {
    const double x = dice.between(-50, 50), z = dice.between(-50, 50);
    const Position at{x, hills(x, z), z};
    const float size = dice.ratio(0.1F, 1);
    add_triangle(mesh, at + dice.vector(size), at + dice.vector(size), at + dice.vector(size));
  }
  World world = world_on(mesh);
  for (int i = 0; i < 36; ++i) {
    const int row = i / 6;
    const double x = 12.0 * (i % 6) - 30, z = 12.0 * row - 30;
    world.cars().set_controls(
        world.cars().add({.spawn = {{x, hills(x, z), z}, dice.between(0, 6)}}),
        {1, dice.between(-0.5F, 0.5F)});
    world.props().add(thrown(box({2, 0.5F, 1}, {x + 6, hills(x + 6, z) + 0.6, z}), dice.vector(6)));
  }
  for (int round = 0; round < 12; ++round) {
    World fresh = world.copy();
    run(world, 0.25), run(fresh, 0.25);
    ASSERT_EQ(world.hash(), fresh.hash()) << round;
  }
}

PropDef slippery(PropDef def) {
  def.friction = def.damping = 0;
  return def;
}

TEST(RestingBox, SlidesOverSeamsAsOverOneFace) {
  Dice dice(3);
  for (int trial = 0; trial < 20; ++trial) {
    World world = world_on(plane(40, dice.ratio(1, 4)));
    const Vec3 velocity = heading_direction(dice.between(0, 7)) * dice.ratio(1, 15);
    const PropId crate = world.props().add(thrown(
        turned(slippery(box({2, 1, 3}, {0, 0.5, 0})), kY, trial < 4 ? 0 : dice.between(0, 7)),
        velocity));
    run(world, 1, [&] {
      ASSERT_LT(length(world.props().state(crate).velocity - velocity), 0.01F) << trial;
      ASSERT_NEAR(where(world, crate).y, 0.5, 0.002) << trial;
    });
  }
}

TEST(RestingBox, IsStoppedByTheEdgeOfASheetAboveTheFloor) {
  for (const float speed : {1.0F, 5.0F, 20.0F}) {
    Mesh mesh = plane();
    add_triangle(mesh, {1.5, 0.04, -20}, {1.5, 0.04, 20}, {30, 0.04, 0});
    World world = world_on(mesh);
    const PropId plank =
        world.props().add(thrown(slippery(box({2, 0.1F, 2}, {0, 0.05, 0})), kX * speed));
    run(world, 1, [&] { ASSERT_LT(where(world, plank).x, 0.52) << speed; });
  }
}

TEST(RestingBox, BalancesOnARidgeAndRidesThroughAValley) {
  World ridge = world_on(terrain(20, 2, [](double x, double) { return -0.1 * std::abs(x); }));
  const PropId balanced = ridge.props().add(box({3, 0.4F, 1}, {0, 0.2, 0.3}));
  run(ridge, 0.4);
  EXPECT_LT(distance(where(ridge, balanced), {0, 0.2, 0.3}), 0.003);

  const auto vale = [](double x, double) { return 0.1 * std::max(x, 0.0); };
  World valley = world_on(terrain(30, 2, vale));
  const PropId sled =
      valley.props().add(thrown(slippery(box({2, 0.4F, 1}, {-3, 0.2, 0.3})), kX * 15));
  run(valley, 1, [&] {
    const Pose pose = valley.props().pose(sled);
    const Position nose = pose.position + rotate(pose.rotation, {1, -0.2F, 0});
    ASSERT_GT(nose.y, vale(nose.x, 0) - 0.01);
  });
  EXPECT_GT(speed_of(valley, sled), 13);
}

}  // namespace
}  // namespace pileup::yard
