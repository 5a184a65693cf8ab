// Event files and exports, as a host uses them.
#include <csignal>

#include "daemon.h"
#include "pileup/store/store.h"

namespace pileup::testing {
namespace {

using EventFlag = DaemonTest;

TEST_F(EventFlag, AMistakeIsNamedWithItsFileAndLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "night.toml:1: round: an event has 1 to 64 rounds"},
      {"[round]\nlevel = 'circuit'", "each a [[round]]"},
      {"[[round]]\nlaps = 2", "night.toml:1: level: the first round needs a level or a vote"},
      {"[[round]]\nlevel = 'circuit'\nlap = 2",
       "night.toml:3: unknown key 'lap'; did you mean 'laps'?"},
      {"[[round]]\nlevel = 'circuit'\nlaps = 0", "night.toml:3: laps: 0 is not between 1 and 1000"},
      {"\ngrid = 'back'\n[[round]]\nlevel = 'circuit'", "night.toml:2: grid: expected join|random"},
      {"points = [9, -1]\n[[round]]\nlevel = 'circuit'", "night.toml:1: points: expected a whole"},
      {"[[round]]\nvote = ['circuit']", "night.toml:2: vote: expected 2 to 9 levels"},
      {"[[round]]\nlevel = 'arena'\nmode = 'Race'",
       "night.toml: round 1: mode: a race needs a route"},
      {"[[round]]\nlevel = 'circuit'\n[[round]]\ncars = ['bus']",
       "round 2: cars: there is no \"bus\""},
      {"[[round]]\nlevel = 'circuit'\nmode = 'qualy'", "round 1: mode: there is no \"qualy\""},
      {"[[round]]\nlevel = 'gone.toml'", "gone.toml: no such file"}};
  for (const auto& [content, message] : cases) {
    const Outcome outcome = run({"--event", folder.write("night.toml", content)});
    EXPECT_EQ(outcome.status, 2) << content;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(EventFlag, TheExampleStartsWithItsPractice) {
  start({"--event", source_dir() / "examples/night.toml"});
  Client& ann = join("Ann");
  EXPECT_TRUE(eventually([&] { return ann.round().title == "Practice"; }));
}

TEST_F(EventFlag, PointsSurviveARestartAndAreExportedWithNamesAsText) {
  folder.write("dash.lua", "function tick(m) if m:standings()[1] then m:finish() end end");
  const std::string event =
      folder.write("night.toml",
                   "points = [7]\n[[round]]\nlevel = 'yard.toml'\nmode = 'dash.lua'\n"
                   "[[round]]\nmode = 'dash.lua'\ntitle = 'Final'");
  for (const char* total : {"7", "14"}) {
    start({"--event", event, "--results-s", "600"});
    Client& ann = join("=1+1;@\"x\"");
    EXPECT_TRUE(eventually([&] {
      return !ann.scene().tables.empty() && ann.scene().tables[0].rows.at(0).back() == total;
    })) << server->err();
    server->signal(SIGTERM);
    EXPECT_EQ(server->wait(), 0);
  }
  const std::string name = R"("'=1+1;'@""x""",)";
  const std::string points = run({"export", "points", "--event", event}).out;
  EXPECT_THAT(points, HasSubstr(R"(points,"Dash 1 place","Dash 1 points","Final place")"));
  EXPECT_THAT(points, HasSubstr("\r\n1," + name));
  EXPECT_THAT(points, ::testing::EndsWith(",14,1,7,1,7\r\n"));
  EXPECT_THAT(run({"export", "results"}).out, HasSubstr(R"("Yard","dash",1,)" + name));
  EXPECT_EQ(run({"export", "points"}).status, 2);
}

TEST_F(EventFlag, RecordsAreShownInTheGameAndExported) {
  start({yard});
  store::Store store(data / "pileup.db");
  double seconds = 60;
  for (const char* name : {"Zoë", "007", "May 4", "TRUE", "Mayhem"})
    store.add_lap({"Yard", "default", name, std::to_string(++seconds), seconds}, 0);
  Client& ann = join("Ann");
  ann.send_chat("/records");
  ASSERT_TRUE(eventually([&] { return !ann.scene().tables.empty(); }));
  EXPECT_EQ(ann.scene().tables[0].rows.at(0), (Words{"1", "Zoë", "default", "1:01.000"}));
  const std::string csv = run({"export", "records"}).out;
  for (const char* cell : {"\"Zoë\"", "\"'007\"", "\"'May 4\"", "\"'TRUE\"", "\"Mayhem\""})
    EXPECT_THAT(csv, HasSubstr(cell));
}

}  // namespace
}  // namespace pileup::testing
