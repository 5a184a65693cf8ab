#include "pileup/app/daemon_log.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "pileup/base/log.h"

namespace pileup::app {
namespace {

using ::testing::EndsWith;

class DaemonLogTest : public ::testing::Test {
 protected:
  DaemonLogTest() { EXPECT_EQ(pipe(ends.data()), 0); }
  ~DaemonLogTest() override {
    close(ends[0]);
    close(ends[1]);
  }

  std::string next_line() {
    std::string line;
    for (char c = 0; read(ends[0], &c, 1) == 1 && c != '\n';) line += c;
    return line;
  }

  std::array<int, 2> ends{};
};

TEST_F(DaemonLogTest, LinesAppearAtOnceAsTextOrJson) {
  DaemonLog daemon_log(ends[1]);
  log::debug("unseen");
  log::info("hello");
  EXPECT_THAT(next_line(), ::testing::MatchesRegex("[0-9-]{10}T[0-9:.]{12}Z info: hello"));
  daemon_log.configure("warn", "json");
  log::info("unseen");
  log::warn("{} joined", "\"ann\"\n");
  EXPECT_THAT(next_line(), EndsWith(R"(Z","level":"warning","message":"\"ann\"? joined"})"));
}

TEST_F(DaemonLogTest, RepeatsAreFoldedAndCounted) {
  {
    const DaemonLog daemon_log(ends[1], {.repeats = 1, .window = std::chrono::hours(1)});
    for (int i = 0; i < 100; ++i) log::warn("refused 192.0.2.{}", i);
    log::info("player 1 joined");
    log::info("player 2 joined");
  }
  EXPECT_THAT(next_line(), EndsWith("refused 192.0.2.0"));
  EXPECT_THAT(next_line(), EndsWith("player 1 joined"));
  EXPECT_THAT(next_line(), EndsWith("player 2 joined"));
  EXPECT_THAT(next_line(), EndsWith("refused 192.0.2.99 (repeated 99 more times)"));
}

TEST_F(DaemonLogTest, AReaderThatStopsBlocksNobodyAndEveryLineIsAccountedFor) {
  constexpr int kLines = 2000;
  const DaemonLog daemon_log(ends[1], {.waiting_lines = 10});
  for (int i = 0; i < kLines; ++i) log::info("{} {}", i, std::string(1000, 'x'));

  int written = 0, dropped = 0;
  while (written + dropped < kLines) {
    const std::string line = next_line();
    const std::size_t warning = line.find("warning: ");
    if (warning == std::string::npos) ++written;
    if (warning != std::string::npos) dropped += std::stoi(line.substr(warning + 9));
  }
  EXPECT_EQ(written + dropped, kLines);
  EXPECT_LT(written, 100);  // About what the pipe holds.
}

}  // namespace
}  // namespace pileup::app
