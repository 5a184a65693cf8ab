// Lua files, as a host gives them to pileup-server.
#include <csignal>

#include "daemon.h"

namespace pileup::testing {
namespace {

class ScriptFlags : public DaemonTest {
 protected:
  bool hears(Client& player, std::string_view text) {
    return eventually([&] {
      return std::ranges::any_of(player.take_chat(), [&](const ChatLine& line) {
        return line.text.find(text) != std::string::npos;
      });
    });
  }
};

TEST_F(ScriptFlags, CheckAndSimSayWhereAScriptFails) {
  const std::string good = folder.write("good.lua", "function tick(match) match:finish() end");
  const std::string bad = folder.write("bad.lua", "\nfunction join(match) match:spwan() end");
  EXPECT_EQ(run({"check", good}).status, 0);
  for (const Words& check : {Words{"check", bad}, Words{"check", yard, "--script", bad}}) {
    const Outcome outcome = run(check);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("bad.lua:2: a match has no spwan"));
  }
  const Outcome sim =
      run({"sim", yard, "--ticks", "5", "--cars", "1", "--mode", good, "--script", bad, "--json"});
  EXPECT_EQ(sim.status, 1);
  EXPECT_EQ(sim.json()["mode"], "good");
  EXPECT_EQ(sim.json()["rounds_finished"], 1);
  EXPECT_THAT(sim.json()["script_error"], HasSubstr("bad.lua:2"));
  EXPECT_THAT(run({yard, "--mode", "missing.lua"}).err, HasSubstr("missing.lua: No such file"));
}

TEST_F(ScriptFlags, ALevelAndASettingsFileNameScriptsBesideThem) {
  folder.write("own.lua", "function start() print('own mode') end");
  folder.write("side.lua", "function start() print('side script') end");
  folder.write("host.lua", "function start() print('host script') end");
  folder.write("next.lua", "function start() print('next mode') end");
  folder.write("a.toml", "mode = 'own.lua'\nscript = 'side.lua'\n" + std::string(kYardLevel));
  start({"--config", folder.write("server.toml",
                                  "rotation = ['a.toml', 'yard.toml:next.lua']\n"
                                  "script = 'host.lua'\n")});
  EXPECT_TRUE(logs("own mode") && logs("side script") && logs("host script"));
  EXPECT_EQ(run({"admin", "mode", "next"}).status, 0);
  EXPECT_TRUE(logs("next mode"));
}

TEST_F(ScriptFlags, WatchReloadsAScriptUnlessTheNewOneIsBad) {
  const auto save = [&](const std::string& body) {
    return folder.write("game.lua", "function start(match) " + body + " end");
  };
  start({yard, "--watch", "--mode", save("match:every(0.1, function() match:say('one') end)")});
  Client& ann = join("Ann");
  save("match:sya('two')");
  EXPECT_TRUE(logs("keeping the old scripts: ") && logs("game.lua:1: a match has no sya"));
  ann.take_chat();
  EXPECT_TRUE(hears(ann, "one"));
  save("match:every(0.1, function() match:say('two') end)");
  EXPECT_TRUE(hears(ann, "two"));
}

TEST_F(ScriptFlags, StoredValuesSurviveARestart) {
  const std::string script = folder.write("count.lua", R"(function start(match)
      local runs = (match:stored("runs") or "") .. "\0\xff"
      match:store("runs", runs) print("run", #runs // 2) end)");
  for (const char* expected : {"run 1", "run 2", "run 3"}) {
    start({yard, "--script", script});
    EXPECT_TRUE(logs(expected)) << server->err();
    server->signal(SIGTERM);
    EXPECT_EQ(server->wait(), 0);
  }
}

}  // namespace
}  // namespace pileup::testing
