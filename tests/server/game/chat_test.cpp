// Names, choices, chat and moderation.

#include "fixtures.h"
#include "pileup/base/text.h"

namespace pileup::testing {
namespace {

class Chat : public ::testing::Test {
 protected:
  /// Also steps, so that what came of it is in the table's lists.
  std::string say(PlayerId player, const std::string& text) {
    std::string refusal = table_.say(player, text);
    table_.step();
    return refusal;
  }
  const PlayerInfo& info(PlayerId player) const { return *table_.game.player(player); }

  Table table_{yard()};
  const PlayerId ann_ = table_.join("Ann"), ann_lee_ = table_.join("Ann Lee");
  const PlayerId bob_ = table_.join("Bob");
  const PlayerId moderator_ = table_.join("Mo", Role::kModerator);
  const PlayerId admin_ = table_.join("Root", Role::kAdmin);
};

TEST_F(Chat, NamesAreMadePlainShortAndUnique) {
  EXPECT_EQ(info(table_.join("ann")).name, "ann 2");
  EXPECT_EQ(info(table_.join("  ")).name, "Driver");
  EXPECT_EQ(info(table_.join("Server")).name, "Driver 2");
  EXPECT_EQ(info(table_.join("#3")).name, "3");
  EXPECT_EQ(info(table_.join("<script>")).name, "<script>");
  for (int i = 0; i < 12; ++i) {
    const std::string name = info(table_.join("\x1b[2J\xff" + std::string(99, 'x'))).name;
    EXPECT_TRUE(is_plain_text(name));
    EXPECT_LE(name.size(), kMaxNameBytes);
  }
  table_.game.apply(LeaveCommand{bob_});
  EXPECT_EQ(say(ann_, "/name Bob"), "");
  EXPECT_EQ(info(ann_).name, "Bob");
}

TEST_F(Chat, LinesReachEveryoneAsPlainText) {
  EXPECT_EQ(say(ann_, "hi\nthere" + std::string(999, '!')), "");
  const auto& [to, line] = table_.all.chat.back();
  EXPECT_EQ(to, kEveryone);
  EXPECT_EQ(line.name, "Ann");
  EXPECT_TRUE(line.text.starts_with("hi?there"));
  EXPECT_EQ(line.text.size(), kMaxChatBytes);
  say(0, "Closing soon");
  EXPECT_EQ(table_.all.chat.back().content, (ChatLine{.text = "Closing soon"}));
}

TEST_F(Chat, AFloodSlowsOnlyItsSender) {
  for (int i = 0; i < 5; ++i) EXPECT_EQ(say(ann_, "spam"), "");
  EXPECT_TRUE(has(say(ann_, "sixth"), "too quickly"));
  EXPECT_FALSE(table_.heard(bob_, "sixth"));
  EXPECT_EQ(say(bob_, "hello"), "");
  table_.run(1);
  EXPECT_EQ(say(ann_, "again"), "");
}

TEST_F(Chat, PlayersChooseTheirCarAndColour) {
  table_.carry(ann_, {-40, 0, -40});
  EXPECT_EQ(say(ann_, "/car truck"), "");
  EXPECT_EQ(table_.cars().specs()[table_.cars().spec_index(table_.game.car(ann_))].name, "truck");
  EXPECT_LT(distance(table_.motion(ann_).position, {-40, 1, -40}), 3);
  EXPECT_TRUE(has(say(ann_, "/car tank"), "/cars"));
  EXPECT_EQ(say(ann_, "/colour #ff8001"), "");
  EXPECT_EQ(info(ann_).colour, (Colour{255, 128, 1}));
  EXPECT_TRUE(has(say(ann_, "/colour red"), "RRGGBB"));

  EXPECT_EQ(say(bob_, "/watch"), "");
  EXPECT_TRUE(info(bob_).watching);
  EXPECT_EQ(say(bob_, "/play"), "");
  EXPECT_TRUE(table_.game.car(bob_));
}

TEST_F(Chat, HelpAndMistakesFitTheCallersRole) {
  say(ann_, "/help");
  EXPECT_TRUE(table_.heard(ann_, "/votekick"));
  EXPECT_FALSE(table_.heard(ann_, "/ban"));
  say(admin_, "/help");
  EXPECT_TRUE(table_.heard(admin_, "/tune SPEC KEY VALUE"));
  EXPECT_TRUE(has(say(ann_, "/hlep"), "/help?"));
  EXPECT_TRUE(has(say(ann_, "/kick Bob"), "role of moderator"));
  EXPECT_TRUE(has(say(moderator_, "/mode derby"), "role of admin"));
  EXPECT_TRUE(has(say(moderator_, "/kick Root"), "outrank"));
  EXPECT_TRUE(has(say(moderator_, "/kick An"), "Several"));
  EXPECT_TRUE(has(say(0, "/reset"), "Only a player"));
  EXPECT_TRUE(table_.all.requests.empty());
}

TEST_F(Chat, KicksAndBansAreAskedOfTheServer) {
  EXPECT_EQ(say(moderator_, "/kick ann lee too loud"), "");
  EXPECT_EQ(say(moderator_, "/ban #3 15 ramming"), "");
  EXPECT_EQ(say(admin_, "/level arena"), "");
  const auto& requests = table_.all.requests;
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_EQ(std::tie(requests[0].player, requests[0].by, requests[0].text),
            std::tuple(ann_lee_, moderator_, "too loud"));
  EXPECT_EQ(std::tie(requests[1].action, requests[1].player, requests[1].seconds, requests[1].text),
            std::tuple(ServerAction::kBan, bob_, 900.0, "ramming"));
  EXPECT_EQ(requests[2].text, "arena");
  EXPECT_TRUE(has(say(moderator_, "/ban Bob nan"), "[MINUTES]"));
}

TEST_F(Chat, AMuteOutlastsARejoinAndThenEnds) {
  EXPECT_EQ(say(moderator_, "/mute Bob 0.05"), "");
  table_.game.apply(LeaveCommand{bob_});
  const PlayerId again = table_.join("Bob");
  EXPECT_TRUE(has(say(again, "psst"), "muted"));
  EXPECT_TRUE(has(say(again, "/name psst"), "muted"));
  EXPECT_FALSE(table_.heard(ann_, "psst"));
  table_.run(3);
  EXPECT_EQ(say(again, "sorry"), "");
}

TEST_F(Chat, AVoteNeedsMostOfThoseWhoWereThere) {
  EXPECT_TRUE(has(say(ann_, "/votekick Mo"), "cannot be voted out"));
  EXPECT_EQ(say(ann_, "/votekick Bob"), "");
  EXPECT_TRUE(has(say(ann_, "/yes"), "have voted"));
  EXPECT_TRUE(has(say(table_.join("Sock"), "/yes"), "joined after"));
  EXPECT_EQ(say(ann_lee_, "/yes"), "");
  EXPECT_TRUE(table_.all.requests.empty());
  EXPECT_EQ(say(moderator_, "/yes"), "");
  ASSERT_EQ(table_.all.requests.size(), 1U);
  EXPECT_EQ(table_.all.requests[0].player, bob_);
}

TEST_F(Chat, AVoteLapsesAndCannotBeOpenedAgainAtOnce) {
  say(ann_, "/votekick Bob");
  table_.run(31);
  EXPECT_TRUE(table_.heard(bob_, "failed"));
  EXPECT_TRUE(has(say(ann_, "/votekick Bob"), "a short while ago"));
  EXPECT_TRUE(table_.all.requests.empty());
}

TEST_F(Chat, OnlyAnAdminTunesAndTheTuneLastsForTheLevel) {
  const CarSpec strong{.power = 300'000};
  EXPECT_TRUE(has(table_.game.apply(TuneCommand{ann_, strong}).refusal, "admin"));
  EXPECT_EQ(say(admin_, "/role Ann admin"), "");
  EXPECT_EQ(table_.game.apply(TuneCommand{ann_, strong}).refusal, "");
  EXPECT_EQ(say(ann_, "/tune default grip 1.5"), "");
  EXPECT_EQ(table_.game.events().specs, std::vector<std::uint32_t>{0});
  EXPECT_TRUE(has(say(ann_, "/tune default gripp 1"), "\"grip\""));
  EXPECT_TRUE(has(say(ann_, "/tune default mass nan"), "mass"));

  say(moderator_, "/restart");
  EXPECT_EQ(table_.cars().specs()[0], (CarSpec{.power = 300'000, .grip = 1.5F}));
  table_.game.load(table_.game.venue());
  table_.step();
  EXPECT_EQ(table_.cars().specs()[0], CarSpec{});
}

TEST_F(Chat, BadRulesAreRefusedByKey) {
  EXPECT_TRUE(table_.game.apply(SetRulesCommand{{.laps = 0}}).refusal.starts_with("laps:"));
  EXPECT_TRUE(table_.game.apply(SetRulesCommand{{.mode = "golf"}}).refusal.starts_with("mode:"));
  EXPECT_EQ(table_.game.apply(SetRulesCommand{{.cars = 3, .vote_kick = false}}).refusal, "");
  EXPECT_TRUE(has(say(ann_, "/votekick Bob"), "no vote kicks"));
  say(0, "/restart");
  EXPECT_EQ(table_.cars().all().size(), 8U);
}

}  // namespace
}  // namespace pileup::testing
