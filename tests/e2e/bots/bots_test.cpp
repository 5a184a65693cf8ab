// pileup-bots and pileup-server as real processes, over UDP on loopback.
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "pileup/base/files.h"
#include "pileup/testing/process.h"
#include "pileup/transport/socket.h"

namespace pileup::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> bots_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program("pileup-bots"));
  return arguments;
}

std::ptrdiff_t count_lines(const std::string& text) { return std::ranges::count(text, '\n'); }

class BotsAndServer : public ::testing::Test {
 protected:
  void start_server(const std::vector<std::string>& environment = {}) {
    server.emplace(
        std::vector<std::string>{program("pileup-server"), "--bind", "127.0.0.1", "--port", "0",
                                 "--admin-port", "0", "--data", folder.path(), "--mode", "sandbox"},
        environment);
    address = server->wait_for_log("listening on ");
  }

  TempDir folder;
  std::optional<Process> server;
  std::string address;
};

TEST_F(BotsAndServer, BotsJoinDriveAndReport) {
  start_server();
  const auto page = folder.path() / "report.html";
  Process bots(bots_command({"--connect", address, "--count", "6", "--duration", "3.5", "--json",
                             "--latency", "60", "--jitter", "5", "--loss", "1", "--html", page}));
  ASSERT_EQ(bots.wait(), 0) << bots.err();
  EXPECT_THAT(bots.err(), HasSubstr("playing"));
  const auto report = nlohmann::json::parse(bots.out());
  EXPECT_EQ(report.at("joined"), 6);
  EXPECT_EQ(report.at("dropped"), 0);
  EXPECT_EQ(report.at("cars_lapped"), 0);
  EXPECT_EQ(report.at("full_clients"), true);
  EXPECT_TRUE(report.at("late_ticks").is_number_unsigned());
  for (const char* key : {"mean_speed", "snapshot_hz", "kbit_down", "kbit_up", "bits_per_car"}) {
    EXPECT_GT(report.at(key), 0) << key;
  }
  EXPECT_GT(report.at("rtt_ms").at("p50"), 50);
  EXPECT_GE(report.at("server_tick_ms").at("p99"), report.at("server_tick_ms").at("p50"));
  EXPECT_GT(report.at("server_tick_ms").at("p50"), 0);
  EXPECT_THAT(read_file(page, 1 << 20), HasSubstr("<polyline"));
}

TEST_F(BotsAndServer, ACrowdOfLightBotsPlaysOnSeveralThreads) {
  start_server({"PILEUP_THREADS=2"});
  Process bots(bots_command({"--connect", address, "--count", "80", "--duration", "1", "--json",
                             "--light", "--threads", "3"}));
  ASSERT_EQ(bots.wait(), 0) << bots.err();
  const auto report = nlohmann::json::parse(bots.out());
  EXPECT_EQ(report.at("joined"), 80);
  EXPECT_EQ(report.at("full_clients"), false);
  EXPECT_GT(report.at("mean_speed"), 0);
}

TEST_F(BotsAndServer, AWrongPasswordFailsAndARightOneIsNeverPrinted) {
  start_server({"PILEUP_PASSWORD=open-sesame"});
  Process refused(bots_command({"--connect", address, "--count", "2", "--password", "guess"}));
  EXPECT_EQ(refused.wait(), 1);
  EXPECT_THAT(refused.err(), HasSubstr("password"));

  Process admitted(bots_command({"--connect", address, "--count", "2", "--duration", "0.2",
                                 "--password-file", folder.write("secret", "open-sesame\n")}));
  EXPECT_EQ(admitted.wait(), 0) << admitted.err();
  EXPECT_THAT(admitted.out(), HasSubstr("2 of 2 joined"));
  EXPECT_THAT(admitted.out() + admitted.err(), Not(HasSubstr("sesame")));
}

TEST_F(BotsAndServer, AnInterruptGivesTheReportAndADropGivesStatusOne) {
  start_server();
  const auto command = bots_command({"--connect", address, "--count", "2", "--duration", "600"});
  Process interrupted(command), dropped(command);
  interrupted.wait_for_log("playing");
  dropped.wait_for_log("playing");
  interrupted.signal(SIGINT);
  EXPECT_EQ(interrupted.wait(), 0);
  EXPECT_THAT(interrupted.out(), HasSubstr("0 dropped"));

  server->signal(SIGTERM);
  EXPECT_EQ(dropped.wait(), 1);
  EXPECT_THAT(dropped.out(), HasSubstr("2 dropped"));
}

TEST_F(BotsAndServer, AServerThatIsKilledGivesStatusOne) {
  start_server();
  Process bots(bots_command({"--connect", address, "--count", "2", "--duration", "3", "--json"}));
  bots.wait_for_log("playing");
  server->signal(SIGKILL);
  EXPECT_EQ(bots.wait(), 1);
  EXPECT_THAT(bots.out(),
              ::testing::StartsWith(
                  R"({"kept_up":false,"verdict":"The server did not keep up: it went silent)"));
}

TEST(Bots, AServerThatIsNotThereGivesOneLine) {
  const auto silent = transport::open_server_socket(transport::Address::loopback());
  const std::string address = silent->local_address().text();
  Process bots(bots_command({"--connect", address, "--count", "20", "--duration", "60"}));
  EXPECT_EQ(bots.wait(), 1);
  EXPECT_EQ(bots.out(), "");
  EXPECT_EQ(count_lines(bots.err()), 1) << bots.err();
  EXPECT_THAT(bots.err(), HasSubstr("no answer from " + address));
}

TEST(Bots, BadArgumentsGiveOneLineAndStatusTwo) {
  const std::vector<std::vector<std::string>> cases{
      {"--count", "0"},         {"--count", "1.5"},    {"--loss", "nan"},
      {"--duration", "-1"},     {"--style", "drift"},  {"--connect", "localhost:port"},
      {"--password-file", "/"}, {"--tickets", "file"}, {"--nonsense"}};
  for (const std::vector<std::string>& arguments : cases) {
    Process bots(bots_command(arguments));
    EXPECT_EQ(bots.wait(), 2) << arguments[0];
    EXPECT_EQ(count_lines(bots.err()), 1) << bots.err();
  }
}

TEST(Bots, PrintHelpTheirVersionAndTheSameKeysEachTime) {
  const auto output = [](const std::vector<std::string>& arguments) {
    Process bots(bots_command(arguments));
    EXPECT_EQ(bots.wait(), 0) << bots.err();
    return bots.out();
  };
  EXPECT_THAT(output({"--help"}), HasSubstr("--find-capacity"));
  EXPECT_THAT(output({"--version"}), ::testing::StartsWith("pileup-bots 1."));
  const TempDir folder;
  const std::vector<std::string> print{"--keys", folder.path(), "--count", "3", "--print-keys"};
  const std::string keys = output(print);
  EXPECT_EQ(keys.size(), 3U * 65);
  EXPECT_EQ(output(print), keys);
}

}  // namespace
}  // namespace pileup::testing
