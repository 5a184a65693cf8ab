#include "pileup/wire/messages.h"

#include <gtest/gtest.h>
#include <zstd.h>

#include <limits>

#include "pileup/physics/error.h"
#include "pileup/wire/match_replica.h"

namespace pileup::wire {
namespace {

LevelProp sample_prop(std::string name) {
  Shape hull{ShapeType::kHull};
  hull.hull = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  hull.position = {0, 1, 0};
  return {{std::move(name),
           {Shape{}, hull},
           Motion::kMoving,
           {{1.25, 2, 1e5 / 3}, {0, 1, 0, 0}},
           {1, 2, 3},
           {3, 2, 1},
           40,
           0.5F,
           0.25F,
           0.1F,
           {2, 6}},
          {1, 2, 3}};
}

JointDef sample_joint() {
  JointDef joint{"hinge", JointType::kHinge, {1, 2, 3}, {1, 0, 0}, JointLimits{-1, 1}};
  joint.motor = JointMotor{1, 20};
  joint.spring = JointSpring{};
  joint.break_force = 100;
  joint.break_torque = 200;
  joint.collide = true;
  return joint;
}

Level sample_level() {
  Level level{"Yard", "race"};
  level.mesh.vertices = {{0.1, 0, 0}, {1e5 / 7, 0, 0}, {0, 0, -50}};
  level.mesh.uvs = {{0, 0}, {1, 0}, {0, 0.5F}};
  level.mesh.colours = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  level.mesh.triangles = {{{0, 1, 2}, 1}};
  level.mesh.materials.push_back({"ice", 0.1F, false, Surface::kIce, {9, 8, 7}, 0});
  level.textures = {{1, 2, {1, 2, 3, 4, 5, 6, 7, 8}}};
  level.route = {{{{0, 0, 0}, 3, 5}, {{0, 0, 10}}, {{10, 0, 20}}}, false};
  level.checkpoints = {{{0, 0, 0}, 1, 8}, {{10, 0, 20}, 1, 8}};
  level.spawns = {{{1, 0, -1}, 0.5F}};
  level.specs[0].points = rest_points({});
  level.props = {sample_prop("gate")};
  level.joints = {{sample_joint(), "", "gate"}};
  level.triggers = {
      {"pad", {{1, 1, 1}, {}}, {2, 2, 2}, "", {}, {{"hinge", 1}}, {{"hinge", -1}}, 2}};
  level.cars = {{"a",
                 1,
                 {{0, 0, -5}, 1},
                 {0, 0, 3},
                 {1, 3},
                 {{0, 1, 0, 0.5F, false, true, Vec3{0, 1, 1}}, {2}}}};
  level.restore_after_s = 30;
  level.models = {{"own.glb",
                   level.mesh,
                   {{Finish::kPaint}, {Finish::kGlass, CarPart::kFrontLeftWheel}},
                   {{{2, 1, 0}, 0}}}};
  level.specs[1].model = level.props[0].model = "own.glb";
  return level;
}

std::string zstd_frame(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

std::string level_refusal(std::string_view packed, std::size_t limit = kMaxUnpackedLevelBytes) {
  try {
    unpack_level(packed, limit);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(LevelCodec, LosesNothing) {
  EXPECT_EQ(unpack_level(pack_level(sample_level())), sample_level());
}

TEST(LevelCodec, SkipsWhatALaterVersionAdds) {
  const std::string packed = pack_level(sample_level());
  std::string bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  EXPECT_EQ(unpack_level(zstd_frame(bytes + "\xa2\x06\x02hi\xa8\x06\x07")), sample_level());
}

TEST(LevelCodec, RefusesWhatIsCutTooLargeOrInconsistent) {
  const std::string packed = pack_level(sample_level());
  for (std::size_t size = 0; size < packed.size(); size += 7) {
    EXPECT_THROW(unpack_level(packed.substr(0, size)), InputError) << size;
  }
  EXPECT_EQ(level_refusal(zstd_frame(std::string(4 << 20, '\0')), 1 << 20),
            "the level unpacks to over 1048576 bytes");
  EXPECT_EQ(level_refusal(zstd_frame("\x0a\x02\x08\x02")),
            "the level has format 2, which needs a newer Pileup");
  std::string materials;
  for (std::size_t i = 0; i <= kMaxMaterials; ++i) materials += std::string("\x3a\0", 2);
  EXPECT_EQ(level_refusal(zstd_frame(materials)), "a list of the level has over 16384 items");
  Level level = sample_level();
  level.mesh.triangles[0].vertices[1] = 3;
  EXPECT_THROW(unpack_level(pack_level(level)), InputError);
}

TEST(LevelCodec, TheHashIsSha256) {
  EXPECT_EQ(to_hex(hash_level("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Messages, EveryKindFromAClientComesBackTheSame) {
  const std::vector<ClientMessage> messages{
      Hello{1, 1, 7, 9, "Zoë", Colour{0, 0, 0}, "tall", true, "pass\xff", "ticket", 5},
      LevelRequest{hash_level("x"), 1234},
      Ready{0},
      Say{"hello"},
      Choose{"name", Colour{1, 2, 3}, "", false},
      Focus{4, Position{1, 2, 3}},
      Tune{built_in_specs().back()},
      GameMessage{"kick", std::string("\0\xff", 2)},
      Answer{7, 8}};
  ASSERT_EQ(messages.size() + 1, std::variant_size_v<ClientMessage>);
  for (const ClientMessage& message : messages) {
    EXPECT_EQ(decode_client_message(encode(message)), message) << message.index();
  }
}

TEST(Messages, EveryKindFromAServerComesBackTheSame) {
  const std::vector<ServerEvent> events{
      Welcome{1, 3, 2, "Server", 120, 30, 15},
      WorldStart{2, std::uint64_t{1} << 40, "Yard", hash_level("x"), 99},
      LevelPiece{5, "bytes"},
      Joined{3, Role::kAdmin, true},
      Round{"race", 2, Phase::kCountdown, 10, 310, 3, "Race 1 of 2"},
      PlayerInfo{3, "Ann", {1, 2, 3}, "tall", Role::kModerator, true, true, 2},
      PlayerLeft{3},
      Standing{3, 1, 2, -5, 61.25, 60.125, 200.5, true, true, 17.5, 4, 1.5F, true, "Gone"},
      ResultsComplete{0},
      ChatLine{3, "Ann", "hi", 2},
      ScreenText{"banner", "Go", 2},
      GameMessage{"goal", "1"},
      SpecChange{1, built_in_specs()[1]},
      FieldUpdate{CarId{0, 2}, {"team", "red"}},
      PropAdded{{4, 1}, sample_prop("ball")},
      PropRemoved{{4, 1}},
      PropPose{{4, 1}, 77, {{1, 2, 3}, {0, 1, 0, 0}}, true},
      JointUpdate{
          {2, 1}, false, true, sample_joint(), {JointEnd{}, {PropId{4, 1}, {{0, 1, 0}, {}}}}},
      ServerLoad{1.5F, 4, 2, {0.25F, 16}},
      Team{2, "Red", {9, 8, 7}, -3, 1},
      Marker{"base", {1, 2, 3}, PropId{4, 1}, 12, {1, 2, 3}, "Red's base"},
      MarkerRemoved{"base"},
      CarEffects{{5, 2},
                 {0.0F, -1.0F, 0.5F, false},
                 {{"nitro", {1, 2, 3}, true, 256, 10, 20}},
                 {{"flag", {1, 2, 3}, {0, 2, -1}, true, {4, 5, 6}}}},
      Choice{7, "Which side?", {"Red", "Blue"}},
      ScoreTable{"points", "Points", {"Driver", "Points"}, {{"Ann", "25"}, {"Bo"}}, 1, 5},
      Pings{{{3, 40}, {9, 0}}},
      CarCrush{{5, 2}, {{0, 1, 255}, 16, 33}}};
  ASSERT_EQ(events.size(), std::variant_size_v<ServerEvent>);
  std::string bytes;
  for (const ServerEvent& event : events) append(event, bytes);
  EXPECT_EQ(decode_server_message(bytes), events);
}

TEST(MatchReplica, KeepsTheNamedRowOfOneWhoLeftAndCountsTablesDown) {
  MatchReplica match;
  match.apply(Standing{.player = 1, .place = 1});
  match.apply(Standing{.player = 2, .place = 2, .dnf = true, .name = "Bo"});
  match.apply(PlayerLeft{1});
  match.apply(PlayerLeft{2});
  EXPECT_EQ(match.standing(1), nullptr);
  EXPECT_NE(match.standing(2), nullptr);

  match.set_time(100);
  match.apply(ScoreTable{.name = "points", .columns = {"Driver"}, .seconds = 5});
  match.set_time(102);
  EXPECT_EQ(match.tables.at("points").seconds, 3);
  match.set_time(110);
  EXPECT_EQ(match.tables.at("points").seconds, 0);
  match.apply(ScoreTable{.name = "points"});
  EXPECT_TRUE(match.tables.empty());
}

TEST(Messages, ThoseOfALaterVersionAreSkipped) {
  EXPECT_EQ(decode_client_message("\xa2\x06\x02hi"), ClientMessage{});
  std::string bytes = "\x12\x05\xa2\x06\x02hi";
  append(PlayerLeft{1}, bytes);
  EXPECT_EQ(decode_server_message(bytes), std::vector<ServerEvent>{PlayerLeft{1}});
}

TEST(Messages, WhatIsPastALimitIsRefused) {
  CarSpec weightless;
  weightless.mass = 0;
  Hello escaping;
  escaping.name = "\x1b[2J";
  for (const ClientMessage& message : std::vector<ClientMessage>{
           escaping, Say{std::string(kMaxChatBytes + 1, 'a')}, Say{"\xff"}, Choose{"a\nb"},
           Focus{0, Position{1e9, 0, 0}}, Tune{weightless}, Answer{1, kMaxChoiceOptions},
           GameMessage{"a", std::string(kMaxGameMessageBytes + 1, 'a')}}) {
    EXPECT_THROW(decode_client_message(encode(message)), InputError) << message.index();
  }
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const ServerEvent& event : std::vector<ServerEvent>{
           Welcome{2},
           Welcome{1, 0, 0, "", 0},
           WorldStart{1, 0, "", {}, kMaxPackedLevelBytes + 1},
           LevelPiece{0, std::string(kMaxLevelPieceBytes + 1, 'a')},
           PlayerInfo{0},
           Standing{1, 1, 0, 0, nan},
           ChatLine{1, "a", "\r"},
           SpecChange{256},
           SpecChange{0, weightless},
           PropAdded{{1, 1}},
           PropRemoved{{1 << 20, 1}},
           PropPose{{1, 1}, 0, {{}, {0, 0, 0, 0}}},
           Team{0},
           Standing{.player = 1, .gap_s = -1},
           ScoreTable{"a", "", {"one"}, {{"1", "2"}}},
           ScoreTable{"a", "", {"one"}, {{"\x1b[2J"}}},
           ScoreTable{"a", "", {"one"}, {{"1"}}, 1},
           ScoreTable{"a", "", {"one"}, std::vector<std::vector<std::string>>(kMaxTableRows + 1)},
           Pings{std::vector<Ping>(kMaxPings + 1, {1, 1})},
           Team{kMaxTeams + 1},
           PlayerInfo{.id = 1, .team = kMaxTeams + 1},
           Marker{.radius = -1},
           Marker{.label = "\x1b[2J"},
           CarEffects{},
           CarEffects{{1, 1}, {.steer = 2}},
           CarEffects{{1, 1}, {}, {{.acceleration = {0, 0, 1e9}}}},
           CarEffects{{1, 1}, {}, {}, std::vector<Cargo>(kMaxCargoPerCar + 1)},
           Choice{1, "?", std::vector<std::string>(kMaxChoiceOptions + 1)}}) {
    std::string bytes;
    append(event, bytes);
    EXPECT_THROW(decode_server_message(bytes), InputError) << event.index();
  }
}

}  // namespace
}  // namespace pileup::wire
