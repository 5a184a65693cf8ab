// How cars outside the islands meet loose parts.
#include "pileup/physics/detail/car_parts.h"
#include "pileup/physics/detail/island_work.h"
#include "rig.h"

namespace pileup::proving {
namespace {

PropId add_part(World& world, CarPart part, const PropState& state) {
  PropDef def = part_def({}, part);
  def.pose = state.pose, def.velocity = state.velocity, def.spin = state.spin;
  const PropId prop = world.props().add(def);
  PartProps::mark(world.props(), prop);
  return prop;
}

void run(World& world, int ticks) {
  for (int tick = 0; tick < ticks; ++tick) world.step();
}

}  // namespace

TEST(LooseParts, TradeMomentumWithACar) {
  World world(nullptr);
  const CarId car = world.cars().add({.spec = world.cars().add_spec({.drag = 0})});
  const Position centre = world.cars().motion(car).position;
  const PropId door = add_part(world, CarPart::kLeftDoor, {{centre + Vec3{3, 0, 0}}, {-30, 0, 0}});
  float before = 0;
  while (world.contacts().empty() && world.tick() < 20) {
    before = world.props().state(door).velocity.x;
    world.step();
  }
  ASSERT_EQ(world.contacts().size(), 1U);
  world.step();
  const float given =
      (before - world.props().state(door).velocity.x) * world.props().def(door).mass;
  EXPECT_LT(given, -400);
  EXPECT_NEAR(world.cars().motion(car).velocity.x * CarSpec{}.mass, given, 0.02 * -given);
}

TEST(LooseParts, LiftAWheelThatRollsOverThem) {
  CarRig rig(flat(), {.speed = 4});
  const float track = rig.cars.points(rig.car)[0].x;
  add_part(rig.world, CarPart::kBonnet, {{{track, 0.03, 5}}});
  float most = 0;
  rig.run({}, 2, [&] {
    const CarPoints points = rig.cars.points(rig.car);
    most = std::max(most, points[0].y - points[1].y);
  });
  EXPECT_BETWEEN(most, 0.01, 0.06);
}

TEST(LooseParts, SleepOnARoofAndRideOffWithIt) {
  CarRig rig;
  const PropId bonnet = add_part(rig.world, CarPart::kBonnet, {{{0, 2, 0}}});
  rig.run({.brake = 1}, 4);
  const double height = rig.world.props().pose(bonnet).position.y;
  EXPECT_NEAR(height, rig.position().y + rig.cars.points(rig.car)[4].y + 0.024, 0.01);
  EXPECT_TRUE(rig.world.props().asleep(bonnet));
  rig.run({.throttle = 0.2F}, 2);
  EXPECT_GT(rig.position().z, 1);
  EXPECT_NEAR(rig.world.props().pose(bonnet).position.z, rig.position().z, 0.1);
}

TEST(LooseParts, ComeToRestAsOtherPropsDo) {
  Mesh bridge = flat();
  add_strip(bridge, -50, 6, 50, 6);
  for (const Mesh& mesh : {terrain_mesh(40, 4, rolling), bridge}) {
    for (const CarPart part : {CarPart::kBonnet, CarPart::kFrontBumper, CarPart::kRearLeftWheel}) {
      World world(ground_of(mesh));
      const PropId prop = add_part(world, part, {{{1, 3, 2}}, {6, 14, 9}, {9, 2, 11}});
      run(world, 1500);
      ASSERT_TRUE(world.props().asleep(prop)) << part_name(part);
      const PropState rest = world.props().state(prop);
      EXPECT_LT(rest.pose.position.y, 1) << "it went through the bridge";
      const PropId twin = world.props().add(world.props().def(prop));
      world.props().remove(prop);
      world.props().set_state(twin, rest);
      run(world, 60);
      EXPECT_NEAR(world.props().pose(twin).position.y, rest.pose.position.y, 0.012)
          << part_name(part);
    }
  }
}

TEST(LooseParts, NeitherSinkAJamNorBringItIntoAnIsland) {
  World world(ground_of(terrain_mesh(40, 4, rolling)), {.loose_parts = 128});
  Cars& cars = world.cars();
  constexpr int kSide = 16;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    const Position at{(i % kSide - 7.5) * 7, 0.6, (row - 7.5) * 7};
    cars.add({.spawn = {at, heading_of(Position{} - at)}});
  }
  std::size_t most_parts = 0;
  int ticks_in_an_island = 0;
  for (int tick = 0; tick < 1500; ++tick) {
    for (const CarId car : cars.all()) {
      const CarMotion at = cars.motion(car);
      const Vec3 inward = normalised(Position{} - at.position);
      cars.set_controls(car, {0.5F, 2 * dot(inward, cross(at.forward, at.up))});
    }
    const IslandWork& work = world.step_within(1 << 30);
    ticks_in_an_island += work.costliest[0].bodies >= 64 ? 1 : 0;
    most_parts = std::max(most_parts, world.loose_parts().size());
  }
  EXPECT_GT(most_parts, 64U);
  EXPECT_LT(ticks_in_an_island, 30);  // A car that is thrown up in the crash takes it there.
  for (const CarId car : cars.all()) {
    for (const Vec3 point : cars.points(car)) {
      const Position at = cars.motion(car).position + point;
      EXPECT_GT(at.y - rolling(at.x, at.z), 0.12);
    }
  }
}

}  // namespace pileup::proving
