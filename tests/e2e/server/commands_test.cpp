#include "daemon.h"
#include "pileup/base/files.h"
#include "pileup/base/version.h"

namespace pileup::testing {
namespace {

using Commands = DaemonTest;

TEST_F(Commands, HelpAndVersionGoToStandardOutput) {
  const Outcome help = run({"--help"});
  EXPECT_EQ(help.status, 0);
  for (const char* word : {"--bind", "--admin-port", "--password-file", "check", "sim", "ticket"}) {
    EXPECT_THAT(help.out, HasSubstr(word));
  }
  EXPECT_EQ(run({"--version"}).line(), "pileup-server " + std::string(version()));
  EXPECT_THAT(run({"admin", "ban", "--help"}).out, HasSubstr("--for"));
}

TEST_F(Commands, BadInputIsOneLineAndStatus2) {
  const std::string malformed = folder.write("bad.toml", "[[ground]]\nplain = [1, 1]\n");
  const std::pair<Words, const char*> cases[] = {
      {{"no-such-level.csv"}, "no-such-level.csv"},
      {{malformed}, "bad.toml:2"},
      {{"check", malformed}, "plane"},
      {{"--max-player", "3"}, "unknown flag --max-player; did you mean --max-players?"},
      {{"--port", "70000"}, "--port: expected a whole number from 0 to 65535"},
      {{"--cars", "-1"}, "--cars: expected a whole number"},
      {{"--config", "nothing.toml"}, "nothing.toml: No such file"},
      {{yard, "--data", yard}, "cannot keep data in"},
      {{yard, "--rotation", "arena:golf"}, "golf"},
      {{yard, yard}, "not expected"},
      {{"sim", yard}, "--ticks is required"},
      {{"sim", yard, "--ticks", "-5"}, "--ticks: expected a whole number"},
      {{"verify", yard}, "yard.toml"},
      {{"admin"}, "required"},
      {{"admin", "lst"}, "unknown command 'lst'; did you mean list?"},
      {{"chekc", yard}, "unknown command 'chekc'; did you mean check?"},
      {{"--watch=maybe"}, "--watch: expected true or false"},
      {{"backup", "copy.db", "--data", folder.path()}, "no such file"},
  };
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Commands, APortInUseOrNoServerIsOneLineAndStatus1) {
  start({yard});
  const auto port_of = [](const std::string& text) { return text.substr(text.find(':') + 1); };
  const std::string admin = server->wait_for_log("admin on ");
  for (const Words& clash :
       {Words{yard, "--port", port_of(address)}, Words{yard, "--admin-port", port_of(admin)}}) {
    const Outcome outcome = run(clash);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ::testing::MatchesRegex("[^\n]*" + clash[2] + "[^\n]*in use[^\n]*\n"));
  }
  EXPECT_EQ(run({"admin", "health"}).out, "ok\n");
  EXPECT_THAT(run({"admin", "list", "--admin-token", "not-the-token"}).err, HasSubstr("wrong"));

  server.reset();
  const Outcome outcome = run({"admin", "list", "--connect", admin});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("is the server running?"));
}

TEST_F(Commands, AFailedBackupLeavesNothingAndNamesTheCopy) {
  start({yard});
  const std::filesystem::path copies = folder.path() / "copies", copy = copies / "copy.db";
  EXPECT_THAT(run({"backup", copy}).err, HasSubstr("copy.db: its folder does not exist"));

  std::filesystem::create_directory(copies);
  Process full(
      {"sh", "-c", "ulimit -f 8; exec \"$0\" backup \"$1\"", program("pileup-server"), copy},
      environment());
  EXPECT_EQ(full.wait(), 1);
  EXPECT_THAT(full.err(), HasSubstr("cannot write " + copy.string()));
  EXPECT_THAT(full.err(), Not(HasSubstr("pileup.db")));
  EXPECT_TRUE(std::filesystem::is_empty(copies));
  EXPECT_EQ(run({"backup", copy}).status, 0);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(copies), {}), 1);
}

TEST_F(Commands, CheckAndSimPrintOneObject) {
  EXPECT_EQ(run({"check", yard, "--json"}).json()["bounds"][1][0], 100);
  const Words sim{"sim", yard, "--ticks", "30", "--cars", "3", "--json"};
  const nlohmann::json report = run(sim).json();
  EXPECT_EQ(report["ticks"], 30);
  EXPECT_EQ(report["cars"], 3);

  Words other = sim;
  const std::filesystem::path trace = folder.path() / "trace";
  other.insert(other.end(),
               {"--simd", "scalar", "--threads", "2", "--trace", trace, "--trace-every", "10"});
  EXPECT_EQ(run(other).json()["hash"], report["hash"]);
  EXPECT_EQ(std::ranges::count(read_file(trace, 1 << 20), '\n'), 4);
  EXPECT_FALSE(std::filesystem::exists(data));
}

TEST_F(Commands, SimGivesOneHashWhenThreadsShareTheAutopilots) {
  const auto report = [&](const char* threads) {
    return run({"sim", "circuit", "--ticks", "40", "--cars", "450", "--mode", "sandbox",
                "--threads", threads, "--json"})
        .json();
  };
  const nlohmann::json alone = report("1");
  EXPECT_EQ(alone["cars"], 450);
  EXPECT_GT(alone["mean_speed"], 0.1);
  EXPECT_EQ(report("2")["hash"], alone["hash"]);
}

TEST_F(Commands, ConfigSaysWhereEachSettingIsFrom) {
  const std::string file = folder.write("server.toml", "# Mine.\nlaps = 9\ncars = 1\n");
  const nlohmann::json settings = run({"config", "--json", "--config", file, "--cars", "4",
                                       "--vote-kick=false", "--rotation", "a", "--rotation", "b,c"})
                                      .json();
  EXPECT_EQ(settings["cars"], nlohmann::json({{"value", 4}, {"from", "--cars"}}));
  EXPECT_EQ(settings["laps"]["from"], file + ":2");
  EXPECT_EQ(settings["port"]["from"], "PILEUP_PORT");
  EXPECT_EQ(settings["tick_rate"]["from"], "default");
  EXPECT_EQ(settings["vote_kick"]["value"], false);
  EXPECT_EQ(settings["rotation"]["value"].size(), 3U);
}

TEST_F(Commands, ATicketLetsItsPlayerAloneInWithItsRole) {
  const std::string issuer = key_file("issuer");
  start({yard, "--require-ticket", "--ticket-issuers", run({"key", issuer, "--issuer"}).line()});
  const std::string ticket = run({"ticket", "--issuer", issuer, "--role", "moderator", "--for",
                                  "5m", "--player", run({"key", key_file("ann")}).line()})
                                 .line();
  EXPECT_TRUE(is_out(join("ann")));
  EXPECT_TRUE(is_out(join("bob", {.ticket = ticket})));
  const Client& ann = join("ann", {.ticket = ticket});
  EXPECT_TRUE(is_in(ann));
  EXPECT_EQ(ann.session().role, Role::kModerator);
  EXPECT_EQ(ann.session().server_key, run({"key"}).line());
  EXPECT_THAT(server->err(), Not(HasSubstr(ticket)));
}

TEST_F(Commands, ARecordedRoundVerifies) {
  start({yard, "--record", "--cars", "2"});
  Client& ann = join("ann");
  ann.set_input({.controls = {.throttle = 1}});
  ASSERT_TRUE(eventually([&] {
    const Surroundings* around = ann.surroundings(1);
    return around && length(around->own.velocity) > 3;
  }));
  server->signal(SIGTERM);
  ASSERT_EQ(server->wait(), 0);
  const std::filesystem::directory_iterator replay(data / "replays");
  const Outcome outcome = run({"verify", replay->path(), "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_GT(outcome.json()["ticks"], 5);
}

}  // namespace
}  // namespace pileup::testing
