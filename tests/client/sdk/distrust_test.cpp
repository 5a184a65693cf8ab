// A Client against a scripted server that breaks the rules.
#include <limits>

#include "scripted_server.h"

namespace pileup::sdk {
namespace {

using Distrust = ScriptedServer;

TEST_F(Distrust, MessagesOutOfOrderOrMalformedEndTheSession) {
  say({Round{}});
  expect_bad_data("welcome must come first");
  say({welcome(), welcome()});
  expect_bad_data("and once");
  say({wire::Welcome{.version = 99}});
  expect_bad_data("version");
  say({wire::Welcome{.tick_rate = 100000}});
  expect_bad_data("bad data");
  say({welcome(), wire::Joined{.player = 1}});
  expect_bad_data("before it had a world");
  listener.send(connection, "\xff\xff\xff", transport::Delivery::kReliable);
  run(0.2);
  expect_bad_data("bad data");
}

TEST_F(Distrust, ALevelMustBeWhatWasOffered) {
  say({welcome(), wire::LevelPiece{0, level}});
  expect_bad_data("not offered");

  wire::WorldStart huge = offer(level);
  huge.level_bytes = std::uint64_t{1} << 40;
  say({welcome(), huge});
  expect_bad_data("bad data");

  for (const wire::LevelPiece& piece : {wire::LevelPiece{1, "x"}, {0, level + "more"}}) {
    say({welcome(), offer(level)});
    say({piece});
    expect_bad_data("out of place");
  }

  say({welcome(), offer(level)});
  say({wire::LevelPiece{0, std::string(level.size(), 'x')}});
  expect_bad_data("hash");

  Level broken = one_triangle_level();
  broken.mesh.triangles[0].vertices[2] = 3;
  for (const std::string& packed : {wire::pack_level(broken), std::string("not a level")}) {
    say({welcome(), offer(packed)});
    say({wire::LevelPiece{0, packed}});
    expect_bad_data("bad data");
  }
  EXPECT_FALSE(std::filesystem::exists(home.path() / "levels"));
}

TEST_F(Distrust, TheServerCannotNameTheCacheFile) {
  admit();
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(home.path() / "levels")) {
    files.push_back(entry.path().filename());
  }
  EXPECT_THAT(files, ::testing::ElementsAre(wire::to_hex(wire::hash_level(level)) + ".level"));
}

TEST_F(Distrust, IndicesPastTheLimitsAreRefusedAndUnknownBodiesAreIgnored) {
  admit();
  say({wire::PropPose{.id = {7, 1}}, wire::PropRemoved{{9, 1}},
       wire::JointUpdate{.id = {0, 1}, .ends = {{{PropId{5, 1}}, {CarId{6, 1}}}}}});
  EXPECT_EQ(client->state(), ClientState::kPlaying);
  EXPECT_TRUE(client->scene().props.empty() && client->scene().joints.empty());
  say({wire::PropAdded{{0xFFFFFFFF, 1}, {{.shapes = {Shape{}}}}}});
  expect_bad_data("bad data");
  admit();
  say({wire::SpecChange{.index = 100000}});
  expect_bad_data("bad data");
}

TEST_F(Distrust, AbsurdSnapshotsNeitherCrashNorHang) {
  admit();
  wire::OwnCar own{rigid_car_state({}, {{0, 0.7, 0}})};
  show_own_car(10, {.id = {0, 1}, .spec = 200}, own);
  EXPECT_TRUE(client->scene().cars.empty()) << "no such spec";
  show_own_car(13, {.id = {0, 1}}, own);
  EXPECT_EQ(client->scene().cars.size(), 1U);

  // A leap of months, a car that is a single point, and one that is faster than any can be.
  show_own_car(1'000'000'000, {.id = {0xFFFFF, 7}}, own);
  own.state.points.fill({});
  show_own_car(1'000'000'003, {.id = {0, 1}}, own);
  own.state.velocities.fill({400, 400, 400});
  show_own_car(1'000'000'006, {.id = {0, 1}}, own);
  run(1);
  EXPECT_LE(client->scene().cars.size(), 1U);
  for (const SceneCar& car : client->scene().cars) {
    EXPECT_TRUE(in_world(car.pose.position) && is_finite(car.points[0]));
  }
}

TEST_F(Distrust, WithOtherPhysicsItOnlyInterpolates) {
  wire::Welcome other = welcome();
  ++other.physics_version;
  admit(other);
  EXPECT_FALSE(client->session().predicting);
  client->set_input({.controls = {.throttle = 1}});
  show_own_car(10, {.id = {0, 1}}, {rigid_car_state({}, {{0, 0.7, 0}})});
  run(0.5);
  EXPECT_EQ(client->scene().cars.at(0).pose.position.z, 0);
}

TEST_F(Distrust, FloodsOfTextAreBounded) {
  admit();
  std::vector<wire::ServerEvent> flood;
  for (int i = 0; i < 600; ++i) {
    flood.emplace_back(ChatLine{.text = std::to_string(i)});
    flood.emplace_back(GameMessage{"m", "data"});
    flood.emplace_back(ScreenText{std::to_string(i), "text"});
  }
  say(flood);
  run(1);
  const std::vector<ChatLine> chat = client->take_chat();
  ASSERT_EQ(chat.size(), kMaxUnread);
  EXPECT_EQ(chat.back().text, "599");
  EXPECT_EQ(client->take_messages().size(), kMaxUnread);
  EXPECT_EQ(client->scene().texts.size(), wire::kMaxScreenTexts);
}

TEST_F(Distrust, AServerThatNeverLetsThePlayerInIsGivenUpOn) {
  run(61);
  EXPECT_EQ(client->ending().cause, Ending::Cause::kTimedOut);
}

TEST_F(Distrust, RedirectsInACircleOrToNonsenseEnd) {
  for (int i = 0; i < 5; ++i) {
    ASSERT_EQ(client->state(), ClientState::kJoining);
    listener.disconnect(connection, transport::Reason::kRedirected, address());
    run(0.5);
  }
  expect_bad_data("too many");
  listener.disconnect(connection, transport::Reason::kRedirected, "[nonsense:");
  run(0.5);
  expect_bad_data("redirect");
}

TEST_F(Distrust, TheCallersOwnMistakesThrow) {
  EXPECT_THROW(client->set_input({.controls = {.steer = std::numeric_limits<float>::quiet_NaN()}}),
               InputError);
  EXPECT_THROW(client->send_message({"big", std::string(kMaxGameMessageBytes + 1, 'x')}),
               InputError);
  EXPECT_THROW(client->tune({.mass = -1}), InputError);
  EXPECT_THROW(Client(*hub, {.address = "localhost:99999"}), InputError);
  EXPECT_THROW(Client(*hub, {.name = "bell\a"}), InputError);
  EXPECT_THROW(Client(*hub, {.ticket = "not a ticket"}), InputError);
  EXPECT_THROW(Client(*hub, {.faults = {.loss_percent = 101}}), InputError);
}

}  // namespace
}  // namespace pileup::sdk
