// The same bits on any number of threads, and no way to break a world.
#include <future>

#include "busy_world.h"

namespace pileup::yard {
namespace {

TEST(Repeatability, OneHashOnAnyThreadsAndInstructionSet) {
  World one = busy_world({}), other = busy_world({.threads = 3, .simd = "scalar"});
  run(one, 4);
  run(other, 4);
  EXPECT_EQ(one.hash(), other.hash());
}

TEST(Repeatability, OneLargeIslandStandsAndFallsAlikeOnAnyThreads) {
  std::vector<std::uint64_t> hashes;
  for (const int threads : {1, 2, 3}) {
    World world = world_on(plane(), {.threads = threads, .sleep = false});
    const PropId top = add_pyramid(world, 10);
    run(world, 0.25);
    EXPECT_LT(distance(where(world, top), {0, 9.5, 0}), 0.005);
    // Heavy and bouncy, so that some contacts are solved singly, and sweeps are repeated.
    PropDef ball = thrown(sphere(1, {-6, 6, 0.3}, 2000), kX * 30);
    ball.restitution = 0.3F;
    world.props().add(ball);
    run(world, 0.4);
    EXPECT_GT(distance(where(world, top), {0, 9.5, 0}), 0.05);
    hashes.push_back(world.hash());
  }
  EXPECT_EQ(hashes, std::vector(3, hashes[0]));
}

TEST(Repeatability, ManyThreadsMayQueryOneWorld) {
  World busy = busy_world({});
  run(busy, 2);
  const World& world = busy;
  const auto survey = [&] {
    std::vector<double> answers;
    std::vector<BodyId> found;
    std::vector<CarId> cars;
    for (int x = -30; x < 30; ++x) {
      const Position at{1.0 * x, 0.5, 0};
      if (const auto hit = world.cast_ray(at + kY * 9, -kY, 20)) answers.push_back(hit->distance);
      world.overlap({.size = {2, 2, 9}}, {at}, found);
      world.cars().near(at, 9, cars);
      answers.push_back(static_cast<double>(found.size() + 100 * cars.size()));
      answers.push_back(world.cars().free_spot({at}, 0).value_or(Spawn{}).position.z);
    }
    answers.push_back(static_cast<double>(world.copy().hash()));
    return answers;
  };
  auto other = std::async(std::launch::async, survey);
  const std::vector<double> own = survey();
  EXPECT_EQ(other.get(), own);
}

TEST(Repeatability, PropsAloneGiveThePinnedHash) {
  World world = busy_world({.threads = 2});
  while (!world.cars().all().empty()) world.cars().remove(world.cars().all().back());
  run(world, 3);
  EXPECT_EQ(world.hash(), 0xb8ed18732229267fU)
      << "If the change is meant, raise kPhysicsVersion: " << std::hex << world.hash();
}

TEST(Repeatability, FarFromTheOriginIsTheSame) {
  std::vector<Vec3> ends;
  for (const double far : {0.0, 100'000.0}) {
    World world = world_on({});
    const Position origin{far, 0, -far};
    world.props().add(fixed(box({40, 1, 40}, origin + kY * -0.5F)));
    const PropId end = add_chain(world, origin + kY * 3, 4, 10);
    const PropId crate =
        world.props().add(thrown(box({1, 1, 1}, origin + Vec3{0, 0.6F, 5}), kX * 6));
    run(world, 2);
    ends.insert(ends.end(), {where(world, end) - origin, where(world, crate) - origin});
  }
  EXPECT_LT(length(ends[0] - ends[2]), 0.001F);
  EXPECT_LT(length(ends[1] - ends[3]), 0.001F);
}

JointDef random_joint(Dice& dice, Position anchor) {
  JointDef def{.type = static_cast<JointType>(static_cast<int>(dice.between(0, 5.99F))),
               .anchor = anchor,
               .axis = dice.vector(1)};
  const bool driven = def.type == JointType::kHinge || def.type == JointType::kSlider;
  if (driven || def.type == JointType::kSwingTwist)
    def.limits = {dice.between(-2, 0), dice.between(0, 2)};
  if (def.type == JointType::kSwingTwist || def.type == JointType::kUniversal)
    def.swing = dice.between(0, 2);
  if (driven && dice.between(0, 1) < 0.5F) def.motor = {dice.between(-3, 3), dice.between(0, 300)};
  if (driven && dice.between(0, 1) < 0.5F) def.spring = {dice.between(0, 5), dice.between(0, 1)};
  if (dice.between(0, 1) < 0.3F) def.break_force = dice.between(100, 5000);
  return def;
}

TEST(Robustness, RandomEditsNeverBreakAWorld) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    World world = world_on(plane(4, 500));
    Props& props = world.props();
    Joints& joints = world.joints();
    const auto one_of = [&](auto items) {
      return items[static_cast<std::size_t>(dice.between(0, 0.999F) *
                                            static_cast<float>(items.size()))];
    };
    world.cars().set_controls(world.cars().add({}), {.throttle = 0.5F, .steer = 1});
    run(world, 6, [&] {
      PropDef def = one_of(every_shape(Position{0, 5, 0} + dice.vector(4)));
      def.mass = dice.between(1, 100);
      const int choice = props.all().size() < 6 ? 0 : static_cast<int>(dice.between(0, 24));
      if (choice < 3) return void(props.add(def));
      const PropId a = one_of(props.all()), b = one_of(props.all());
      if (choice < 6 && a != b)
        joints.add(random_joint(dice, lerp(where(world, a), where(world, b), 0.5)), a, b);
      if (choice == 6) props.remove(a);
      if (choice == 7)
        props.set_motion(a,
                         props.def(a).motion == Motion::kFixed ? Motion::kMoving : Motion::kFixed);
      if (choice == 8) props.apply_impulse(a, dice.vector(200), where(world, a) + kX * 0.2F);
      if (choice == 9) props.set_asleep(a, true);
      if (choice == 10 && !joints.all().empty()) joints.cut(one_of(joints.all()));
      if (choice == 11 && !joints.all().empty()) joints.remove(one_of(joints.all()));
      for (const PropId prop : props.all()) {
        ASSERT_GT(where(world, prop).y, -0.5) << "seed " << seed << " at " << world.tick();
        ASSERT_LT(speed_of(world, prop), 250) << "seed " << seed << " at " << world.tick();
      }
    });
  }
}

}  // namespace
}  // namespace pileup::yard
