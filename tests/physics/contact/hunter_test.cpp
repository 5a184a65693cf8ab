#include "pileup/hunter/hunter.h"

#include "playthrough.h"

namespace pileup::hunter {
namespace {

TEST(Hunter, FindsNothingInThreeHundredScenes) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const std::optional<Foul> foul = play(random_scene(seed));
    EXPECT_FALSE(foul) << "seed " << seed << ", tick " << foul->tick << ": " << foul->what;
  }
}

TEST(Hunter, FindsNothingInScenesThatTaughtARule) {
  const std::pair<std::uint64_t, const char*> scenes[] = {
      {666, "a hit pays for its squash"},
      {668, "a soft car's axes stay where its joints have them"},
      {1739, "a bar tips on to the edge that it lies across"},
      {3339, "closing a gap never widens it"},
      {5804, "a corner that turns into a ball meets it"},
      {5990, "a capsule stops rolling"},
      {6134, "a spinning ball keeps its contacts"},
      {8232, "a tumbling car gains nothing"},
      {8818, "flex pays for strain"},
      {21064, "a copy gives its bodies the same places"},
      {22022, "a ball dips into a gap between plates"},
      {27432, "a cone's rim does not whirl a link"},
      {32873, "a bar rolls on a pole"},
      {37511, "jammed tyres do no work"},
      {44650, "a hinge that is forced open tears"},
      {60670, "a bar that rocks in place falls asleep"},
      {71888, "a crushed scrap jacks up nothing"},
      {73681, "a plate that swings down stays above the ground"},
      {80531, "a link that is put back brings its neighbours"},
      {90006, "a bump stop jacks up nothing"}};
  for (const auto& [seed, rule] : scenes) EXPECT_FALSE(play(random_scene(seed))) << rule;
}

TEST(Hunter, ItsRefereeSeesEnergyFromNowhereAndAPropInsideAFixedOne) {
  const Level level{.mesh = yard::plane(),
                    .props = {{yard::box({1, 1, 1}, {0, 0.5, 0})},
                              {yard::fixed(yard::box({9, 9, 9}, {20, 0, 0}))}}};
  for (const Rule rule : {Rule::kEnergy, Rule::kSide}) {
    Referee referee(level);
    ASSERT_FALSE(referee.step());
    Props& props = referee.world().props();
    props.set_state(props.all()[0],
                    {{rule == Rule::kEnergy ? Position{0, 0.7, 0} : Position{20, 0.5, 0}}});
    const std::optional<Foul> foul = referee.step();
    ASSERT_TRUE(foul);
    EXPECT_EQ(foul->rule, rule);
  }
}

TEST(Hunter, ShrinksAFoulToItsCause) {
  HuntScene scene = random_scene(4);
  PropDef stray = yard::box({1, 1, 1}, {0, 30, 0});
  stray.name = "stray";
  scene.level.props.push_back({stray});
  const HuntScene least = shrink(scene, Rule::kSide);
  EXPECT_GT(scene.level.props.size(), least.level.props.size());
  ASSERT_EQ(least.level.props.size(), least.arena_props + 1);
  EXPECT_EQ(least.level.props.back().def.name, "stray");
  EXPECT_TRUE(least.level.cars.empty() && least.level.joints.empty() && least.pieces.empty());
}

TEST(Hunter, WritesScenesAsLevelFiles) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Level level = random_scene(seed).whole_level();
    const Level read = load_level_from_memory("hunt.toml", level_text(level)).level;
    ASSERT_EQ(read.cars.size(), level.cars.size());
    ASSERT_EQ(read.props.size(), level.props.size());
    ASSERT_EQ(read.joints.size(), level.joints.size());
    World made(level), loaded(read);
    yard::run(made, 0.1), yard::run(loaded, 0.1);
    for (const PropId prop : made.props().all())
      EXPECT_LT(distance(yard::where(made, prop), yard::where(loaded, prop)), 0.01) << seed;
    for (const CarId car : made.cars().all())
      EXPECT_LT(distance(made.cars().motion(car).position, loaded.cars().motion(car).position),
                0.01)
          << seed;
  }
}

}  // namespace
}  // namespace pileup::hunter
