#include "pileup/store/store.h"

#include <gmock/gmock.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "pileup/base/files.h"
#include "pileup/physics/error.h"
#include "pileup/store/ban_registry.h"
#include "pileup/store/job_queue.h"
#include "pileup/testing/files.h"

namespace pileup::store {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string key_a(64, 'a');

class StoreTest : public ::testing::Test {
 protected:
  void run_sql(const char* sql) {
    sqlite3* database = nullptr;
    sqlite3_open(file.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  void expect_refused_untouched(const std::string& cause) {
    const std::string before = read_file(file, 1 << 24);
    EXPECT_THAT([&] { return Store(file).records(); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_EQ(read_file(file, 1 << 24), before);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  }

  testing::TempDir folder;
  fs::path file = folder.path() / "pileup.db";
};

TEST(Bans, TargetsHaveOneSpelling) {
  EXPECT_EQ(ban_target("203.0.113.77/24"), "203.0.113.0/24");
  EXPECT_EQ(ban_target("2001:DB8:0::/32"), "2001:db8::/32");
  EXPECT_EQ(ban_target(std::string(64, 'A')), key_a);
  for (const char* bad : {"", "bob", "1.2.3", "1.2.3.4/33", "1.2.3.4/", "abc123"}) {
    EXPECT_THROW(ban_target(bad), InputError) << bad;
  }
}

TEST(Bans, MatchByKeyAddressAndRangeUntilTheyExpire) {
  const BanList list({{.target = key_a, .reason = "key", .expires = 100},
                      {.target = "192.0.2.7", .reason = "address"},
                      {.target = "2001:db8::/32", .reason = "range"}});
  const auto reason = [&](const std::string& key, const char* address, UnixTime now) {
    const Ban* ban =
        list.find(transport::PublicKey::parse(key), transport::parse_address(address), now);
    return ban ? ban->reason : "none";
  };
  const std::string other(64, 'b');
  EXPECT_EQ(reason(key_a, "192.0.2.8", 99), "key");
  EXPECT_EQ(reason(key_a, "192.0.2.8", 100), "none");
  EXPECT_EQ(reason(key_a, "192.0.2.7:9", 100), "address");
  EXPECT_EQ(reason(other, "2001:db8:5::1", 0), "range");
  EXPECT_EQ(reason(other, "2001:db9::1", 0), "none");
  EXPECT_EQ(ban_notice({.reason = "ramming", .expires = 86400}),
            "you are banned until 1970-01-02 00:00 UTC: ramming");
}

TEST_F(StoreTest, KeepsBansWithTheirTextIntact) {
  const Ban ban{key_a, "Zoë", "'); DROP TABLE bans; --", 10, 50};
  Store(file).add_ban(ban);
  Store store(file);
  EXPECT_EQ(store.bans(49), std::vector{ban});
  EXPECT_TRUE(store.bans(50).empty());
  EXPECT_TRUE(store.remove_ban(key_a));
  EXPECT_FALSE(store.remove_ban(key_a));
}

TEST_F(StoreTest, KeepsEachPlayersBestLapForEachLevelAndCar) {
  Store store(file);
  store.add_lap({"spa", "van", "ann", "k1", 90}, 1);
  store.add_lap({"spa", "van", "ann", "k1", 80}, 2);
  store.add_lap({"spa", "van", "ann", "k1", 85}, 3);
  store.add_lap({"spa", "tall", "ann", "k1", 99}, 4);
  store.add_lap({"monza", "van", "ann", "k1", 70}, 5);
  const std::vector<LapRecord> spa = store.records("spa");
  ASSERT_EQ(spa.size(), 2U);
  EXPECT_EQ(spa[0].lap.car, "tall");
  EXPECT_EQ(spa[1].lap.seconds, 80);
  EXPECT_EQ(spa[1].at, 2);

  for (int rival = 0; rival < kRecordsKept + 2; ++rival) {
    store.add_lap({"monza", "van", "rival", std::to_string(rival), 60.0 - rival}, 6);
  }
  const std::vector<LapRecord> monza = store.records("monza");
  ASSERT_EQ(monza.size(), std::size_t{kRecordsKept});
  EXPECT_EQ(monza.front().lap.seconds, 49);
  EXPECT_EQ(monza.back().lap.seconds, 58);
}

TEST_F(StoreTest, KeepsResultsAndBacksThemUp) {
  const Standing won{.place = 1, .laps = 3, .score = -2, .best_lap_s = 61.5, .finished = true};
  Store store(file);
  store.add_result({"spa", "race", 1, 200, {}}, 10);
  store.add_result({"spa", "race", 2, 190, {{{.name = "ann", .car = "van"}, "k1", won}}}, 20);
  store.back_up(folder.path() / "copy.db");
  EXPECT_THROW(store.back_up(folder.path() / "copy.db"), InputError);

  const std::vector<StoredRound> results = Store(folder.path() / "copy.db").results(5);
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].at, 20);
  EXPECT_EQ(results[0].round.rows.at(0).player.name, "ann");
  EXPECT_EQ(results[0].round.rows.at(0).standing, won);
}

TEST_F(StoreTest, SearchesResultsByIdLevelModeNameAndKey) {
  Store store(file);
  store.add_result({"Spa", "race", 1, 9, {{{.name = "Ann 100%"}, "abcdef0123", {}}}}, 10);
  store.add_result({"Route 1", "derby", 2, 9, {{{.name = "bob"}, "99", {}}}}, 20);
  const auto found = [&](const char* search) {
    std::string ids;
    for (const StoredRound& result : store.results(5, search)) ids += std::to_string(result.id);
    return ids;
  };
  EXPECT_EQ(found(""), "21");
  EXPECT_EQ(found("1"), "12") << "the round of that id comes first";
  for (const char* first : {"spa", "RACE", "ann", "%", "abcdef01"})
    EXPECT_EQ(found(first), "1") << first;
  EXPECT_EQ(found("' OR 1 --"), "");
}

TEST_F(StoreTest, ANewDatabaseIsMadeWhereALinkPoints) {
  std::filesystem::create_symlink("elsewhere.db", file);
  Store(file).add_ban({.target = key_a});
  EXPECT_EQ(Store(folder.path() / "elsewhere.db").bans(0).size(), 1U);
}

TEST_F(StoreTest, TwoServersShareOneFile) {
  Store first(file), second(file);
  first.add_ban({.target = key_a});
  EXPECT_FALSE(first.changed_elsewhere());
  EXPECT_TRUE(second.changed_elsewhere());
  EXPECT_EQ(second.bans(0).size(), 1U);
}

TEST_F(StoreTest, AKeeperReportsEachChangeOnceAndRepeatsAFailedRead) {
  Store mine(file);
  BanRegistry keeper(mine);
  keeper.add({.target = "203.0.113.7"});
  EXPECT_TRUE(keeper.catch_up());
  EXPECT_FALSE(keeper.catch_up());

  Store(file).add_ban({.target = key_a});
  run_sql("ALTER TABLE bans RENAME TO hidden");
  EXPECT_ANY_THROW(keeper.catch_up());
  EXPECT_ANY_THROW(keeper.catch_up());
  run_sql("ALTER TABLE hidden RENAME TO bans");
  EXPECT_TRUE(keeper.catch_up());
  EXPECT_EQ(keeper.current()->all().size(), 2U);
}

TEST_F(StoreTest, LeavesANewerDatabaseUntouched) {
  Store(file).add_ban({.target = key_a});
  run_sql("PRAGMA user_version = 99");
  expect_refused_untouched("newer release (schema 99");
}

TEST_F(StoreTest, LeavesAnotherProgramsDatabaseUntouched) {
  run_sql("CREATE TABLE recipes (name)");
  expect_refused_untouched("not a Pileup database");
}

TEST_F(StoreTest, LeavesADamagedDatabaseUntouched) {
  Store(file).add_ban({.target = key_a});
  const std::string whole = read_file(file, 1 << 24);
  for (const std::string& damaged :
       {std::string(), std::string("x"), std::string(5000, 'x'), whole.substr(0, whole.size() / 2),
        std::string(whole).replace(4096, 4096, 4096, '\xFF')}) {
    write_file(file, damaged);
    expect_refused_untouched("damaged");
  }
}

TEST_F(StoreTest, WhatWasAcknowledgedSurvivesAKillAtAnyMoment) {
  std::size_t acknowledged = 0;
  for (int round = 0; round < 12; ++round) {
    std::array<int, 2> channel{};
    ASSERT_EQ(pipe(channel.data()), 0);
    const pid_t writer = fork();
    if (writer == 0) {
      Store store(file);
      for (int count = 0; count < 10'000; ++count) {
        store.add_ban({.target = std::to_string(round) + "-" + std::to_string(count)});
        if (write(channel[1], "+", 1) != 1) break;
      }
      _exit(0);
    }
    close(channel[1]);
    char mark = 0;
    acknowledged += static_cast<std::size_t>(read(channel[0], &mark, 1));
    std::this_thread::sleep_for(std::chrono::microseconds(370 * round));
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    while (read(channel[0], &mark, 1) == 1) ++acknowledged;
    close(channel[0]);

    const std::size_t kept = Store(file).bans(0).size();
    ASSERT_GE(kept, acknowledged);
    acknowledged = kept;
  }
  EXPECT_GE(acknowledged, 12U);
}

TEST(JobQueueTest, DropsJobsRatherThanWaitAndOutlivesAFailure) {
  std::promise<void> started, disk;
  int done = 0;
  {
    JobQueue queue("test", 2);
    queue.add([&] {
      started.set_value();
      disk.get_future().wait();
      throw std::runtime_error("the disk is full");
    });
    started.get_future().wait();
    EXPECT_TRUE(queue.add([&] { ++done; }));
    EXPECT_TRUE(queue.add([&] { ++done; }));
    EXPECT_FALSE(queue.add([&] { ++done; }));
    EXPECT_FALSE(queue.finish(std::chrono::milliseconds(1)));
    disk.set_value();
    EXPECT_TRUE(queue.finish(std::chrono::minutes(1)));
    EXPECT_EQ(done, 2);
    queue.add([&] { ++done; });
  }
  EXPECT_EQ(done, 3);
}

}  // namespace
}  // namespace pileup::store
