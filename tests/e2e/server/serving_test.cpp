#include <fcntl.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <sstream>

#include "daemon.h"
#include "mock_http.h"
#include "pileup/base/files.h"

namespace pileup::testing {
namespace {

class Serving : public DaemonTest {
 protected:
  http::HttpResponse fetch(const std::string& path) {
    return http::fetch({"GET", "http://" + server->wait_for_log("admin on ") + path}).response;
  }
  bool hears(Client& player, std::string_view text) {
    return eventually([&] {
      return std::ranges::any_of(player.take_chat(), [&](const ChatLine& line) {
        return line.text.find(text) != std::string::npos;
      });
    });
  }

  /// While it lasts, the server can read its database but has to wait to write.
  using WriteLock = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;
  WriteLock lock_database() const {
    sqlite3* database = nullptr;
    sqlite3_open((data / "pileup.db").c_str(), &database);
    sqlite3_busy_timeout(database, 5000);
    EXPECT_EQ(sqlite3_exec(database, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_OK);
    return {database, sqlite3_close};
  }

  /// Starts a server and has its admin ban bob in chat. The ban is written once the lock ends.
  WriteLock ban_bob_while_the_disk_waits() {
    start({yard, "--admins", run({"key", key_file("ann")}).line()});
    Client& ann = join("ann");
    const Client& bob = join("bob");
    WriteLock lock = lock_database();
    ann.send_chat("/ban bob");
    EXPECT_THAT(farewell(bob), HasSubstr("ban"));
    return lock;
  }
};

TEST_F(Serving, EitherSignalStopsItAndTellsPlayersWhy) {
  std::string first_key;
  for (const int signal : {SIGTERM, SIGINT}) {
    start({yard});
    const Client& ann = join("ann");
    if (first_key.empty()) first_key = ann.session().server_key;
    EXPECT_EQ(ann.session().server_key, first_key);
    server->signal(signal);
    EXPECT_THAT(farewell(ann), HasSubstr("shutting down"));
    EXPECT_EQ(server->wait(), 0);
  }
  for (const char* secret : {"server.key", "admin.token"}) {
    EXPECT_EQ(std::filesystem::status(data / secret).permissions(), std::filesystem::perms(0600));
  }
}

TEST_F(Serving, ADrainRefusesNewcomersAndLetsTheRoundEnd) {
  MockHttp webhook;
  start({yard, "--drain-on-stop", "--mode", "derby", "--seats", "2", "--countdown-s", "0",
         "--round-s", "3", "--results-s", "0", "--webhook", webhook.url()});
  const Client& ann = join("ann");
  ASSERT_TRUE(eventually([&] { return ann.round().phase == Phase::kRunning; }));
  server->signal(SIGTERM);
  ASSERT_TRUE(logs("draining"));
  EXPECT_TRUE(is_out(join("bob")));
  EXPECT_NE(farewell(ann), "");
  EXPECT_EQ(server->wait(), 0);
  EXPECT_THAT(webhook.take(), ::testing::Contains(HasSubstr("\"name\":\"ann\"")));

  start({yard});
  EXPECT_EQ(run({"admin", "results", "--json"}).json()["results"][0]["mode"], "derby");
}

TEST_F(Serving, ADrainOfAnEndlessRoundHasItsLimit) {
  start({yard, "--drain-s", "0.2"});
  const Client& ann = join("ann");
  EXPECT_EQ(run({"admin", "drain"}).status, 0);
  EXPECT_THAT(farewell(ann), HasSubstr("shutting down"));
  EXPECT_EQ(server->wait(), 0);
}

TEST_F(Serving, AnAdminListsAnnouncesChangesAndKicks) {
  start({yard});
  Client& ann = join("ann");
  EXPECT_THAT(run({"admin", "list"}).out, HasSubstr(ann.session().player_key));
  run({"admin", "announce", "/last lap"});
  EXPECT_TRUE(hears(ann, "/last lap"));

  EXPECT_EQ(run({"admin", "level", "missing.toml"}).status, 2);
  EXPECT_EQ(run({"admin", "level",
                 folder.write("lot.toml", "name = \"Lot\"\n[[ground]]\nplane = [90, 90]")})
                .status,
            0);
  EXPECT_TRUE(plays_on(ann, "Lot"));
  run({"admin", "mode", "derby"});
  EXPECT_TRUE(eventually([&] { return ann.round().mode == "derby"; }));

  EXPECT_EQ(run({"admin", "kick", "ann", "--reason", "tea time"}).out, "kicked ann\n");
  EXPECT_THAT(farewell(ann), HasSubstr("tea time"));
  EXPECT_TRUE(is_in(join("ann")));
}

TEST_F(Serving, AnAcknowledgedBanSurvivesAKill) {
  start({yard});
  const Client& ann = join("ann");
  const std::string key = ann.session().player_key;
  ASSERT_EQ(run({"admin", "ban", "ann", "--for", "1h", "--reason", "ramming"}).status, 0);
  EXPECT_THAT(farewell(ann), ::testing::ContainsRegex("until .* UTC: ramming"));
  server->signal(SIGKILL);
  server->wait();

  start({yard});
  EXPECT_THAT(farewell(join("ann")), HasSubstr("ramming"));
  EXPECT_THAT(fetch("/metrics").body, HasSubstr("pileup_refusals_total{reason=\"banned\"} 1"));
  run({"admin", "unban", key});
  const Client& back = join("ann");
  EXPECT_TRUE(is_in(back));
  run({"admin", "ban", "127.0.0.0/8"});
  EXPECT_THAT(farewell(back), HasSubstr("banned"));
  EXPECT_TRUE(is_out(join("bob")));
}

TEST_F(Serving, ChatCommandsBanForGoodAndNameNoFile) {
  start({yard, "--admins", run({"key", key_file("ann")}).line()});
  Client& ann = join("ann");
  const Client& bob = join("bob");
  ann.send_chat("/ban bob");
  EXPECT_THAT(farewell(bob), HasSubstr("ban"));
  ASSERT_TRUE(logs("ann banned"));
  EXPECT_EQ(run({"admin", "bans", "--json"}).json()["bans"][0]["name"], "bob");

  ann.send_chat("/level " + yard);
  EXPECT_TRUE(hears(ann, "no such level"));
}

TEST_F(Serving, AnAdminFurnishesALevelAndSavesIt) {
  start({yard, "--admins", run({"key", key_file("ann")}).line()});
  Client& ann = join("ann");
  Client& bob = join("bob");
  bob.send_chat("/edit place box");
  EXPECT_TRUE(hears(bob, "needs the role of admin"));

  const auto edit = [&](const std::string& words, std::string_view answer) {
    ann.send_chat("/edit " + words);
    EXPECT_TRUE(hears(ann, answer)) << words;
  };
  edit("place box", "Placed: box");
  EXPECT_TRUE(plays_on(bob, "Yard (draft)"));
  edit("remove", "Removed");
  edit("undo", "Undone");
  edit("save ../hills", "letters, digits");
  edit("save hills", "Saved as");
  EXPECT_TRUE(plays_on(bob, "hills"));
  EXPECT_EQ(run({"check", data / "levels/hills.toml", "--json"}).json()["props"], 1);
  EXPECT_EQ(read_file(yard, 1000), kYardLevel);
}

TEST_F(Serving, AnAdminsLapBecomesTheRouteOfARace) {
  start({yard, "--admins", run({"key", key_file("ann")}).line()});
  Client& ann = join("ann");
  ann.send_chat("/edit route 6");
  ASSERT_TRUE(hears(ann, "Drive one lap"));
  ASSERT_TRUE(eventually([&] {
    const auto* around = ann.surroundings(1);
    const bool slow = around && length(around->own.velocity) < 7;
    ann.set_input({.controls = {.throttle = slow ? 0.6F : 0, .steer = 0.5F}});
    return is_in(ann) && ann.level()->name == "Yard (draft)";
  }));
  ann.send_chat("/edit save ring");
  ASSERT_TRUE(hears(ann, "Saved as"));
  const std::string ring = data / "levels/ring.toml";
  EXPECT_EQ(run({"check", ring, "--json"}).json()["closed"], true);
  EXPECT_EQ(run({"sim", ring, "--mode", "race", "--cars", "2", "--ticks", "2400", "--json"})
                .json()["cars_lapped"],
            2);
}

TEST_F(Serving, AStopWaitsForAChatBanToReachASlowDisk) {
  WriteLock lock = ban_bob_while_the_disk_waits();
  server->signal(SIGTERM);
  std::this_thread::sleep_for(std::chrono::seconds(2));  // Longer than a stop otherwise takes.
  lock.reset();
  EXPECT_EQ(server->wait(), 0);

  start({yard});
  EXPECT_TRUE(is_out(join("bob")));
}

TEST_F(Serving, WhoeverRejoinsWhileTheirBanIsWrittenIsPutOutAgain) {
  WriteLock lock = ban_bob_while_the_disk_waits();
  const Client& back = join("bob");
  lock.reset();
  EXPECT_THAT(farewell(back), HasSubstr("banned"));
}

TEST_F(Serving, AMountedBansFileIsFollowed) {
  start({yard, "--bans-file", folder.write("bans.toml", "")});
  const Client& ann = join("ann");
  folder.write("bans.toml", "[[ban]]\ntarget = \"127.0.0.1\"\nreason = \"listed\"\n");
  EXPECT_THAT(farewell(ann), HasSubstr("listed"));
  folder.write("bans.toml", "[[ban");
  ASSERT_TRUE(logs("keeping the old bans"));
  EXPECT_TRUE(is_out(join("ann")));
  EXPECT_THAT(run({"admin", "unban", "127.0.0.1"}).err, HasSubstr("in the bans file"));
}

TEST_F(Serving, SighupReloadsWhatCanChangeAndKeepsItAllOnABadFile) {
  const std::string file = folder.write("server.toml", "level = \"yard.toml\"\n");
  start({"--config", file});
  const Client& ann = join("ann");

  folder.write("lot.toml", "name = \"Lot\"\n[[ground]]\nplane = [90, 90]");
  folder.write("server.toml", "level = \"lot.toml\"\npassword = \"pw\"\ntick_rate = 30\n");
  server->signal(SIGHUP);
  ASSERT_TRUE(logs("reloaded the settings"));
  EXPECT_THAT(server->err(), HasSubstr("tick_rate changes only with a restart"));
  EXPECT_TRUE(plays_on(ann, "Lot"));

  const std::pair<const char*, const char*> bad_files[] = {
      {"pasword = \"\"\n", "did you mean 'password'?"},
      {"level = \"gone.toml\"\n", "gone.toml"},
      {"rotation = [\"yard.toml\", \"yard.toml:golf\"]\n", "golf"}};
  for (const auto& [content, cause] : bad_files) {
    folder.write("server.toml", content);
    server->signal(SIGHUP);
    ASSERT_TRUE(logs(cause));
    EXPECT_TRUE(is_out(join("bob")));
    EXPECT_EQ(read_file(file, 100), content);
  }
  EXPECT_TRUE(plays_on(join("bob", {.password = "pw"}), "Lot"));
}

TEST_F(Serving, AdminReloadSaysHowItWent) {
  const std::string file = folder.write("server.toml", "");
  start({yard, "--config", file});
  folder.write("server.toml", "name = \"New\"\ntick_rate = 30\n");
  EXPECT_EQ(run({"admin", "reload"}).out,
            "reloaded the settings; tick_rate changes only with a restart\n");

  folder.write("server.toml", "name = \"Newer\"\nlaps = 0\n");
  const Outcome refused = run({"admin", "reload"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, ::testing::ContainsRegex("keeping the old settings: .*server.toml:2"));
  EXPECT_EQ(run({"admin", "status", "--json"}).json()["name"], "New");
}

TEST_F(Serving, WhoeverHasJustLeftCanBeBannedButNotKicked) {
  start({yard});
  join("ann").disconnect();
  ASSERT_TRUE(eventually([&] { return !run({"admin", "list", "--json"}).json()["left"].empty(); }));
  EXPECT_THAT(run({"admin", "kick", "ann"}).err, HasSubstr("ann has already left"));
  EXPECT_THAT(run({"admin", "ban", "ann"}).out, HasSubstr("(ann) for ever; 0 put out"));
  EXPECT_TRUE(is_out(join("ann")));
}

TEST_F(Serving, WatchReloadsOnSaveAndKeepsTheOldLevelIfTheNewIsBad) {
  start({yard, "--watch"});
  const Client& ann = join("ann");
  const PlayerId id = ann.session().player;

  folder.write("yard.toml", "name = \"Mesh\"\n[[ground]]\nmesh = \"floor.obj\"\n");
  ASSERT_TRUE(logs("keeping the old level"));
  EXPECT_TRUE(plays_on(ann, "Yard"));
  // The file that was missing is watched too.
  folder.write("floor.obj", "v -50 0 -50\nv 50 0 -50\nv 50 0 50\nv -50 0 50\nf 1 2 3 4\n");
  EXPECT_TRUE(plays_on(ann, "Mesh"));
  write_file(yard, kYardLevel);  // By renaming, as editors do.
  EXPECT_TRUE(plays_on(ann, "Yard"));
  EXPECT_EQ(ann.session().player, id);
}

TEST_F(Serving, LevelsRotateWithEveryoneAboard) {
  const std::string lot = folder.write("lot.toml", "name = \"Lot\"\n[[ground]]\nplane = [90, 90]");
  start({"--rotation", yard + ":sandbox," + lot + ":derby", "--round-s", "0.5", "--results-s", "0",
         "--countdown-s", "0", "--seats", "2"});
  const Client& ann = join("ann");
  EXPECT_TRUE(plays_on(ann, "Lot"));
  EXPECT_TRUE(plays_on(ann, "Yard"));
}

TEST_F(Serving, TheRotationKeepsALevelAsAnAdminReloadedIt) {
  const std::string lot = folder.write("lot.toml", "name = \"Lot\"\n[[ground]]\nplane = [90, 90]");
  start({"--rotation", yard + "," + lot, "--admins", run({"key", key_file("ann")}).line()});
  Client& ann = join("ann");
  folder.write("lot.toml", "name = \"New lot\"\n[[ground]]\nplane = [90, 90]");
  EXPECT_EQ(run({"admin", "level", "Lot"}).status, 0);
  for (const char* level : {"New lot", "Yard", "New lot"}) {
    ASSERT_TRUE(plays_on(ann, level));
    ann.send_chat("/next");
  }
}

TEST_F(Serving, NoSecretIsInTheLogOrTheMetrics) {
  const std::string key(64, '7');
  start({yard, "--log-level", "debug", "--log-format", "json", "--key-file",
         folder.write("key", key), "--password-file", folder.write("pw", "right-secret\n"),
         "--admin-token", "token-secret", "--webhook", "http://127.0.0.1:1/url-secret"});
  address.resize(address.find('"'));
  EXPECT_TRUE(is_out(join("bob", {.password = "wrong-secret"})));
  EXPECT_TRUE(is_in(join("ann", {.password = "right-secret"})));
  run({"admin", "list", "--admin-token", "guess-secret"});
  const std::string admin = server->wait_for_log("admin on ");
  const std::string metrics =
      http::fetch({"GET", "http://" + admin.substr(0, admin.find('"')) + "/metrics"}).response.body;
  EXPECT_THAT(metrics, HasSubstr("\npileup_players 1\n"));
  server->signal(SIGTERM);
  server->wait();

  EXPECT_THAT(server->err() + metrics,
              ::testing::AllOf(Not(HasSubstr("-secret")), Not(HasSubstr(key))));
  std::istringstream lines(server->err());
  for (std::string line; std::getline(lines, line);)
    EXPECT_TRUE(nlohmann::json::accept(line)) << line;
  EXPECT_FALSE(std::filesystem::exists(data / "server.key"));
}

TEST_F(Serving, ItServesAndStopsWithInputClosedAndALogThatNobodyReads) {
  const std::string log = folder.path() / "log";
  ASSERT_EQ(mkfifo(log.c_str(), 0600), 0);
  const int pipe = open(log.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  while (write(pipe, "full", 4) > 0) {
  }
  server.emplace(
      Words{"sh", "-c", "exec \"$0\" \"$1\" <&- 2>\"$2\"", program("pileup-server"), yard, log},
      environment());
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(data / "admin.address"); }));
  address = run({"admin", "status", "--json"}).json()["address"];
  const Client& ann = join("ann");
  EXPECT_TRUE(is_in(ann));
  server->signal(SIGTERM);
  EXPECT_THAT(farewell(ann), HasSubstr("shutting down"));
  EXPECT_EQ(server->wait(), 0);
  close(pipe);
}

TEST_F(Serving, AFullDiskStopsNeitherTheGameNorABan) {
  start({yard, "--record"});
  const rlimit no_room{0, 0};
  ASSERT_EQ(prlimit(server->pid(), RLIMIT_FSIZE, &no_room, nullptr), 0);
  const Client &ann = join("ann"), &bob = join("bob");
  const Outcome ban = run({"admin", "ban", "bob"});
  EXPECT_EQ(ban.status, 1);
  EXPECT_THAT(ban.err, HasSubstr("not stored"));
  EXPECT_THAT(farewell(bob), HasSubstr("banned"));
  EXPECT_TRUE(is_in(ann));
  EXPECT_EQ(run({"admin", "health"}).status, 0);
}

TEST_F(Serving, ADamagedDatabaseIsReportedAndLeft) {
  const std::string rubbish(9000, 'x');
  const std::filesystem::path database = folder.write("data/pileup.db", rubbish);
  const Outcome outcome = run({yard});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("pileup.db: it is damaged"));
  EXPECT_EQ(read_file(database, 1 << 20), rubbish);
}

TEST_F(Serving, UnderAgonesItIsAllocatedByAPlayerAndShutsDownOnceEmpty) {
  MockHttp sidecar;
  sidecar.failures = 6;
  start({yard, "--agones-port", std::to_string(sidecar.port()), "--agones-empty-s", "1"});
  std::string calls;
  const auto is_told = [&](std::string_view text) {
    return eventually([&] {
      for (const std::string& call : sidecar.take()) calls += call + "\n";
      return calls.find(text) != std::string::npos;
    });
  };
  ASSERT_TRUE(is_told("POST /ready"));
  EXPECT_THAT(calls, Not(HasSubstr("/allocate")));
  Client& ann = join("ann");
  EXPECT_TRUE(is_told("POST /allocate"));
  EXPECT_TRUE(is_told("\"count\":\"1\""));
  ann.disconnect();
  EXPECT_TRUE(is_told("POST /shutdown"));
  EXPECT_EQ(server->wait(), 0);
}

}  // namespace
}  // namespace pileup::testing
