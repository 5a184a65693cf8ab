// Custom modes, and the journal that repeats a round.

#include <algorithm>
#include <random>

#include "fixtures.h"
#include "pileup/physics/error.h"

namespace pileup::testing {
namespace {

/// Notes each event, and answers messages by using the Match.
class Probe final : public Mode {
 public:
  explicit Probe(std::string& events) : events_(events) {}

  void start(Match& match) override {
    events_ += "start ";
    crate_ = match.add_prop(box_prop("crate", {50, 1, 50}, {1, 1, 1}), {1, 2, 3});
    match.set_field(crate_, {"worth", "10"});
    match.show({"goal", "Find the crate"});
  }
  void join(Match& match, PlayerId player) override {
    events_ += "join ";
    Mode::join(match, player);
    match.set_colour(player, {9, 9, 9});
    match.set_field(match.car(player), {"team", "red"});
  }
  void leave(Match& match, PlayerId player) override {
    events_ += match.car(player) ? "leave " : "leave-without-car ";
  }
  void tick(Match& match) override {
    for (const PlayerId id : match.players()) {
      if (match.input(id).buttons & kFirstCustomButton) match.add_score(id, 1);
    }
  }
  void contact(Match& /*match*/, const Contact& hit) override {
    if (hit.a.prop == crate_ && !has(events_, "contact")) events_ += "contact ";
  }
  void joint(Match& /*match*/, JointId /*joint*/, bool broken) override {
    events_ += broken ? "broke " : "restored ";
  }
  void trigger(Match& /*match*/, const Trigger& trigger, bool on) override {
    events_ += trigger.name + (on ? "-on " : "-off ");
  }
  void message(Match& match, PlayerId from, const GameMessage& message) override {
    if (message.name == "echo") match.send(message, from);
    if (message.name == "take") match.remove_prop(crate_);
    if (message.name == "go") match.redirect(from, message.data);
    if (message.name == "end") match.finish();
  }

 private:
  std::string& events_;
  PropId crate_;
};

GameOptions probed(std::string& events) {
  return {.rules = {.mode = "probe"},
          .modes = {{"probe", [&events] { return std::make_unique<Probe>(events); }}}};
}

TEST(CustomMode, HearsEveryKindOfEvent) {
  Level level = yard();
  level.restore_after_s = 1;
  level.props.push_back({box_prop("lamp", {-20, 5, 0}, {1, 1, 1}, 100)});
  level.joints.push_back({{.anchor = {-20, 6, 0}, .break_force = 10}, "", "lamp"});
  level.triggers.push_back({.name = "mat", .pose = {{0, 1, 0}}});
  std::string events;
  Table table(level, probed(events));
  const PlayerId ann = table.join("Ann");
  table.game.apply(JoinCommand{.name = "Spy", .spectator = true});
  table.run(1.5);
  table.game.apply(LeaveCommand{ann});
  table.run(0.1);
  EXPECT_TRUE(events.starts_with("start join ") && !has(events, "join join")) << events;
  for (const char* event : {"contact", "broke", "restored", "mat-on", "leave ", "mat-off"}) {
    EXPECT_TRUE(has(events, event)) << event << " is not in " << events;
  }
}

TEST(CustomMode, ActsThroughTheMatch) {
  std::string events;
  Table table(yard(), probed(events));
  const PlayerId ann = table.join("Ann"), bob = table.join("Bob");
  table.game.set_input(bob, {.buttons = kFirstCustomButton});
  table.game.apply(SendCommand{ann, {"echo", std::string("a\0b", 3)}});
  table.run(0.5);
  EXPECT_EQ(table.all.messages.at(0).content.data, std::string("a\0b", 3));
  EXPECT_EQ(table.game.standings()[0].player, bob);
  EXPECT_EQ(table.game.player(ann)->colour, (Colour{9, 9, 9}));
  EXPECT_EQ(table.game.texts()[0].text, "Find the crate");
  EXPECT_EQ(table.game.fields().size(), 3U);

  table.game.apply(SendCommand{ann, {"take"}});
  EXPECT_NE(table.game.apply(SendCommand{ann, {"take"}}).refusal, "");
  EXPECT_NE(table.game.apply(SendCommand{ann, {"echo", std::string(2000, 'x')}}).refusal, "");
  table.game.apply(SendCommand{ann, {"go", "elsewhere:7454"}});
  table.game.apply(LeaveCommand{ann});
  table.game.apply(SendCommand{bob, {"end"}});
  table.step();
  EXPECT_TRUE(table.game.added_props().empty());
  EXPECT_EQ(table.game.fields().size(), 1U) << "fields go with their bodies";
  EXPECT_EQ(table.all.requests.at(0).action, ServerAction::kRedirect);
  EXPECT_EQ(table.all.results.at(0).rows.at(0).standing.score, 30);

  table.game.apply(RestartCommand{"sandbox"});
  table.step();
  EXPECT_NE(table.game.player(bob)->colour, (Colour{9, 9, 9}));
  EXPECT_TRUE(table.game.fields().empty() && table.game.texts().empty());
}

struct Recorded {
  std::string journal;
  std::uint64_t hash;
  bool new_world;
};

/// People who come, go, chat, tune, shoot and change the mode at random.
std::vector<Recorded> record_rowdy_game(const Level& level, unsigned seed, int ticks) {
  const Rules rules{
      .cars = 2, .seats = 5, .laps = 1, .countdown_s = 0.5F, .results_s = 0.5F, .round_s = 6};
  Table table(level, GameOptions{.rules = rules, .journal = true});
  std::mt19937 dice(seed);
  const auto unit = [&] { return static_cast<float>(dice() % 201) / 100 - 1; };
  const std::vector<std::string> lines{"hello",         "/reset",
                                       "/car tall",     "/watch",
                                       "/play",         "/play",
                                       "/name Zed",     "/mute #4",
                                       "/votekick #5",  "/yes",
                                       "/mode race",    "/mode derby",
                                       "/mode sandbox", "/tune default power 90000"};
  std::vector<PlayerId> people;
  std::vector<Recorded> record;
  for (int tick = 0; tick < ticks; ++tick) {
    if (people.size() < 2 || dice() % 150 == 0) {
      people.push_back(table.join("P", dice() % 2 == 0 ? Role::kAdmin : Role::kPlayer));
    }
    const PlayerId someone = people[dice() % people.size()];
    if (dice() % 5 == 0) {
      table.game.set_input(someone, {{unit() + 0.8F, unit()},
                                     static_cast<std::uint32_t>(dice() % 5),
                                     {unit(), unit(), unit()}});
    }
    if (dice() % 25 == 0) table.say(someone, lines[dice() % lines.size()]);
    if (dice() % 200 == 0) {
      table.game.apply(LeaveCommand{someone});
      std::erase(people, someone);
    }
    table.step();
    record.push_back(
        {std::string(table.game.journal()), table.game.hash(), table.game.events().new_world});
  }
  return record;
}

Level cluttered_ring() {
  Level level = ring();
  for (int i = 0; i < 4; ++i)
    level.props.push_back({box_prop("", {37.0 + 2 * i, 0.5, 5}, {1, 1, 1})});
  return level;
}

TEST(Journal, RepeatsTheGameFromTheStartOfAnyRound) {
  const Level level = cluttered_ring();
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const std::vector<Recorded> record = record_rowdy_game(level, seed, 1800);
    int rounds = 0;
    for (std::size_t start = 0; start < record.size(); ++start) {
      if (!record[start].new_world) continue;
      ++rounds;
      Table table(level, GameOptions{.world = {.tick_rate = 30, .threads = 2, .simd = "scalar"}});
      for (std::size_t i = start; i < std::min(start + 500, record.size()); ++i) {
        table.game.replay(record[i].journal);
        ASSERT_EQ(table.game.hash(), record[i].hash) << seed << ": " << start << " to " << i;
      }
    }
    EXPECT_GE(rounds, 3);
  }
}

TEST(Journal, DamageIsRefusedAndLeavesTheGameWhole) {
  const Level level = cluttered_ring();
  const std::string opening = record_rowdy_game(level, 1, 1)[0].journal;
  Table table(level);
  EXPECT_THROW(table.game.replay(opening.substr(0, opening.size() / 2)), InputError);
  EXPECT_THROW(table.game.replay(opening + opening), InputError);
  int refused = 0;
  for (std::size_t i = 0; i < opening.size(); i += 3) {
    std::string damaged = opening;
    damaged[i] = static_cast<char>(~damaged[i]);
    try {
      table.game.replay(damaged);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  table.game.replay(opening);
  EXPECT_EQ(table.game.hash(), record_rowdy_game(level, 1, 1)[0].hash);
}

}  // namespace
}  // namespace pileup::testing
