#include "pileup/app/serve.h"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "event_file.h"
#include "level_editor.h"
#include "levels.h"
#include "periodic_thread.h"
#include "persistence.h"
#include "pileup/admin/agones.h"
#include "pileup/app/bans_file.h"
#include "pileup/app/daemon_log.h"
#include "pileup/app/processors.h"
#include "pileup/base/log.h"
#include "pileup/base/version.h"
#include "pileup/physics/error.h"
#include "public_ports.h"
#include "script_files.h"
#include "signal_thread.h"

namespace pileup::app {
namespace {

using Milliseconds = std::chrono::milliseconds;

constexpr int kMaxAutomaticThreads = 8;
constexpr Milliseconds kHousekeepingPeriod{250};
constexpr Milliseconds kSignalStopLimit{1500};
constexpr Milliseconds kOwnStopLimit{10'000};  // Time for the last result to reach the webhook.
constexpr Milliseconds kStorageLimit{8000};    // With a signal's limit, under Docker's 10 s.

Milliseconds to_milliseconds(double seconds) { return Milliseconds(std::llround(seconds * 1000)); }

/// Gives `wanted` the old value of each setting that only a restart changes, and says so.
void keep_fixed_settings(DaemonSettings& wanted, DaemonSettings old) {
  const std::vector<Setting> table = setting_table(wanted), old_table = setting_table(old);
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i].has(Setting::kReloads) || table[i].text() == old_table[i].text()) continue;
    wanted.warnings.push_back(table[i].name + " changes only with a restart");
    std::visit([&]<class Type>(Type* value) { *value = *std::get<Type*>(old_table[i].value); },
               table[i].value);
  }
}

/// One server with all that surrounds it. The tick has the calling thread; signals, housekeeping,
/// HTTP, the disk and Agones each have others.
class Daemon {
 public:
  Daemon(const SettingSources& sources, DaemonSettings settings, SignalThread& signals,
         DaemonLog& log)
      : sources_(sources),
        settings_(std::move(settings)),
        signals_(signals),
        log_(log),
        folder_(settings_) {
    if (!settings_.event.empty())
      take_levels_from(event_.emplace(read_event_file(settings_.event)), settings_);
    std::vector<LevelSource> playlist = load_playlist(settings_);
    const ScriptSet& scripts = scripts_.load(settings_);
    folder_.create(settings_);
    persistence_.emplace(folder_, settings_);
    server_.emplace(playlist.front().prepared, server_options(scripts, playlist),
                    ports_.open_game_port(settings_), transport::real_clock());
    try {
      server_->set_rotation(rotation_from(playlist, playlist.front().title));
    } catch (const InputError& error) {
      if (!event_) throw;
      throw InputError(fmt::format("{}: {}", settings_.event, error.what()));
    }
    if (!playlist.front().mode.empty()) server_->change_mode(playlist.front().mode);
    handle_.emplace(*server_, to_milliseconds(settings_.stuck_s));
    levels_.emplace(*handle_, playlist);
    editor_.emplace(*handle_, *levels_, folder_.levels());
    const std::lock_guard lock(settings_mutex_);
    open_admin_port();
    take_drain_settings();
    // Only now, so that a failure to start is one line.
    for (const LevelSource& source : playlist) source.log_warnings();
    log_start();
    ports_.publish(settings_);
  }

  /// Waits for a reload that an admin began. Any later one fails, since the tick has ended.
  ~Daemon() { const std::lock_guard lock(settings_mutex_); }

  void run() {
    std::unique_lock settings_lock(settings_mutex_);
    std::optional<admin::Agones> agones;
    std::optional<PeriodicThread> agones_updates;
    if (settings_.agones_port != 0) {
      agones.emplace(admin::AgonesOptions{static_cast<std::uint16_t>(settings_.agones_port),
                                          std::chrono::seconds(settings_.agones_empty_s)});
      agones_updates.emplace(kHousekeepingPeriod, [&] { update_agones(*agones); });
    }
    settings_lock.unlock();
    const PeriodicThread housekeeping(kHousekeepingPeriod, [this] { do_housekeeping(); });

    signals_.set_handler([this](int signal) { on_signal(signal); });
    log::info("admin on {}", admin_->address().text());
    log::info("listening on {}", server_->address());
    try {
      server_->run();
    } catch (...) {
      wind_down(1);
      throw;
    }
    wind_down(0);
    agones_updates.reset();
    if (agones) agones->shut_down();
  }

 private:
  int thread_count() const {
    return settings_.threads != 0 ? settings_.threads
                                  : std::min(usable_processors(), kMaxAutomaticThreads);
  }

  ServerOptions server_options(const ScriptSet& scripts, const std::vector<LevelSource>& playlist) {
    ServerOptions options;
    options.modes = sources_.modes;
    options.scripts = scripts;
    if (event_) options.event = with_level_titles(*event_, playlist);
    options.stored_values = persistence_->store().values();
    options.bind = settings_.bind;
    options.port = static_cast<std::uint16_t>(settings_.port);
    options.key = transport::key_file_text(folder_.server_key(settings_));
    options.tick_rate = settings_.tick_rate;
    options.threads = thread_count();
    if (settings_.record) options.replay_dir = folder_.replays();
    options.replay_quota_bytes = static_cast<std::uint64_t>(settings_.replay_quota_mib) << 20;
    options.settings = settings_.server;
    persistence_->connect(options.hooks, server_);
    options.hooks.joined = [this](const Visitor&) { ever_joined_ = true; };
    options.hooks.left = [this](const Visitor& who) { handle_->note_left(who); };
    options.hooks.level_wanted = [this](const std::string& name, PlayerId by) {
      level_requests_.add([this, name, by] { change_level_for(by, name); });
    };
    options.hooks.edit_wanted = [this](const std::string& words, PlayerId by) {
      level_requests_.add([this, words, by] { editor_->run(by, words); });
    };
    options.hooks.records_wanted = [this](const std::string& level, const Visitor& who) {
      record_requests_.add([this, level, who] { show_records(level, who); });
    };
    return options;
  }

  void show_records(const std::string& level, const Visitor& who) {
    const ScoreTable table = persistence_->records_table(level, who.key);
    handle_->call([&](Server& server) {
      table.rows.empty() ? server.tell(who.player, "Nobody has set a lap here yet.")
                         : server.show_table(who.player, table);
    });
  }

  void change_level_for(PlayerId player, const std::string& name) {
    try {
      levels_->change_to_known(name);
    } catch (const InputError& error) {
      handle_->call([&](Server& server) { server.tell(player, error.what()); });
    }
  }

  void open_admin_port() {
    const std::string token = folder_.admin_token(settings_);
    const admin::Backend backend{
        *handle_,
        persistence_->store(),
        persistence_->bans(),
        [this](const std::string& level, const std::string& mode) { levels_->change(level, mode); },
        built_in_levels(),
        [this] { return reload(); }};
    transport::Address address = transport::parse_address(
        settings_.admin_bind, static_cast<std::uint16_t>(settings_.admin_port));
    try {
      admin_.emplace(address, token, backend);
      folder_.note_admin_address(admin_->address());
    } catch (const std::runtime_error& error) {
      if (settings_.is_set("admin_port")) throw;
      address.port = 0;
      admin_.emplace(address, token, backend);
      log::warn("{}; give `pileup-server admin` --admin-port {}", error.what(),
                admin_->address().port);
    }
  }

  void log_start() const {
    log::info("Pileup {} on {}; {} Hz, {} thread{}, data in {}", version(), server_->level().name,
              settings_.tick_rate, thread_count(), thread_count() == 1 ? "" : "s",
              folder_.path().string());
    log::info("the server's public key is {}", server_->key());
    for (const std::string& warning : settings_.warnings) log::warn("{}", warning);
    if (folder_.is_temporary()) {
      log::warn("the key, bans and records are lost when the server stops; keep them with --data");
    }
    if (thread_count() > usable_processors()) {
      log::warn("{} threads on {} processors will make ticks late", thread_count(),
                usable_processors());
    }
  }

  void take_drain_settings() {
    drain_on_stop_ = settings_.drain_on_stop;
    drain_limit_ = to_milliseconds(settings_.drain_s);
  }

  void stop_now(const char* reason) {
    if (std::exchange(stopping_, true)) return;
    log::info("stopping: {}", reason);
    server_->stop(reason);
    signals_.exit_within(kSignalStopLimit, 1);  // Unless the tick ends in time.
  }

  /// On the signal thread.
  void on_signal(int signal) {
    handle_->heartbeat();
    const auto now = std::chrono::steady_clock::now();
    if (signal == SIGHUP) {
      reload_wanted_ = true;
    } else if (signal == SIGTERM && drain_on_stop_ && !draining_since_) {
      log::info("draining before the stop; signal again to stop at once");
      server_->post([this] { server_->drain(); });
      draining_since_ = now;
    } else if (signal != 0) {
      stop_now("the server is shutting down");
    }
    if (!draining_since_ && handle_->last_status().draining) draining_since_ = now;
    if (draining_since_ && now - *draining_since_ >= drain_limit_.load()) {
      stop_now("the server is shutting down, and could not wait for the round to end");
    }
  }

  void wind_down(int status) {
    handle_->close();
    signals_.pause_deadline_during([&] {
      if (persistence_->finish_writing(kStorageLimit)) return;
      log::error("the disk is too slow: the last bans, laps or results may be lost");
      status = 1;
    });
    signals_.drop_handler(kOwnStopLimit, status);
  }

  void do_housekeeping() {
    if (reload_wanted_.exchange(false)) reload();
    editor_->record();
    const std::lock_guard lock(settings_mutex_);
    if (settings_.watch) {
      levels_->reload_saved();
      scripts_.reload_saved(settings_, *handle_);
    }
    if (persistence_->catch_up_on_bans()) enforce_bans();
  }

  void enforce_bans() {
    server_->post([this] { server_->enforce_bans(); });
  }

  /// Gives the warnings. What it throws says that the old settings were kept.
  std::vector<std::string> reload() {
    const std::lock_guard lock(settings_mutex_);
    try {
      DaemonSettings wanted = resolve_settings(sources_);
      keep_fixed_settings(wanted, settings_);
      if (event_) take_levels_from(*event_, wanted);
      // All that can fail comes before anything changes.
      const std::string token = folder_.admin_token(wanted);
      std::vector<store::Ban> bans;
      if (!wanted.bans_file.empty()) bans = read_bans_file(wanted.bans_file);
      reconfigure_server(wanted);

      settings_ = std::move(wanted);
      admin_->set_token(token);
      persistence_->use_bans_file(settings_.bans_file, std::move(bans));
      enforce_bans();
      take_drain_settings();
      log_.configure(settings_.log_level, settings_.log_format);
      for (const std::string& warning : settings_.warnings) log::warn("{}", warning);
      log::info("reloaded the settings");
      return settings_.warnings;
    } catch (const admin::Unavailable&) {
      throw;
    } catch (const std::exception& error) {
      throw InputError(fmt::format("keeping the old settings: {}", error.what()));
    }
  }

  void reconfigure_server(const DaemonSettings& wanted) {
    const auto levels_of = [](const DaemonSettings& s) {
      return std::tie(s.level, s.rotation, s.scale, s.up, s.server.rules.mode);
    };
    const auto configure = [&](Server& server) { server.configure(wanted.server); };
    std::vector<LevelSource> playlist;
    if (levels_of(wanted) != levels_of(settings_)) playlist = load_playlist(wanted);
    const ScriptSet old_scripts = scripts_.in_use();
    scripts_.replace(wanted, *handle_);
    try {
      playlist.empty() ? handle_->call(configure)
                       : levels_->replace_playlist(std::move(playlist), configure);
    } catch (const InputError&) {
      scripts_.use(old_scripts, *handle_);
      throw;
    }
  }

  void update_agones(admin::Agones& agones) {
    const admin::Status status = handle_->last_status();
    const admin::AgonesReport report{
        .healthy = status.healthy,
        .ever_joined = ever_joined_,
        .players = status.stats.players,
        // A full counter keeps allocations away from a server that is draining.
        .capacity = status.draining ? status.stats.players : status.max_players,
        .labels = {{"level", status.level},
                   {"mode", status.round.mode},
                   {"version", std::string(version())}},
        .annotations = {{"key", status.key}}};
    if (agones.update(report, std::chrono::steady_clock::now())) return;
    log::info("stopping: the server has stood empty");
    server_->stop("the server was idle and is shutting down");
  }

  const SettingSources& sources_;
  std::mutex settings_mutex_;  ///< Also guards the bans file. The tick and signals never take it.
  DaemonSettings settings_;
  SignalThread& signals_;
  DaemonLog& log_;

  std::atomic<bool> ever_joined_{false};
  std::atomic<bool> reload_wanted_{false};
  std::atomic<bool> drain_on_stop_{false};
  std::atomic<Milliseconds> drain_limit_{};
  std::optional<std::chrono::steady_clock::time_point> draining_since_;
  bool stopping_ = false;

  // Each uses those above it.
  std::optional<Event> event_;  ///< As its file has it.
  ScriptFiles scripts_;
  DataFolder folder_;
  std::optional<Persistence> persistence_;
  PublicPorts ports_;
  std::optional<Server> server_;
  std::optional<admin::ServerHandle> handle_;
  std::optional<Levels> levels_;
  std::optional<LevelEditor> editor_;
  store::JobQueue level_requests_{"level change", 2};
  store::JobQueue record_requests_{"request for records", 64};
  std::optional<admin::Service> admin_;
};

}  // namespace

void serve(const SettingSources& sources) {
  SignalThread signals;
  DaemonSettings settings = resolve_settings(sources);
  DaemonLog daemon_log(STDERR_FILENO);
  daemon_log.configure(settings.log_level, settings.log_format);
  Daemon(sources, std::move(settings), signals, daemon_log).run();
  log::info("stopped");
}

}  // namespace pileup::app
