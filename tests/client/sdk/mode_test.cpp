// What a mode shows, on its way from the wire into a Scene.
#include <future>

#include "scripted_server.h"

namespace pileup::sdk {
namespace {

using ModeState = ScriptedServer;
constexpr CarId kOwnCar{0, 1};

wire::OwnCar standing_car() { return {rigid_car_state({}, {{3, 0.7, 0}})}; }

TEST_F(ModeState, TeamsMarkersAndCargoReachTheSceneAndGoWithTheWorld) {
  admit();
  say({Team{1, "Red", {}, 0, 2}, Team{2, "Blue", {}, 3, 1}, Marker{"base", {5, 0, 5}, {}, 8},
       Marker{.name = "it", .body = kOwnCar}, CarEffects{.car = kOwnCar, .cargo = {{"flag"}}}});
  ASSERT_EQ(client->scene().markers.size(), 1U) << "its car is not in view yet";
  show_own_car(10, {.id = kOwnCar}, standing_car());
  const Scene& scene = client->scene();
  EXPECT_EQ(scene.teams.at(0).name, "Blue");
  EXPECT_EQ(scene.team(1)->name, "Red");
  EXPECT_EQ(scene.markers.at(0).position, (Position{5, 0, 5}));
  EXPECT_EQ(scene.markers.at(1).position, scene.cars.at(0).pose.position);
  EXPECT_EQ(scene.cars.at(0).effects.cargo.at(0).name, "flag");

  show_own_car(13, {.id = {0, 2}}, standing_car());
  EXPECT_TRUE(client->scene().cars.at(0).effects.cargo.empty()) << "another car has the index";
  say({wire::MarkerRemoved{"base"}});
  EXPECT_TRUE(client->scene().markers.empty());
  say({offer(level)});
  EXPECT_TRUE(client->scene().teams.empty());
}

TEST_F(ModeState, AChoiceIsAnsweredOnce) {
  admit();
  EXPECT_THROW(client->answer(0), InputError);
  say({Choice{7, "Which side?", {"Red", "Blue"}}});
  ASSERT_NE(client->choice(), nullptr);
  EXPECT_THROW(client->answer(2), InputError);
  client->answer(1);
  EXPECT_EQ(client->choice(), nullptr);
  run(0.2);
  EXPECT_EQ(std::ranges::count(heard, wire::ClientMessage{wire::Answer{7, 1}}), 1);
  say({Choice{8, "Again?", {"Yes"}}, Choice{8}});
  EXPECT_EQ(client->choice(), nullptr);
}

TEST_F(ModeState, ACarThatComesOnceAndBeforeItsSpecIsStillShown) {
  wire::Welcome other_physics = welcome();
  ++other_physics.physics_version;
  admit(other_physics);
  const auto index = static_cast<std::uint32_t>(built_in_specs().size());
  show_own_car(10, {.id = kOwnCar, .spec = index}, standing_car());
  EXPECT_TRUE(client->scene().cars.empty());
  const CarSpec bus{.name = "bus", .size = {2.4F, 2.6F, 10}};
  say({wire::SpecChange{index + 1, {}}, wire::SpecChange{index, bus}});
  const SceneCar& car = client->scene().cars.at(0);
  EXPECT_EQ(client->scene().specs.at(car.spec), bus);
  EXPECT_NEAR(length(car.points[0] - car.points[2]), 10, 0.01);
}

TEST_F(ModeState, BoostsAndOverriddenControlsArePredicted) {
  const auto speed_with = [&](const CarEffects& effects, const Input& input) {
    connect();
    encoder = wire::SnapshotEncoder(60);
    admit();
    say({effects});
    client->set_input(input);
    show_own_car(10, {.id = kOwnCar}, standing_car());
    run(0.2);
    return client->scene().cars.at(0).velocity.z;
  };
  const CarEffects nitro{kOwnCar, {}, {{"nitro", {0, 0, 20}, false, kFirstCustomButton}}};
  EXPECT_NEAR(speed_with(nitro, {}), 0, 0.1);
  EXPECT_GT(speed_with(nitro, {.buttons = kFirstCustomButton}), 4);
  EXPECT_GT(speed_with({kOwnCar}, {{.throttle = 1}}), 0.5);
  EXPECT_NEAR(speed_with({kOwnCar, {.throttle = 0, .brake = 1}}, {{.throttle = 1}}), 0, 0.1);
}

TEST_F(ScriptedServer, LeavingDoesNotWaitForALevelThatIsBeingBuilt) {
  // The build cannot end until the client has gone, so a client that waited would time it out.
  const auto gone = std::make_shared<std::promise<void>>();
  const auto verdict = std::make_shared<std::promise<bool>>();
  background_build = [verdict, left = gone->get_future().share()](std::string_view,
                                                                  const std::stop_token& stop) {
    const bool released = left.wait_for(std::chrono::seconds(60)) == std::future_status::ready;
    verdict->set_value(released && stop.stop_requested());
    return nullptr;
  };
  connect();
  say({welcome(), offer(level)});
  while (client->state() == ClientState::kDownloading &&
         !std::holds_alternative<wire::LevelRequest>(heard.back()))
    run(0.02);
  say({wire::LevelPiece{0, level}});
  ASSERT_EQ(client->state(), ClientState::kDownloading) << client->ending().message;
  client.reset();
  hub.reset();
  gone->set_value();
  EXPECT_TRUE(verdict->get_future().get());
}

}  // namespace
}  // namespace pileup::sdk
