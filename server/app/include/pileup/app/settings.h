// Every setting of pileup-server. One table gives the flags, the variables, the file's keys,
// `config`, --help, the man page and docs/settings.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pileup/admin/service.h"
#include "pileup/import/load_level.h"
#include "pileup/server/options.h"

namespace pileup::app {

/// setting_table() says what each means.
struct DaemonSettings {
  ServerSettings server;

  std::string level;
  std::vector<std::string> rotation;
  double scale = 1;
  std::string up;
  bool watch = false;
  std::vector<std::string> scripts;
  std::string event;

  std::string bind = "::";
  int port = transport::kDefaultPort;
  int tick_rate = 60;
  int threads = 0;
  std::string key;
  std::string bans_file;

  bool web = true;
  int web_port = -1;
  std::string web_dir;
  std::vector<std::string> proxies{"127.0.0.1", "::1"};
  std::string announce;

  std::string admin_bind = "127.0.0.1";
  int admin_port = admin::kDefaultAdminPort;
  std::string admin_token;
  double stuck_s = 5;

  std::string data;
  bool record = false;
  int replay_quota_mib = 1024;
  std::string log_level = "info";
  std::string log_format = "text";
  bool drain_on_stop = false;
  double drain_s = 600;

  int agones_port = 0;
  int agones_empty_s = 120;
  std::string webhook;
  std::string webhook_token;

  /// Where each setting that is not at its default came from, such as "PILEUP_PORT".
  std::map<std::string, std::string, std::less<>> origins;
  std::vector<std::string> warnings;

  bool is_set(std::string_view name) const { return origins.contains(name); }
  LoadOptions load_options() const;
  /// Throws InputError.
  std::vector<transport::AddressRange> proxy_ranges() const;
};

struct Setting {
  enum Trait : unsigned {
    kReloads = 1,  ///< A reload changes it.
    kSecret = 2,   ///< Never shown, and NAME_file may give a file that holds it.
    kPath = 4,     ///< In a settings file, it is relative to that file.
    kLevel = 8,    ///< The same, unless it names a built-in level.
    kMode = 16,    ///< The same, if it names a Lua file.
  };
  using Value = std::variant<bool*, int*, std::uint32_t*, float*, double*, std::string*,
                             std::vector<std::string>*>;

  std::string name;
  Value value;
  std::string_view form;  ///< What --help shows for the value. With "|", the only choices.
  unsigned traits = 0;
  std::string_view help;
  double least = 0, most = 0;  ///< Of a number.
  std::string_view group;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  template <class Type>
  bool is() const {
    return std::holds_alternative<Type*>(value);
  }
  /// The value as TOML spells it, secret or not.
  std::string text() const;
};

/// The entries point into `settings`.
std::vector<Setting> setting_table(DaemonSettings& settings);

/// "max_players" gives "--max-players" and "PILEUP_MAX_PLAYERS".
std::string flag_name(std::string_view setting);
std::string variable_name(std::string_view setting);

struct SettingSources {
  /// By the setting's name, or NAME_file for a secret's file, or "config".
  std::map<std::string, std::string> flags;
  std::map<std::string, std::string> environment;
  std::vector<CustomMode> modes;  ///< The program's own.
};

std::map<std::string, std::string> process_environment();

/// Flags over variables over the file over the defaults. Reads the file and the secrets' files
/// anew. Throws InputError, which says where the bad value is and never quotes a secret.
DaemonSettings resolve_settings(const SettingSources& sources);

/// What is in effect and from where, with secrets hidden: as a settings file, or as JSON.
std::string settings_text(DaemonSettings settings);
std::string settings_json(DaemonSettings settings);
/// The tables of docs/settings.md.
std::string settings_reference();

/// A level and a mode, from "LEVEL" or "LEVEL:MODE". The mode may be empty.
std::pair<std::string, std::string> split_level_and_mode(const std::string& entry);

/// Seconds, from "90", "90s", "10m", "12h", "7d" or "2w". Throws InputError.
std::int64_t parse_duration(std::string_view text);

}  // namespace pileup::app
