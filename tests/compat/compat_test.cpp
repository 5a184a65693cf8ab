// What release 1.0 promised, as far as it takes no build of 1.0 to check. `run` has the rest.
#include <gtest/gtest.h>

#include <map>

#include "pileup/base/files.h"
#include "pileup/sdk/replay_player.h"
#include "pileup/server/server.h"
#include "pileup/testing/files.h"
#include "pileup/transport/keys.h"
#include "pileup/wire/level_codec.h"
#include "pinned_game.h"

namespace pileup::testing {
namespace {

std::filesystem::path released(std::string_view part) {
  return data_dir().parent_path() / "released/1.0" / part;
}

TEST(PinnedGame, GivesItsHashOnAnyInstructionSetAndThreadCount) {
  const proving::PinnedOutcome outcome = proving::play_pinned_game();
  EXPECT_EQ(outcome.hash, proving::kPinnedGameHash) << "it is now 0x" << std::hex << outcome.hash;
  EXPECT_EQ(proving::play_pinned_game({.threads = 2, .simd = "scalar"}).hash, outcome.hash);
  EXPECT_GE(outcome.results, 2U);
  for (const std::size_t count :
       {outcome.shots, outcome.joint_changes, outcome.trigger_events, outcome.laps, outcome.points})
    EXPECT_GT(count, 0U);
}

class NamesakeMode final : public Mode {
 public:
  explicit NamesakeMode(int& ticks) : ticks_(ticks) {}
  void tick(Match& /*match*/) override { ++ticks_; }

 private:
  int& ticks_;
};

TEST(Release1, AProgramsOwnModeWinsOverABuiltInOfItsName) {
  Level level = proving::pinned_level();
  level.route = {};  // The built-in race would refuse this level.
  for (const char* name : {"tag", "football", "capture", "sandbox", "race", "derby"}) {
    int ticks = 0;
    level.mode = name;
    Server server(prepare_level(level),
                  {.bind = "127.0.0.1",
                   .port = 0,
                   .modes = {{name, [&] { return std::make_unique<NamesakeMode>(ticks); }}}});
    server.poll();
    EXPECT_EQ(server.round().mode, name);
    EXPECT_GT(ticks, 0) << name;
  }
}

TEST(Release1, ReplaysPlayToTheirEnds) {
  SKIP_WITHOUT_DATA();
  std::map<std::string, long> last_ticks;
  for (const auto& file : std::filesystem::directory_iterator(released("server/replays"))) {
    ReplayPlayer player(file);
    std::size_t cars = 0;
    while (player.position() < player.duration()) cars += player.advance(0.5).cars.size();
    EXPECT_GT(cars, 0U) << file;
    EXPECT_EQ(player.warning(), "");
    last_ticks[player.advance(0).round.mode] = std::lround(player.duration() * 60);
  }
  for (const auto& [mode, ticks] : {std::pair{"race", 5827}, {"derby", 2672}, {"sandbox", 7102}})
    EXPECT_NEAR(last_ticks[mode], ticks, 3) << mode;
}

TEST(Release1, AClientsKnownServersAndCachedLevelsAreRead) {
  SKIP_WITHOUT_DATA();
  const TempDir copy;
  std::filesystem::copy(released("client"), copy.path(), std::filesystem::copy_options::recursive);
  const auto key = transport::KnownServers(copy.path() / "known_servers").find("127.0.0.1:17600");
  ASSERT_TRUE(key);
  EXPECT_TRUE(key->text().starts_with("1864b1fa67a549bb"));

  int levels = 0;
  for (const auto& file : std::filesystem::directory_iterator(copy.path() / "levels")) {
    const std::string packed = read_file(file, wire::kMaxPackedLevelBytes);
    EXPECT_EQ(wire::to_hex(wire::hash_level(packed)), file.path().stem());
    EXPECT_GT(World(wire::unpack_level(packed)).ground().triangle_count(), 0U);
    ++levels;
  }
  EXPECT_EQ(levels, 3);
}

}  // namespace
}  // namespace pileup::testing
