#include <gmock/gmock.h>

#include <limits>
#include <thread>

#include "pileup/import/load_level.h"
#include "pileup/pileup.h"
#include "pileup/server/server.h"

namespace pileup {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kYard = R"(name = "Yard"
[[ground]]
plane = [200, 200]
[[spawn]]
position = [0, 0, 0]
[[prop]]
name = "gate"
box = [3, 1, 0.2]
position = [0, 0.7, 12]
colour = "#102030"
[[joint]]
type = "hinge"
b = "gate"
anchor = [-1.5, 0.7, 12]
axis = [0, 1, 0]
)";

class CWorld : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(pileup_level_parse("yard.toml", kYard.data(), kYard.size(), &level), PILEUP_OK)
        << pileup_error_message();
    ASSERT_EQ(pileup_level_get_info(level, &info), PILEUP_OK);
    ASSERT_EQ(pileup_world_create(level, 60, 1, &world), PILEUP_OK);
    ASSERT_EQ(pileup_world_add_car(world, nullptr, info.spawns, &car), PILEUP_OK);
  }
  void TearDown() override {
    pileup_level_free(level);
    pileup_world_free(world);
  }

  /// Drives through the gate. Returns the hash, and counts the hits.
  std::uint64_t drive() {
    const pileup_controls controls{.throttle = 1};
    EXPECT_EQ(pileup_world_set_controls(world, car, &controls), PILEUP_OK);
    for (int tick = 0; tick < 180; ++tick) {
      pileup_world_step(world);
      pileup_world_get_scene(world, &scene);
      impacts += scene.impact_count;
    }
    std::uint64_t hash = 0;
    pileup_world_get_hash(world, &hash);
    return hash;
  }

  pileup_level* level = nullptr;
  pileup_level_info info{};
  pileup_world* world = nullptr;
  pileup_body car = 0;
  pileup_scene scene{};
  std::size_t impacts = 0;
};

TEST_F(CWorld, ShowsItsBodiesAndFindsThem) {
  EXPECT_STREQ(info.name, "Yard");
  EXPECT_EQ(std::abs(info.vertices[info.triangles[0].vertices[2]].x), 100);
  ASSERT_EQ(pileup_world_get_scene(world, &scene), PILEUP_OK);
  ASSERT_EQ(scene.car_count + scene.prop_count + scene.joint_count, 3U);
  EXPECT_EQ(scene.cars[0].id, car);
  EXPECT_EQ(scene.props[0].colour, 0x102030U);
  EXPECT_EQ(scene.props[0].shapes[0].size.x, 3);
  EXPECT_STREQ(scene.joints[0].type, "hinge");
  EXPECT_EQ(scene.joints[0].b, scene.props[0].id);

  const pileup_position from{0, 0.7, 6};
  const pileup_vec3 ahead{0, 0, 1};
  pileup_ray_hit hit;
  ASSERT_EQ(pileup_world_cast_ray(world, &from, &ahead, 50, &hit), PILEUP_OK);
  EXPECT_EQ(hit.body, scene.props[0].id);
  EXPECT_NEAR(hit.distance, 5.9, 0.01);
  EXPECT_EQ(pileup_world_cast_ray(world, &from, &ahead, 5, &hit), PILEUP_EMPTY);
  const pileup_body* bodies = nullptr;
  std::size_t count = 0;
  ASSERT_EQ(pileup_world_overlap(world, &from, 5, &bodies, &count), PILEUP_OK);
  EXPECT_EQ(std::vector(bodies, bodies + count), std::vector{car});
}

TEST_F(CWorld, RepeatsACrashAfterARollback) {
  pileup_saved_world* saved = nullptr;
  ASSERT_EQ(pileup_world_save(world, &saved), PILEUP_OK);
  const std::uint64_t first = drive();
  EXPECT_GT(impacts, 0U);
  ASSERT_EQ(pileup_world_remove(world, car), PILEUP_OK);
  ASSERT_EQ(pileup_world_restore(world, saved), PILEUP_OK);
  EXPECT_EQ(drive(), first);
  pileup_saved_world_free(saved);
}

TEST_F(CWorld, RefusesWithACodeAndAMessage) {
  const auto expect_refusal = [](pileup_status status, const char* words) {
    EXPECT_EQ(status, PILEUP_BAD_INPUT) << words;
    EXPECT_THAT(pileup_error_message(), HasSubstr(words));
  };
  pileup_body other = 7;
  expect_refusal(pileup_world_step(nullptr), "world: is NULL");
  expect_refusal(pileup_world_add_car(world, "\x1b[tank", info.spawns, &other),
                 "has no \"?[tank\"");
  EXPECT_EQ(other, 0U);
  pileup_level* bad = level;
  expect_refusal(pileup_level_parse("a.toml", "\n[[grond]]", 10, &bad), "a.toml:2");
  EXPECT_EQ(bad, nullptr);
  const pileup_vec3 nan{std::numeric_limits<float>::quiet_NaN(), 0, 0};
  expect_refusal(pileup_world_apply_impulse(world, car, &nan), "impulse");
  EXPECT_EQ(pileup_world_remove(world, car), PILEUP_OK);
  expect_refusal(pileup_world_remove(world, car), "car");
  std::thread([] { EXPECT_STREQ(pileup_error_message(), ""); }).join();
}

class EchoMode final : public Mode {
  void join(Match& match, PlayerId player) override {
    match.spawn(player);
    match.set_field(match.car(player), {"fuel", std::string("9\0", 2)});
  }
  void message(Match& match, PlayerId player, const GameMessage& message) override {
    match.send(message, player);
  }
};

TEST(CClient, JoinsAndTalksToAMode) {
  ServerOptions options;
  options.bind = "127.0.0.1";
  options.port = 0;
  options.settings.rules.mode = "echo";
  options.modes = {{"echo", [] { return std::make_unique<EchoMode>(); }}};
  LoadedLevel loaded = load_level_from_memory("yard.toml", kYard);
  Server server(prepare_level(std::move(loaded.level), loaded.ground), options);

  const std::string address = server.address();
  const pileup_client_options wanted{.address = address.c_str(), .name = "Ann"};
  pileup_client* client = nullptr;
  ASSERT_EQ(pileup_client_connect(&wanted, &client), PILEUP_OK) << pileup_error_message();
  pileup_level* level = nullptr;
  EXPECT_EQ(pileup_client_get_level(client, &level), PILEUP_EMPTY);
  pileup_scene scene{};
  const auto comes_true = [&](const auto& holds) {
    for (int turn = 0; turn < 6000; ++turn) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      server.poll();
      pileup_client_update(client);
      pileup_client_get_scene(client, &scene);
      if (holds()) return true;
    }
    return false;
  };

  pileup_message got{};
  ASSERT_TRUE(comes_true([&] {
    return scene.own_car != nullptr && scene.player_count == 1 &&
           pileup_client_get_field(client, scene.own_car->id, "fuel", &got) == PILEUP_OK;
  }));
  EXPECT_EQ(got.size, 2U);
  EXPECT_STREQ(scene.players[0].name, "Ann");
  const pileup_message sent{"ping", "a\0b", 3};
  ASSERT_EQ(pileup_client_send_message(client, &sent), PILEUP_OK);
  ASSERT_TRUE(comes_true([&] { return pileup_client_next_message(client, &got) == PILEUP_OK; }));
  EXPECT_EQ(std::string_view(static_cast<const char*>(got.data), got.size),
            std::string_view("a\0b", 3));
  EXPECT_EQ(pileup_client_answer(client, 0), PILEUP_BAD_INPUT);

  ASSERT_EQ(pileup_client_get_level(client, &level), PILEUP_OK);
  pileup_client_free(client);
  pileup_level_info info;
  ASSERT_EQ(pileup_level_get_info(level, &info), PILEUP_OK);
  EXPECT_STREQ(info.name, "Yard") << "a level outlives its client";
  pileup_level_free(level);
}

}  // namespace
}  // namespace pileup
