// pileup-bots: many real connections in one process, to load test a server.
#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "pileup/bots/load_test.h"
#include "pileup/bots/report.h"
#include "pileup/physics/error.h"
#include "pileup/transport/waiter.h"

namespace pileup::bots {
namespace {

constexpr std::uint32_t kMaxBots = 50000;

struct BotArguments {
  SwarmOptions swarm;
  std::uint32_t count = 16;
  std::optional<double> duration_s;
  std::optional<double> ramp_s;
  std::vector<std::string> styles;
  std::string skill = "steady";
  bool light = false, decode_all = false;
  std::optional<std::uint32_t> threads;
  bool find_capacity = false;
  std::uint32_t max_count = 20000;
  std::string password_file, key_dir, tickets, html;
  bool print_keys = false;
  bool json = false;
};

/// As CLI::Range, but it refuses NaN too and says what it wants in plain numbers.
CLI::Validator between(double least, double most) {
  const auto check = [=](const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (end != text.c_str() && *end == '\0' && value >= least && value <= most)
      return std::string();
    return fmt::format("\"{}\" is not a number from {} to {}", text, least, most);
  };
  return {check, ""};
}

template <class Value>
CLI::Option* add_number(CLI::App& app, const std::string& name, const std::string& unit,
                        Value& value, const CLI::Validator& range, const std::string& help) {
  return app.add_option(name, value, help)->type_name(unit)->check(range);
}

void describe_run(CLI::App& app, BotArguments& args) {
  ClientOptions& client = args.swarm.client;
  app.add_option("--connect", client.address, "The server (default: localhost)")
      ->type_name("HOST:PORT");
  add_number(app, "--count", "N", args.count, between(1, kMaxBots), "Bots (default: 16)");
  add_number(app, "--duration", "SECONDS", args.duration_s, between(0, 1e7),
             "How long to drive once all have joined (default: 30)");
  add_number(app, "--ramp", "SECONDS", args.ramp_s, between(0, 1e6),
             "Spread the joins over this long (default: 200 join a second)");
  add_number(app, "--churn", "N", args.swarm.churn_per_s, between(0, 1000),
             "Bots that leave and are replaced each second");
  app.add_flag("--find-capacity", args.find_capacity,
               "Raise the count until the server misses its tick; each count runs for --duration "
               "(default: 10)");
  add_number(app, "--max-count", "N", args.max_count, between(1, kMaxBots),
             "The most that --find-capacity tries (default: 20000)");
  app.add_flag("--light", args.light,
               "Ask only for what a bot needs, which is less than a player's client is sent");
  app.add_flag("--decode-all", args.decode_all,
               "Have every bot read every car that it is sent, and not only the first 128 bots");
  add_number(app, "--threads", "N", args.threads, between(1, kMaxThreads),
             "Threads (default: one for each 500 bots, up to the number of cores)");
  app.add_flag("--json", args.json, "Print the report as one JSON object");
  app.add_option("--html", args.html, "Also write the report as a page with plots")
      ->type_name("FILE");

  app.option_defaults()->group("Driving");
  app.add_option("--style", args.styles, "A list such as race,race,ram is dealt out in turn")
      ->type_name("STYLE")
      ->delimiter(',')
      ->check(CLI::IsMember({"race", "ram", "idle"}));
  app.add_option("--skill", args.skill, "All but steady make mistakes")
      ->type_name("SKILL")
      ->check(CLI::IsMember(std::vector<std::string>(kSkillNames.begin(), kSkillNames.end())));
  app.add_option("--car", client.car, "The car spec")->type_name("SPEC");
  app.add_option("--name", client.name, "Each bot adds its number (default: bot)")
      ->type_name("NAME");
  app.add_flag("--predict", client.predict, "Predict each bot's own car, as players' clients do");
  add_number(app, "--rate", "HZ", client.snapshot_rate, between(1, 240),
             "Ask for at most this many snapshots a second; below 10 the default style is idle");
  add_number(app, "--seed", "N", client.faults.seed, between(0, 1e18),
             "For the bots' habits and their bad links (default: 1)");
}

void describe_link(CLI::App& app, LinkFaults& faults) {
  app.option_defaults()->group("A bad link");
  add_number(app, "--latency", "MS", faults.latency_ms, between(0, 5000), "Added round trip");
  add_number(app, "--jitter", "MS", faults.jitter_ms, between(0, 5000),
             "The round trip varies by this much either way");
  add_number(app, "--loss", "PERCENT", faults.loss_percent, between(0, 100), "Lost, each way");
  add_number(app, "--burst", "N", faults.burst, between(1, 100), "Mean number lost in a row");
  add_number(app, "--duplicate", "PERCENT", faults.duplicate_percent, between(0, 100),
             "Delivered twice");
  add_number(app, "--reorder", "PERCENT", faults.reorder_percent, between(0, 100),
             "Delivered behind later ones");
  add_number(app, "--bandwidth", "KBIT", faults.rate_kbit, between(0, 1e6),
             "The most that passes in a second, each way");
}

void describe_access(CLI::App& app, BotArguments& args) {
  app.option_defaults()->group("Getting in");
  app.add_option("--password", args.swarm.client.password, "The server's password")
      ->type_name("TEXT")
      ->envname("PILEUP_PASSWORD");
  app.add_option("--password-file", args.password_file, "Read the password from this file")
      ->type_name("FILE");
  CLI::Option* keys = app.add_option("--keys", args.key_dir,
                                     "Keep each bot's key, and the server's, in this folder")
                          ->type_name("DIR");
  app.add_flag("--print-keys", args.print_keys,
               "Print the bots' public keys, for an allow list or for tickets, and stop")
      ->needs(keys);
  app.add_option("--tickets", args.tickets, "Join tickets for those keys, one a line")
      ->type_name("FILE")
      ->needs(keys);
}

SwarmOptions swarm_options(const BotArguments& args) {
  SwarmOptions options = args.swarm;
  options.client.full_traffic = !args.light;
  if (args.decode_all) options.most_decoding = UINT32_MAX;
  options.credentials = Credentials(args.key_dir, args.tickets);
  if (args.ramp_s) options.joins_per_s = args.count / std::max(*args.ramp_s, 0.001);
  if (!args.password_file.empty()) {
    const std::string text = read_file(args.password_file, 4096);
    options.client.password = text.substr(0, text.find_first_of("\r\n"));
  }
  const int rate = options.client.snapshot_rate;
  if (rate > 0 && rate < kLeastDrivingRate) options.styles = {DrivingStyle::kIdle};
  options.skill =
      static_cast<Skill>(std::ranges::find(kSkillNames, args.skill) - kSkillNames.begin());
  if (!args.styles.empty()) options.styles.clear();
  for (const std::string& style : args.styles) {
    options.styles.push_back(style == "race"  ? DrivingStyle::kRace
                             : style == "ram" ? DrivingStyle::kRam
                                              : DrivingStyle::kIdle);
  }
  return options;
}

/// Each bot has a socket. Returns how many bots the limit then allows.
std::uint32_t raise_open_file_limit() {
  constexpr rlim_t kOtherFiles = 32;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, kMaxBots + kOtherFiles);
  setrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<std::uint32_t>(std::max(limit.rlim_cur, kOtherFiles) - kOtherFiles);
}

/// Bots often share a machine with the server under test, and must not cut into its ticks.
void yield_to_the_server(const BotArguments& args) {
  constexpr int kNiceness = 10;
  // So many fill the cores, and only an idle task gives one up the moment that it is wanted.
  constexpr std::uint32_t kLargeSwarm = 500;
  const bool large = args.count >= kLargeSwarm || args.find_capacity;
  const sched_param none{};
  sched_setscheduler(0, large ? SCHED_IDLE : SCHED_BATCH, &none);
  setpriority(PRIO_PROCESS, 0, std::max(kNiceness, getpriority(PRIO_PROCESS, 0)));
}

std::uint32_t threads_for(const BotArguments& args) {
  constexpr std::uint32_t kBotsPerThread = 500;
  const std::uint32_t bots = args.find_capacity ? args.max_count : args.count;
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const auto most = static_cast<std::uint32_t>(std::clamp(CPU_COUNT(&cores), 1, kMaxThreads));
  return args.threads.value_or(std::min((bots + kBotsPerThread - 1) / kBotsPerThread, most));
}

Report test_server(const BotArguments& args) {
  yield_to_the_server(args);
  const std::uint32_t most = raise_open_file_limit();
  if (args.count > most) {
    throw std::runtime_error(
        fmt::format("the limit on open files allows {} bots, not {}; raise it with ulimit -n", most,
                    args.count));
  }
  const bool terminal = isatty(STDERR_FILENO) != 0;
  int seconds = 0;
  transport::Waiter waiter(/*catch_signals=*/true);
  LoadTest::Hooks hooks;
  hooks.pause = [&] {
    const transport::Time until = transport::real_clock().now() + std::chrono::milliseconds(1);
    return waiter.wait_until(until) != transport::Wake::kStop;
  };
  hooks.progress = [&](const TimelinePoint& point, const ConnectionCounts& connections) {
    if (terminal) fmt::print(stderr, "\r\033[K{}", progress_line(point, connections));
    if (!terminal && seconds++ % 5 == 0)
      fmt::print(stderr, "{}\n", progress_line(point, connections));
  };
  std::vector<Hub> hubs(threads_for(args));
  LoadTest test(hubs, swarm_options(args), hooks);
  Report report = args.find_capacity
                      ? test.find_capacity(args.count, std::min(args.max_count, most),
                                           args.duration_s.value_or(10))
                      : test.run(args.count, args.duration_s.value_or(30));
  if (terminal) fmt::print(stderr, "\r\033[K");
  return report;
}

void complain(std::string_view text) { fmt::print(stderr, "pileup-bots: {}\n", plain_text(text)); }

int run(const BotArguments& args) {
  if (args.print_keys) {
    const Credentials credentials(args.key_dir, {});
    for (std::uint32_t bot = 1; bot <= args.count; ++bot) fmt::print("{}\n", credentials.key(bot));
    return 0;
  }
  const Report report = test_server(args);
  const ConnectionCounts& bots = report.connections;
  for (const auto& [reason, count] : bots.reasons) {
    complain(bots.joined == 0 ? reason : fmt::format("{} lost: {}", count, reason));
  }
  if (const std::string warning = bottleneck_warning(report); !warning.empty()) complain(warning);

  if (args.json) fmt::print("{}", report_json(report));
  if (!args.json && bots.joined > 0) fmt::print("{}", report_text(report));
  if (!args.html.empty()) write_file(args.html, report_html(report));
  if (report.went_silent()) return 1;
  if (args.find_capacity) return report.count > 0 ? 0 : 1;
  return bots.joined > 0 && bots.failed + bots.dropped == 0 ? 0 : 1;
}

}  // namespace
}  // namespace pileup::bots

int main(int argc, char** argv) {
  using namespace pileup;
  log::to_standard_error();
  bots::BotArguments args;
  CLI::App app("Joins a Pileup server with many bots, drives them, and reports how it went.",
               "pileup-bots");
  app.set_version_flag("--version", fmt::format("pileup-bots {}", version()));
  bots::describe_run(app, args);
  bots::describe_link(app, args.swarm.client.faults);
  bots::describe_access(app, args);
  try {
    app.parse(argc, argv);
    return bots::run(args);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    bots::complain(fmt::format("{} (see --help)", error.what()));
    return 2;
  } catch (const InputError& error) {
    bots::complain(error.what());
    return 2;
  } catch (const std::exception& error) {
    bots::complain(error.what());
    return 1;
  }
}
