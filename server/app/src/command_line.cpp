// The flags and commands of pileup-server.
#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "list_command.h"
#include "pileup/app/commands.h"
#include "pileup/app/daemon.h"
#include "pileup/app/serve.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "pileup/game/sim.h"
#include "pileup/import/check.h"
#include "pileup/physics/error.h"
#include "pileup/recording/verify.h"
#include "script_files.h"

namespace pileup::app {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t kFlagColumns = 34;
constexpr std::size_t kHelpColumns = 64;

std::string wrapped(std::string help) {
  for (std::size_t start = 0; help.size() - start > kHelpColumns;) {
    const std::size_t space = help.rfind(' ', start + kHelpColumns);
    if (space == std::string::npos || space < start) break;
    help[space] = '\n';
    start = space + 1;
  }
  return help;
}

std::string suggestion(const std::string& word, const Strings& known) {
  const std::string nearest = nearest_name(word, known);
  return nearest.empty() ? " (see --help)" : "; did you mean " + nearest + "?";
}

class CommandLine {
 public:
  explicit CommandLine(std::vector<CustomMode> modes) : modes_(std::move(modes)) {
    root_.set_version_flag("--version", fmt::format("pileup-server {}", version()));
    root_.get_formatter()->column_width(kFlagColumns);
    root_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    root_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    root_.require_subcommand(0, 1);
    root_.group("Commands");
    add_settings(root_, {});
    add_check();
    add_sim();
    add_verify();
    add_config();
    add_admin();
    add_keys();
    add_export();
    add_games();
    add_list();
    root_.footer(
        "A flag such as --max-players is also the variable PILEUP_MAX_PLAYERS, and the key\n"
        "max_players in the settings file. Flags win over variables, and variables over the file.");
  }

  int run(int argc, char** argv) {
    try {
      root_.parse(argc, argv);
    } catch (const CLI::Success& done) {
      return root_.exit(done);
    } catch (const CLI::ParseError& error) {
      throw InputError(explain(error));
    }
    const std::string output = action_();
    if (std::fputs(output.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
      throw std::runtime_error(fmt::format("cannot write the output: {}", std::strerror(errno)));
    }
    return status_;
  }

 private:
  DaemonSettings settings() const {
    DaemonSettings resolved = resolve_settings({flags_, process_environment(), modes_});
    for (const std::string& warning : resolved.warnings) log::warn("{}", warning);
    return resolved;
  }

  /// For commands whose result must not depend on a server's variables or file.
  DaemonSettings flags_alone() const { return resolve_settings({flags_, {}, modes_}); }

  std::string explain(const CLI::ParseError& error) const {
    const CLI::App* command = &root_;
    while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
    Strings flags, commands;
    for (const CLI::Option* option : command->get_options()) flags.push_back(option->get_name());
    for (const CLI::App* each : command->get_subcommands({})) commands.push_back(each->get_name());

    const Strings extra = root_.remaining(true);
    for (const std::string& word : extra) {
      if (!word.starts_with('-') || word == "--") continue;
      const std::string flag = word.substr(0, word.find('='));
      return fmt::format("unknown flag {}{}", flag, suggestion(flag, flags));
    }
    if (!extra.empty() && !commands.empty()) {
      // A misspelt command at the top was taken for the level.
      const std::string word = flags_.contains("level") ? flags_.at("level") : extra.front();
      if (word.find('.') == std::string::npos) {
        return fmt::format("unknown command '{}'{}", word, suggestion(word, commands));
      }
    }
    return fmt::format("{} (see --help)", error.what());
  }

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& help,
                        const std::function<std::string()>& action) {
    return *parent.add_subcommand(name, help)->callback([this, action] { action_ = action; });
  }

  CLI::Option* add_setting_flag(CLI::App& app, const std::string& key, std::string_view form,
                                const std::string& help, bool list = false) {
    const auto keep = [this, key, list](const std::string& text) {
      flags_[key] = list && flags_.contains(key) ? flags_[key] + "," + text : text;
    };
    return app
        .add_option(key == "level" ? "LEVEL" : flag_name(key), CLI::callback_t(), wrapped(help))
        ->type_name(key == "level" ? "" : std::string(form))
        ->multi_option_policy(key == "level" ? CLI::MultiOptionPolicy::Throw
                                             : CLI::MultiOptionPolicy::TakeAll)
        ->each(keep);
  }

  /// The named settings or, with no names, all of them by group.
  void add_settings(CLI::App& app, const Strings& only) {
    const auto wanted = [&](const std::string& name) {
      return only.empty() || std::ranges::count(only, name) != 0;
    };
    if (wanted("config")) {
      add_setting_flag(app, "config", "FILE",
                       "The settings file. Unset: server.toml in the data folder, if it is there");
    }
    DaemonSettings defaults;
    for (const Setting& setting : setting_table(defaults)) {
      if (!wanted(setting.name)) continue;
      const std::string group(only.empty() ? setting.group : "Options"), usual = setting.text();
      std::string help(setting.help);
      if (usual != "\"\"" && usual != "[]" && usual != "false") help += " (default: " + usual + ")";

      if (setting.is<bool>()) {
        if (usual == "true") help += "; turn it off with =false";
        app.add_flag(flag_name(setting.name))
            ->description(wrapped(help))
            ->each([this, key = setting.name](const std::string& text) { flags_[key] = text; })
            ->group(group);
        continue;
      }
      add_setting_flag(app, setting.name, setting.form, help, setting.is<Strings>())->group(group);
      if (setting.has(Setting::kSecret)) {
        add_setting_flag(app, setting.name + "_file", "FILE", "The same, read from a file")
            ->group(group);
      }
    }
  }

  void add_json(CLI::App& app) { app.add_flag("--json", json_, "Print one JSON object"); }

  std::string run_check() {
    const bool bare_script = level_.ends_with(".lua");
    if (bare_script) flags_["mode"] = std::exchange(level_, "tag");
    const DaemonSettings given = flags_alone();
    const game::GameOptions trial{
        .rules = given.server.rules, .modes = modes_, .scripts = ScriptFiles().load(given)};
    const auto try_scripts_on = [&](const LoadedLevel& loaded) {
      if (!loaded.scripts.empty() || given.is_set("mode") || given.is_set("script"))
        try_level(loaded, trial);
    };
    if (!bare_script)
      return import::check_level({level_, given.load_options(), json_, file_, try_scripts_on});
    try_scripts_on(load_level(level_));
    const std::string& file = trial.rules.mode;
    return json_ ? nlohmann::json{{"script", plain_text(file)}}.dump() + "\n"
                 : plain_text(file) + ": four cars played it for 2 s with no error\n";
  }

  void add_check() {
    CLI::App& check = add_command(root_, "check", "Report what a level holds and what looks wrong",
                                  [this] { return run_check(); });
    check.add_option("LEVEL", level_, "A built-in level, a level's file, or a mode's Lua file")
        ->required()
        ->type_name("");
    add_settings(check, {"scale", "up", "mode", "script"});
    check.add_option("--preview", file_, "Draw a map of it")->type_name("FILE.png");
    add_json(check);
  }

  std::string run_sim() {
    const DaemonSettings given = flags_alone();
    sim_.game.modes = modes_;
    sim_.game.rules = given.server.rules;
    sim_.game.world.tick_rate = given.tick_rate;
    sim_.game.world.threads = std::max(1, given.threads);
    LoadedLevel loaded = load_level(level_, given.load_options());
    for (const std::string& warning : loaded.report.warnings) log::warn("{}", warning);
    sim_.game.scripts = ScriptFiles().load(given);
    sim_.level_scripts = load_level_scripts(loaded);
    const SimReport report = simulate(std::make_shared<Level>(std::move(loaded.level)), sim_);
    status_ = report.script_error.empty() ? 0 : 1;
    return json_ ? to_json(report) : to_text(report);
  }

  void add_sim() {
    CLI::App& sim = add_command(root_, "sim", "Run a level with no network, as fast as it goes",
                                [this] { return run_sim(); });
    const CLI::Validator whole(
        [](const std::string& text) {
          const bool digits = !text.empty() && text.find_first_not_of("0123456789") == text.npos;
          return digits && text.size() < 16 ? "" : "expected a whole number, not '" + text + "'";
        },
        "");
    sim.add_option("LEVEL", level_, "A built-in level or a file")->required()->type_name("");
    sim.add_option("--ticks", sim_.ticks, "Steps to take")
        ->required()
        ->type_name("N")
        ->check(whole);
    add_settings(sim, {"scale", "up", "mode", "script", "cars", "seats", "skill", "laps", "grid",
                       "damage", "round_s", "tick_rate"});
    add_setting_flag(sim, "threads", "N", "They do not change the result (default: 1)");
    sim.add_option("--simd", sim_.game.world.simd, "Or an instruction set's name (default: best)")
        ->type_name("scalar|best");
    sim.add_option("--trace", sim_.trace, "Write every body's state as JSON Lines")
        ->type_name("FILE");
    sim.add_option("--trace-every", sim_.trace_every, "Ticks between its lines (default: 1)")
        ->type_name("N")
        ->check(whole);
    sim.add_option("--plot", sim_.plot, "Draw paths, and speed against time")
        ->type_name("FILE.svg");
    add_json(sim);
  }

  void add_verify() {
    CLI::App& verify = add_command(
        root_, "verify", "Simulate a replay again, and name the first tick that differs", [this] {
          const auto report = verify_replay(file_, {.modes = modes_});
          status_ = report.first_difference ? 1 : 0;
          return (json_ ? report.json() : report.text()) + "\n";
        });
    verify.add_option("FILE", file_, "A replay")->required()->type_name("");
    add_json(verify);
  }

  void add_config() {
    CLI::App& config =
        add_command(root_, "config", "Print the settings in effect and where each is from", [this] {
          if (reference_) return settings_reference();
          return json_ ? settings_json(settings()) : settings_text(settings());
        });
    add_json(config);
    config.add_flag("--reference", reference_, "Describe every setting instead, as Markdown");
    add_settings(config, {});
  }

  void add_admin() {
    CLI::App& admin = *root_.add_subcommand("admin", "Give a running server an order");
    admin.require_subcommand(1)->group("Commands");
    admin.add_option("--connect", connect_, "Its admin port, if it is not on this machine")
        ->type_name("HOST:PORT");
    add_settings(admin, {"config", "data", "admin_port", "admin_token"});
    add_json(admin);

    const auto verb = [&](const char* name, const char* route, const char* help) {
      return add_command(admin, name, help,
                         [this, route] {
                           return administer(settings(), connect_, {route, arguments_, json_});
                         })
          .fallthrough();
    };
    const auto takes = [&](CLI::App* app, const char* name, const char* key, const char* help) {
      return app->add_option(name, arguments_[key], help)->type_name(name[0] == '-' ? "TEXT" : "");
    };
    verb("status", "status", "Show the level, the round and the tick");
    verb("list", "players", "List the players")->alias("players");
    CLI::App* kick = verb("kick", "kick", "Put a player out");
    takes(kick, "PLAYER", "player", "An id, a name or a key")->required();
    takes(kick, "--reason", "reason", "The player sees it");
    CLI::App* ban = verb("ban", "ban", "Keep a player, a key, an address or a range out");
    takes(ban, "TARGET", "target", "An id, a name, a key, an address or a range")->required();
    takes(ban, "--for", "seconds", "Such as 10m, 12h or 7d (default: for ever)")->type_name("TIME");
    takes(ban, "--by", "by", "Which of a player's to ban (default: key)")->type_name("key|address");
    takes(ban, "--reason", "reason", "The player sees it");
    takes(verb("unban", "unban", "Lift a ban"), "TARGET", "target", "As `bans` shows it")
        ->required();
    verb("bans", "bans", "List the bans");
    takes(verb("announce", "announce", "Tell everyone"), "TEXT", "text", "One line")->required();
    CLI::App* level = verb("level", "level", "Change the level; everyone stays");
    takes(level, "LEVEL", "level", "A built-in level, or a file on the server")->required();
    takes(level, "--mode", "mode", "The mode to play it in");
    takes(verb("mode", "mode", "Begin a round in a mode"), "MODE", "mode", "Its name")->required();
    verb("reload", "reload", "Read the settings again, as SIGHUP does, and say how that went");
    verb("drain", "drain", "Refuse newcomers, and stop when the round is over");
    takes(verb("records", "records", "List the best laps"), "LEVEL", "level", "Only this one's");
    CLI::App* results = verb("results", "results", "List the last rounds");
    takes(results, "COUNT", "count", "At most 100");
    takes(results, "--search", "search", "A round's id, or part of a level, mode or player's name");
    verb("health", "health", "Exit with 1 unless the tick runs; needs no token");
    verb("page", "page", "Print a link that signs in to the web page");
  }

  void add_games() {
    add_json(add_command(root_, "games", "Name the built-in levels and modes",
                         [this] { return list_games(json_); }));
  }

  void add_list() {
    CLI::App& list =
        add_command(root_, "list", "Keep a list that servers can announce themselves to", [this] {
          keep_list(flags_alone());
          return std::string();
        });
    add_settings(list, {"bind", "proxies"});
    add_setting_flag(list, "port", "N", "Its TCP port; 0 picks a free one (default: 7456)");
  }

  void add_keys() {
    CLI::App& key = add_command(root_, "key", "Print a public key, making the key if it is missing",
                                [this] { return show_key(settings(), file_, issuer_); });
    key.add_option("FILE", file_, "A key file. Unset: the server's")->type_name("");
    key.add_flag("--issuer", issuer_, "Print the key that --ticket-issuers takes");
    add_settings(key, {"config", "data", "key"});

    CLI::App& ticket =
        add_command(root_, "ticket", "Mint a signed ticket that lets one player join",
                    [this] { return make_ticket(settings(), ticket_); });
    const auto takes = [&](const char* flag, const char* form, std::string& value,
                           const char* help) {
      return ticket.add_option(flag, value, help)->type_name(form);
    };
    takes("--issuer", "FILE", ticket_.issuer_file, "The key file that signs it")->required();
    takes("--player", "KEY", ticket_.player, "The player's public key")->required();
    takes("--server", "KEY", ticket_.server, "The server's public key. Unset: this server's");
    takes("--role", "player|moderator|admin", ticket_.role, "(default: player)");
    takes("--for", "TIME", ticket_.lifetime, "Such as 90s, 10m or 7d (default: 1h)");
    add_settings(ticket, {"config", "data", "key"});

    CLI::App& backup = add_command(root_, "backup", "Copy the database, also while the server runs",
                                   [this] { return back_up(settings(), file_); });
    backup.add_option("FILE", file_, "The copy; it must not exist")->required()->type_name("");
    add_settings(backup, {"config", "data"});
  }

  void add_export() {
    CLI::App& csv = add_command(root_, "export",
                                "Print an event's points, the lap records or the results as CSV",
                                [this] { return export_csv(settings(), table_); });
    csv.add_option("TABLE", table_)
        ->required()
        ->check(CLI::IsMember({"points", "records", "results"}))
        ->type_name("");
    add_settings(csv, {"config", "data", "event"});
  }

  const std::vector<CustomMode> modes_;
  CLI::App root_{"Runs a world of cars that players join over UDP.", "pileup-server"};
  std::function<std::string()> action_ = [this] {
    serve({flags_, process_environment(), modes_});
    return std::string();
  };

  std::map<std::string, std::string> flags_;
  std::map<std::string, std::string> arguments_;
  std::string level_, file_, table_, connect_;
  bool json_ = false, reference_ = false, issuer_ = false;
  int status_ = 0;
  SimOptions sim_;
  TicketRequest ticket_;
};

/// Otherwise the next file or socket to be opened would take a closed stream's place.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return;
  }
}

int complain(const std::exception& error, int status) {
  std::fprintf(stderr, "pileup-server: %s\n", plain_text(error.what()).c_str());
  return status;
}

}  // namespace
}  // namespace pileup::app

int pileup::run_daemon(int argc, char** argv, std::vector<CustomMode> modes) {
  app::fill_closed_streams();
  log::to_standard_error();
  try {
    return app::CommandLine(std::move(modes)).run(argc, argv);
  } catch (const InputError& error) {
    return app::complain(error, 2);
  } catch (const std::exception& error) {
    return app::complain(error, 1);
  }
}
