#include "pileup/app/settings.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "pileup/app/bans_file.h"
#include "pileup/app/processors.h"
#include "pileup/base/files.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup::app {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

class SettingsTest : public ::testing::Test {
 protected:
  void write_settings(std::string_view content) {
    sources.flags["config"] = folder.write("server.toml", content);
  }

  std::string refusal() const {
    try {
      resolve_settings(sources);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  testing::TempDir folder;
  SettingSources sources;
};

TEST_F(SettingsTest, FlagsWinOverVariablesOverTheFileOverDefaults) {
  write_settings("port = 1\ncars = 1\nlaps = 1\n");
  sources.environment = {{"PILEUP_PORT", "2"}, {"PILEUP_CARS", "2"}, {"PILEUP_LAPS", ""}};
  sources.flags["port"] = "3";
  const DaemonSettings settings = resolve_settings(sources);
  EXPECT_EQ(settings.port, 3);
  EXPECT_EQ(settings.server.rules.cars, 2U);
  EXPECT_EQ(settings.server.rules.laps, 1U);
  EXPECT_EQ(settings.tick_rate, 60);
  EXPECT_EQ(settings.origins.at("port"), "--port");
  EXPECT_EQ(settings.origins.at("cars"), "PILEUP_CARS");
  EXPECT_THAT(settings.origins.at("laps"), EndsWith("server.toml:3"));
  EXPECT_FALSE(settings.is_set("tick_rate"));
}

TEST_F(SettingsTest, BadFilesAreRefusedWithLineKeyAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"\nmax_player = 3", ":2: unknown key 'max_player'; did you mean 'max_players'?"},
      {"max-players = 3", "did you mean 'max_players'?"},
      {"[server]\nport = 1", ":1: settings have no sections such as [server]"},
      {"port = \"7454\"", ":1: port: expected a number"},
      {"port = 70000", ":1: port: expected a whole number from 0 to 65535, not '70000'"},
      {"port = 1.5", "expected a whole number"},
      {"grace_s = nan", "grace_s: expected a number from 0 to 3600"},
      {"watch = 1", "watch: expected true or false"},
      {"name = 5", "name: expected text"},
      {"mode = \"rase\"",
       "mode: expected sandbox|race|derby|practice|qualifying|football|tag|capture|FILE.lua, not "
       "'rase'"},
      {"allow = [1]", "allow: expected a list"},
      {"\n\nallow = [\"bob\"]", ":3: allow: "},
      {"bind = \"127.0.0.1:80\"", "bind: give the port by itself"},
      {"format = 2", "only format 1"},
      {"port = ", "server.toml:1: "},
      {std::string("\xFF\xFEp\0o\0r\0t\0=\0-\0"
                   "1\0",
                   16),
       "server.toml:1: port"},  // In UTF-16.
      {std::string("port\0\1\2\0\0", 9), "not a text file"},
      {"password = \"a\"\npassword_file = \"b\"", "not both"},
      {"a" + std::string(5000, '.'), "nested more than 32 deep"},
  };
  for (const auto& [content, message] : cases) {
    write_settings(content);
    EXPECT_THAT(refusal(), HasSubstr(message));
  }
}

TEST_F(SettingsTest, BadFlagsAndVariablesAreNamed) {
  sources.flags["tick_rate"] = "fast";
  EXPECT_EQ(refusal(), "--tick-rate: expected a whole number from 20 to 240, not 'fast'");
  sources = {{}, {{"PILEUP_WATCH", "maybe"}}};
  EXPECT_EQ(refusal(), "PILEUP_WATCH: expected true or false");
  sources = {{}, {{"PILEUP_MAXPLAYERS", "3"}}};
  EXPECT_THAT(resolve_settings(sources).warnings,
              ElementsAre("PILEUP_MAXPLAYERS is not a setting; did you mean PILEUP_MAX_PLAYERS?"));
}

TEST_F(SettingsTest, VariablesThatKubernetesAndAgonesSetAreUnderstood) {
  sources.environment = {{"PILEUP_PORT", "udp://192.0.2.1:7454"},
                         {"PILEUP_PORT_7454_UDP_PORT", "7454"},
                         {"PILEUP_SERVICE_HOST", "192.0.2.1"},
                         {"AGONES_SDK_HTTP_PORT", "9358"}};
  const DaemonSettings settings = resolve_settings(sources);
  EXPECT_EQ(settings.port, transport::kDefaultPort);
  EXPECT_EQ(settings.agones_port, 9358);
  EXPECT_TRUE(settings.warnings.empty());
}

TEST_F(SettingsTest, PathsInAFileAreRelativeToIt) {
  write_settings(
      "\xEF\xBB\xBF"
      "data = \"state\"\r\nrotation = [\"arena:derby\", \"a.csv:race\"]\r\n");
  const DaemonSettings settings = resolve_settings(sources);
  EXPECT_EQ(settings.data, folder.path() / "state");
  EXPECT_THAT(settings.rotation, ElementsAre("arena:derby", folder.path() / "a.csv:race"));
  EXPECT_EQ(split_level_and_mode("a.csv:race"),
            (std::pair<std::string, std::string>("a.csv", "race")));
  EXPECT_EQ(split_level_and_mode("12:30.csv").first, "12:30.csv");
}

TEST_F(SettingsTest, TheDataFolderMayHoldTheFile) {
  folder.write("pileup/server/server.toml", "cars = 7");
  sources.environment["XDG_DATA_HOME"] = folder.path();
  EXPECT_EQ(resolve_settings(sources).server.rules.cars, 7U);
}

TEST_F(SettingsTest, SecretsComeFromFilesAndAreNeverShown) {
  folder.write("secret", "hunter two\r\n");
  write_settings("password_file = \"secret\"");
  const DaemonSettings settings = resolve_settings(sources);
  EXPECT_EQ(settings.server.password, "hunter two");
  EXPECT_THAT(settings_text(settings) + settings_json(settings), Not(HasSubstr("hunter")));

  folder.write("secret", "\n");
  EXPECT_THAT(refusal(), HasSubstr("secret is empty"));
  for (const char* bad :
       {"password = true_hunter", "key = \"hunter\"", "admin_token = \"hunter\""}) {
    write_settings(bad);
    EXPECT_THAT(refusal(), ::testing::AllOf(HasSubstr(":1: "), Not(HasSubstr("hunter"))));
  }
}

TEST_F(SettingsTest, WhatConfigPrintsReadsBackTheSame) {
  sources.flags = {{"name", "Zoë's \"yard\""},
                   {"rotation", "arena, circuit:race"},
                   {"shot_interval_s", "0.1"},
                   {"vote_kick", "off"}};
  const DaemonSettings first = resolve_settings(sources);
  sources.flags.clear();
  write_settings(settings_text(first));
  const DaemonSettings second = resolve_settings(sources);
  EXPECT_EQ(second.server, first.server);
  EXPECT_THAT(second.rotation, ElementsAre("arena", "circuit:race"));
}

TEST_F(SettingsTest, BothEndsOfEveryDocumentedRangeAreAccepted) {
  DaemonSettings defaults;
  for (const Setting& setting : setting_table(defaults)) {
    if (setting.least == setting.most) continue;
    for (const double end : {setting.least, setting.most}) {
      sources.flags = {{setting.name, fmt::format("{}", end)}};
      EXPECT_EQ(refusal(), "accepted");
    }
  }
}

TEST(SettingsDocs, HoldTheTableThatTheProgramPrints) {
  const std::string docs = read_file(testing::source_dir() / "docs/settings.md", 1 << 20);
  EXPECT_TRUE(docs.ends_with(settings_reference()))
      << "end docs/settings.md with the output of `pileup-server config --reference`";
}

TEST(Durations, HaveUnits) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("10m"), 600);
  EXPECT_EQ(parse_duration("2w"), 1'209'600);
  for (const char* bad :
       {"", "m", "0", "-5s", "1.5h", "3 days", "99999999999999999999", "9999999w"}) {
    EXPECT_THROW(parse_duration(bad), InputError) << bad;
  }
}

TEST_F(SettingsTest, ReadsABansFile) {
  const auto bans = [&](std::string_view content) {
    return read_bans_file(folder.write("bans.toml", content));
  };
  EXPECT_TRUE(bans("format = 1\n").empty());
  const auto two = bans(
      "[[ban]]\ntarget = \"192.0.2.9/24\"\nreason = \"flood\"\nuntil = 1970-01-03\n"
      "[[ban]]\ntarget = \"::1\"\nuntil = 1970-01-01T03:00:05+01:00\n");
  EXPECT_THAT(two, ElementsAre(store::Ban{"192.0.2.0/24", "", "flood", 0, 2 * 86400},
                               store::Ban{"::1", "", "", 0, 7205}));

  const std::pair<const char*, const char*> cases[] = {
      {"[[ban]]\ntarget = \"bob\"", "bans.toml:2: 'bob' is not"},
      {"[[ban]]\nreason = \"x\"", "bans.toml:1: a ban needs a target"},
      {"[[ban]]\ntarget = \"::1\"\nuntill = 2030-01-01", ":3: unknown key 'untill'"},
      {"[[ban]]\ntarget = \"::1\"\nuntil = \"soon\"", "until: expected a date"},
      {"[[bans]]\ntarget = \"::1\"", "only [[ban]] tables"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { bans(bad.first); },
                ::testing::ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
}

TEST_F(SettingsTest, FindsTheTightestCpuQuota) {
  EXPECT_EQ(cpu_quota(folder.path()), std::nullopt);
  folder.write("proc/self/cgroup", "0::/pod/box\n");
  folder.write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(folder.path()), std::nullopt);
  folder.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpu_quota(folder.path()), 2.5);

  folder.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n");
  folder.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  folder.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(folder.path()), std::nullopt);
  folder.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(folder.path()), 0.5);
}

}  // namespace
}  // namespace pileup::app
