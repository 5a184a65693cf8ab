// What a C++ mode can do through the Match, and what happens when it throws.
#include <gmock/gmock.h>

#include "fixtures.h"
#include "pileup/physics/error.h"

namespace pileup::testing {
namespace {

using ::testing::ElementsAre;

/// Lends a test the Match, and lets it stand in for the hooks.
struct Puppet {
  class Strings final : public Mode {
   public:
    explicit Strings(Puppet& puppet) : puppet_(puppet) {}
    void start(Match& match) override { puppet_.lent = &match; }
    void join(Match& match, PlayerId player) override {
      match.spawn(player);
      if (puppet_.on_join) puppet_.on_join();
    }
    void leave(Match& /*match*/, PlayerId /*player*/) override {
      if (puppet_.on_leave) puppet_.on_leave();
    }
    void zone_crossed(Match& /*match*/, std::string_view name, CarId /*car*/, bool in) override {
      puppet_.heard.push_back(std::string(name) + (in ? " in" : " out"));
    }
    void checkpoint_passed(Match& /*match*/, PlayerId /*player*/, std::uint32_t index) override {
      puppet_.heard.push_back(std::to_string(index));
    }
    void lap_ended(Match& /*match*/, PlayerId /*player*/, const Lap& /*lap*/) override {
      puppet_.heard.emplace_back("lap");
    }
    std::optional<Spawn> place_reset(const Match&, PlayerId, const Spawn&) override {
      return puppet_.reset_to;
    }

   private:
    Puppet& puppet_;
  };

  explicit Puppet(Level level = yard(2000))
      : table(std::move(level),
              GameOptions{
                  .rules = {.mode = "puppet", .seats = 3},
                  .modes = {{"puppet", [this] { return std::make_unique<Strings>(*this); }}}}) {}

  Match* lent = nullptr;
  std::function<void()> on_join, on_leave;
  std::optional<Spawn> reset_to;
  std::vector<std::string> heard;
  Table table;
};

TEST(Match, AJoinThatThrowsLeavesNoPlayerAndSaysWhy) {
  Puppet p;
  p.on_join = [] { throw InputError("Members only."); };
  const Reply reply = p.table.game.apply(JoinCommand{.name = "Ann"});
  EXPECT_EQ(reply.refusal, "Members only.");
  p.on_join = [] { throw std::logic_error("a bug"); };
  EXPECT_THROW(p.table.join("Ann"), std::logic_error);
  p.table.run(1);
  EXPECT_TRUE(p.table.game.players().empty() && p.table.cars().all().empty());
  EXPECT_TRUE(p.table.game.standings().empty());

  p.on_join = nullptr;
  const PlayerId ann = p.table.join("Ann");
  EXPECT_EQ(p.table.game.player(ann)->name, "Ann");
  p.on_join = [] { throw InputError("Not this round."); };
  p.table.game.apply(RestartCommand{});
  p.table.step();
  EXPECT_EQ(p.table.all.requests.at(0).text, "Not this round.");
  EXPECT_FALSE(p.table.game.car(ann));
}

TEST(Match, ALeaveThatThrowsStillRemovesThePlayer) {
  Puppet p;
  const PlayerId ann = p.table.join("Ann"), bob = p.table.join("Bob");
  p.on_leave = [] { throw InputError("no"); };
  p.table.game.apply(LeaveCommand{ann});
  p.on_leave = [] { throw std::logic_error("a bug"); };
  EXPECT_THROW(p.table.game.apply(LeaveCommand{bob}), std::logic_error);
  p.table.step();
  EXPECT_THAT(p.table.all.left, ElementsAre(ann, bob));
  EXPECT_TRUE(p.table.game.players().empty() && p.table.cars().all().empty());
}

TEST(Match, TeamsHaveColoursPlacesChatAndResults) {
  Puppet p;
  const TeamId red = p.lent->add_team("Red", {200, 0, 0}),
               blue = p.lent->add_team("Blue", {0, 0, 9});
  const PlayerId ann = p.table.join("Ann"), bob = p.table.join("Bob");
  EXPECT_EQ(p.table.say(ann, "/team hi"), "You are in no team.");
  for (const PlayerId id : {ann, bob}) p.lent->set_team(id, p.lent->smallest_team());
  p.table.say(bob, "/team go left");
  p.lent->add_score(ann, 9);
  p.lent->add_team_score(blue, 1);
  EXPECT_THROW(p.lent->set_team(ann, 3), InputError);
  p.lent->finish();
  p.lent->add_team_score(red, 5);
  p.table.step();

  EXPECT_EQ(p.table.game.player(ann)->colour, (Colour{200, 0, 0}));
  EXPECT_EQ(p.table.all.chat.back().content, (ChatLine{bob, "Bob", "go left", blue}));
  const RoundResult& result = p.table.all.results.at(0);
  EXPECT_EQ(result.teams.at(0).name, "Blue");
  EXPECT_EQ(result.rows.at(0).player.team, blue);
  EXPECT_EQ(p.table.game.teams()[0].place, 2U) << "scores are frozen with the results";
  p.table.game.apply(RestartCommand{});
  p.table.step();
  EXPECT_EQ(p.table.game.player(ann)->team, 0U);
}

TEST(Match, OneCarIsHeldOverriddenOrBoosted) {
  Puppet p;
  const PlayerId ann = p.table.join("Ann"), bob = p.table.join("Bob"), cy = p.table.join("Cy");
  const CarId loose = p.lent->add_car({.spawn = {{-100, 0, 0}}});
  p.lent->spawn(bob, Spawn{{100, 0, 0}});
  p.lent->spawn(cy, Spawn{{200, 0, 0}});
  p.table.game.set_input(ann, {{.throttle = 1}});
  p.lent->hold(ann, true);
  p.lent->override_controls(p.lent->car(bob), {.throttle = -1});
  p.lent->boost(p.lent->car(cy), {.acceleration = {0, 0, 10}, .buttons = kFirstCustomButton});
  p.lent->boost(loose, {.acceleration = {0, 0, 10}, .seconds = 1});
  p.table.run(0.5);
  EXPECT_NEAR(p.table.cars().motion(loose).velocity.z, 0, 0.01) << "it is announced ahead";
  p.table.run(1.5);
  EXPECT_NEAR(p.table.cars().motion(loose).velocity.z, 9.5, 0.6);
  EXPECT_NEAR(p.table.motion(ann).velocity.z, 0, 0.01);
  EXPECT_LT(p.table.motion(bob).velocity.z, -3);
  EXPECT_NEAR(p.table.motion(cy).velocity.z, 0, 0.01);
  p.table.game.set_input(cy, {.buttons = kFirstCustomButton});
  p.table.run(1);
  EXPECT_GT(p.table.motion(cy).velocity.z, 9);

  EXPECT_THROW(p.lent->remove_car(p.lent->car(ann)), InputError);
  EXPECT_THROW(p.lent->boost(loose, {.acceleration = {NAN, 0, 0}}), InputError);
  p.lent->remove_car(loose);
  p.table.step();
  EXPECT_EQ(p.table.game.effects().size(), 2U);
}

TEST(Match, TimersCommandsAndChoicesCallBack) {
  Puppet p;
  const PlayerId ann = p.table.join("Ann");
  int once = 0, often = 0;
  p.lent->set_timer(1, false, [&](Match&) { ++once; });
  const TimerId repeating = p.lent->set_timer(0.5, true, [&](Match& match) {
    if (++often == 3) match.cancel_timer(repeating);
  });
  p.lent->add_command("pick WHAT", Role::kPlayer, [&](Match& match, PlayerId id, auto words) {
    match.ask(id, words, {"a", "b"},
              [&](Match&, PlayerId, std::size_t i) { p.heard.push_back(std::to_string(i)); });
  });
  p.lent->add_command("wipe", Role::kAdmin, [&](Match&, PlayerId, auto) { ADD_FAILURE(); });
  EXPECT_THAT(p.table.say(ann, "/wipe"), ::testing::HasSubstr("needs the role"));
  p.table.say(ann, "/PICK a letter");
  p.table.say(ann, "/help");
  const Choice choice = *p.table.game.choice(ann);
  EXPECT_EQ(choice.question, "a letter");
  for (const AnswerCommand answer : {AnswerCommand{ann, choice.id + 1, 0},
                                     {ann, choice.id, 2},
                                     {ann, choice.id, 1},
                                     {ann, choice.id, 0}})
    p.table.game.apply(answer);
  p.table.run(3);
  EXPECT_THAT(p.heard, ElementsAre("1"));
  EXPECT_TRUE(p.table.heard(ann, "/pick WHAT") && !p.table.heard(ann, "/wipe,"));
  EXPECT_EQ(std::pair(once, often), std::pair(1, 3));
}

TEST(Match, ZonesAndResetsAreTheModes) {
  Puppet p;
  const PlayerId ann = p.table.join("Ann");
  p.lent->set_marker({.name = "pit", .position = {0, 0, 20}, .radius = 5});
  p.lent->set_marker({.name = "halo", .body = p.lent->car(ann), .radius = 5});
  p.table.carry(ann, {0, 0, 40});
  EXPECT_THAT(p.heard, ElementsAre("pit in", "pit out"));
  EXPECT_NE(p.table.say(ann, "/reset"), "");
  p.table.run(3);
  p.reset_to = Spawn{{70, 0, 70}};
  EXPECT_EQ(p.table.say(ann, "/reset"), "");
  EXPECT_NEAR(p.table.motion(ann).position.x, 70, 0.5);
  p.lent->watch(ann);
  p.table.step();
  EXPECT_EQ(p.table.game.markers().size(), 1U) << "a marker goes with its body";
}

TEST(Match, HearsOfCheckpointsAndLapsAndFillsSeats) {
  Puppet p(ring());
  p.lent->set_policy({.time_laps = true});
  const PlayerId ann = p.table.join("Ann");
  p.table.hand_to_bot(ann);
  ASSERT_TRUE(p.table.run_until([&] { return p.lent->standing(ann).laps == 1; }, 60));
  EXPECT_THAT(p.heard, ElementsAre("0", "1", "2", "3", "0", "lap"));
  p.lent->set_policy({.fill_seats = true});
  p.table.step();
  EXPECT_EQ(p.table.cars().all().size(), 3U);
  p.table.game.apply(LeaveCommand{ann});
  p.table.step();
  EXPECT_TRUE(p.table.game.players().empty());
}

TEST(Match, StoredValuesOutlastTheRoundWithinTheirLimits) {
  Puppet p;
  p.lent->store("best", "12");
  p.lent->store("gone", "1");
  p.lent->store("gone", "");
  EXPECT_THROW(p.lent->store("", "x"), InputError);
  EXPECT_THROW(p.lent->store("big", std::string(kMaxStoredValueBytes + 1, 'x')), InputError);
  p.table.game.apply(RestartCommand{});
  p.table.step();
  EXPECT_EQ(p.table.game.events().values_stored.size(), 3U);
  EXPECT_EQ(p.lent->stored("best") + p.lent->stored("gone"), "12");
  const auto fill = [&] {
    for (int i = 0; i < 5000; ++i) p.lent->store(std::to_string(i), std::string(4096, 'x'));
  };
  EXPECT_THROW(fill(), InputError);
  EXPECT_NO_THROW(p.lent->store("0", "less"));
}

}  // namespace
}  // namespace pileup::testing
