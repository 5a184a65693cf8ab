#include "pileup/app/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pileup/base/files.h"
#include "pileup/base/text.h"
#include "pileup/game/game.h"
#include "pileup/http/client.h"
#include "pileup/physics/error.h"
#include "toml_file.h"

namespace pileup::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxSecretBytes = 4096;
constexpr std::size_t kMinTokenBytes = 8;

/// One value from one source.
struct SourcedValue {
  std::vector<std::string> items;  ///< One, unless the setting is a list.
  std::string origin;
  bool names_file = false;
};
/// By the setting's name.
using Layer = std::map<std::string, SourcedValue>;

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    std::string item(trimmed(text.substr(start, end - start)));
    if (!item.empty()) items.push_back(std::move(item));
  }
  return items;
}

void assign(const Setting&, const SourcedValue& given, bool& value) {
  const std::string word = lower_case(trimmed(given.items[0]));
  value = word == "true" || word == "1" || word == "yes" || word == "on";
  if (!value && word != "false" && word != "0" && word != "no" && word != "off") {
    throw InputError("expected true or false");
  }
}

void assign(const Setting& setting, const SourcedValue& given, std::string& value) {
  if (value.empty() && given.items[0].empty()) return;  // As if it were unset.
  value = given.items[0];
  if (given.names_file) {
    value = read_file(value, kMaxSecretBytes);
    if (value.starts_with("\xEF\xBB\xBF")) value.erase(0, 3);
    value = std::string(trimmed(value, "\r\n"));
    // An empty password would let everyone in.
    if (value.empty()) throw InputError(given.items[0] + " is empty");
  }
  if (setting.form.find('|') == std::string_view::npos) return;
  value = lower_case(value);
  if (std::ranges::count(split_at(setting.form, '|'), value) == 0) {
    throw InputError(fmt::format("expected {}, not '{}'", setting.form, plain_text(value, 40)));
  }
}

void assign(const Setting&, const SourcedValue& given, std::vector<std::string>& value) {
  value = given.items;
}

template <class Number>
void assign(const Setting& setting, const SourcedValue& given, Number& value) {
  const std::string text(trimmed(given.items[0]));
  double number = NAN;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end ||
      !(number >= setting.least && number <= setting.most) ||
      (std::is_integral_v<Number> && number != std::floor(number))) {
    throw InputError(fmt::format("expected a {}number from {} to {}, not '{}'",
                                 std::is_integral_v<Number> ? "whole " : "", setting.least,
                                 setting.most, plain_text(text, 40)));
  }
  value = static_cast<Number>(number);
}

std::string anchored_entry(const std::string& entry, const fs::path& folder) {
  auto [level, mode] = split_level_and_mode(entry);
  if (fs::path(level).has_extension()) level = folder / level;
  if (mode.ends_with(".lua")) mode = folder / mode;
  return mode.empty() ? level : level + ":" + mode;
}

class Resolver {
 public:
  explicit Resolver(const SettingSources& sources)
      : sources_(sources), table_(setting_table(settings_)) {
    for (const Setting& setting : table_) {
      keys_.push_back(setting.name);
      if (!setting.has(Setting::kSecret)) continue;
      keys_.push_back(setting.name + "_file");
      secrets_.push_back(setting.name);
    }
  }

  DaemonSettings resolve() {
    Layer layer = from_flags();
    layer.merge(from_variables());
    if (const fs::path file = settings_file(layer); !file.empty()) layer.merge(from_file(file));
    if (const std::string port = variable("AGONES_SDK_HTTP_PORT"); !port.empty()) {
      layer.emplace("agones_port", SourcedValue{{port}, "AGONES_SDK_HTTP_PORT"});
    }
    for (const auto& [name, given] : layer) apply(setting_for(name), given);
    if (settings_.data.empty()) settings_.data = default_data_folder();
    check("mode: ", [&] { settle_mode(settings_.server.rules.mode); });
    check_together();
    return settings_;
  }

 private:
  const Setting& setting_for(std::string_view key) const {
    const auto exact = std::ranges::find(table_, key, &Setting::name);
    if (exact != table_.end()) return *exact;
    return setting_for(key.substr(0, key.rfind("_file")));
  }

  std::string variable(const std::string& name) const {
    const auto found = sources_.environment.find(name);
    return found == sources_.environment.end() ? "" : found->second;
  }

  void add(Layer& layer, const std::string& key, SourcedValue given) const {
    const std::string& name = setting_for(key).name;
    given.names_file = key != name;
    if (!layer.emplace(name, given).second) {
      throw InputError(fmt::format("{}: give {} or its file, not both", given.origin, name));
    }
  }

  void add_text(Layer& layer, const std::string& key, const std::string& text,
                std::string origin) const {
    const bool list = setting_for(key).is<std::vector<std::string>>();
    add(layer, key, {list ? split_at(text, ',') : std::vector{text}, std::move(origin)});
  }

  Layer from_flags() const {
    Layer layer;
    for (const auto& [key, text] : sources_.flags) {
      if (key != "config") add_text(layer, key, text, key == "level" ? "argument" : flag_name(key));
    }
    return layer;
  }

  Layer from_variables() {
    Layer layer;
    for (const auto& [name, text] : sources_.environment) {
      if (!name.starts_with("PILEUP_") || name == "PILEUP_CONFIG" || text.empty()) continue;
      // Kubernetes makes such variables for every Service whose name starts with "pileup".
      if (name.find("_SERVICE_") != std::string::npos || name.find("_PORT_") != std::string::npos ||
          text.starts_with("tcp://") || text.starts_with("udp://")) {
        continue;
      }
      const std::string key = lower_case(name.substr(std::string_view("PILEUP_").size()));
      if (std::ranges::count(keys_, key) != 0) {
        add_text(layer, key, text, name);
      } else {
        const std::string nearest = nearest_name(key, keys_);
        settings_.warnings.push_back(
            fmt::format("{} is not a setting{}", name,
                        nearest.empty() ? "" : "; did you mean " + variable_name(nearest) + "?"));
      }
    }
    return layer;
  }

  fs::path default_data_folder() const {
    const fs::path shared = variable("XDG_DATA_HOME"), home = variable("HOME");
    if (shared.is_absolute()) return shared / "pileup/server";
    return home.empty() ? home : home / ".local/share/pileup/server";
  }

  fs::path settings_file(const Layer& above) const {
    if (sources_.flags.contains("config")) return sources_.flags.at("config");
    if (!variable("PILEUP_CONFIG").empty()) return variable("PILEUP_CONFIG");
    const fs::path data =
        above.contains("data") ? fs::path(above.at("data").items[0]) : default_data_folder();
    std::error_code error;
    return !data.empty() && fs::exists(data / "server.toml", error) ? data / "server.toml" : "";
  }

  static std::vector<std::string> items_of(const Setting& setting, const toml::node& node) {
    if (setting.is<bool>()) {
      if (!node.is_boolean()) throw InputError("expected true or false, with no quotes");
      return {node.value_or(false) ? "true" : "false"};
    }
    if (!setting.is<std::string>() && !setting.is<std::vector<std::string>>()) {
      if (!node.is_number()) throw InputError("expected a number, with no quotes");
      return {fmt::format("{}", node.value_or<double>(NAN))};
    }
    if (node.is_string()) return {node.as_string()->get()};
    if (setting.is<std::string>()) throw InputError("expected text in quotes");
    const toml::array* list = node.as_array();
    if (!list || !std::all_of(list->begin(), list->end(), std::mem_fn(&toml::node::is_string))) {
      throw InputError("expected a list of texts in quotes");
    }
    std::vector<std::string> items;
    for (const toml::node& item : *list) items.push_back(item.as_string()->get());
    return items;
  }

  /// `item`, with each file that it names taken from `folder`.
  static std::string anchored(const Setting& setting, const std::string& key,
                              const std::string& item, const fs::path& folder) {
    if (setting.has(Setting::kLevel)) return anchored_entry(item, folder);
    const bool file = setting.has(Setting::kMode)
                          ? item.ends_with(".lua")
                          : setting.has(Setting::kPath) || key != setting.name;
    return file && !item.empty() ? (folder / item).string() : item;
  }

  Layer from_file(const fs::path& file) const {
    Layer layer;
    const toml::table table = read_toml_file(file, secrets_);
    for (const auto& [toml_key, node] : table) {
      const std::string key(toml_key.str()), place = place_of(file, node);
      if (node.is_table()) {
        throw InputError(
            fmt::format("{}: settings have no sections such as [{}]; put each key at "
                        "the top level",
                        place, plain_text(key, 64)));
      }
      if (std::ranges::count(keys_, key) == 0) {
        throw InputError(place + ": " + unknown_key_text(key, keys_));
      }
      SourcedValue given{{}, place};
      try {
        given.items = items_of(setting_for(key), node);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}: {}", place, key, error.what()));
      }
      for (std::string& item : given.items)
        item = anchored(setting_for(key), key, item, file.parent_path());
      add(layer, key, std::move(given));
    }
    return layer;
  }

  /// Turns "port: why" into "--port: why" or "server.toml:3: port: why".
  InputError located(const std::string& message) const {
    const std::size_t colon = message.find(':');
    const auto origin = settings_.origins.find(message.substr(0, colon));
    if (origin == settings_.origins.end()) return InputError(message);
    const bool in_file = origin->second.find(':') != std::string::npos;
    return InputError(origin->second + (in_file ? ": " + message : message.substr(colon)));
  }

  template <class Check>
  void check(const std::string& prefix, const Check& run) const {
    try {
      run();
    } catch (const InputError& error) {
      throw located(prefix + error.what());
    }
  }

  void apply(const Setting& setting, const SourcedValue& given) {
    settings_.origins[setting.name] = given.origin;
    check(setting.name + ": ",
          [&] { std::visit([&](auto* value) { assign(setting, given, *value); }, setting.value); });
  }

  /// A built-in mode's name may be in either case.
  void settle_mode(std::string& mode) const {
    std::vector<std::string> known = game::built_in_mode_names();
    for (const CustomMode& own : sources_.modes) {
      if (std::ranges::count(known, own.name) == 0) known.push_back(own.name);
    }
    if (mode.empty() || mode.ends_with(".lua") || std::ranges::count(known, mode) != 0) return;
    mode = lower_case(mode);
    if (std::ranges::count(known, mode) != 0) return;
    throw InputError(
        fmt::format("expected {}|FILE.lua, not '{}'", fmt::join(known, "|"), plain_text(mode, 40)));
  }

  void check_together() const {
    const auto check_host = [](const std::string& text) {
      if (transport::parse_address(text, 0).port != 0) throw InputError("give the port by itself");
    };
    check("bind: ", [&] { check_host(settings_.bind); });
    check("admin_bind: ", [&] { check_host(settings_.admin_bind); });
    check("proxies: ", [&] { settings_.proxy_ranges(); });
    check("announce: ", [&] {
      if (!settings_.announce.empty() && !http::is_http_url(settings_.announce))
        throw InputError("expected a list's URL, such as http://example.org:7456");
    });
    check("key: ", [&] {
      if (!settings_.key.empty()) transport::parse_key_file(settings_.key, "the value");
    });
    check("admin_token: ", [&] {
      const std::string& token = settings_.admin_token;
      const auto is_safe = [](char c) { return c > ' ' && c <= '~' && c != '%'; };
      if (token.empty() ||
          (token.size() >= kMinTokenBytes && std::ranges::all_of(token, is_safe))) {
        return;
      }
      throw InputError("expected 8 or more ASCII characters, with no space or %");
    });
    check("", [&] { validate(settings_.server.rules); });
    check("", [&] { validate(settings_.server); });
  }

  const SettingSources& sources_;
  DaemonSettings settings_;
  std::vector<Setting> table_;
  std::vector<std::string> keys_;
  std::vector<std::string> secrets_;
};

}  // namespace

std::vector<transport::AddressRange> DaemonSettings::proxy_ranges() const {
  std::vector<transport::AddressRange> ranges;
  ranges.reserve(proxies.size());
  for (const std::string& text : proxies) ranges.push_back(transport::AddressRange::parse(text));
  return ranges;
}

LoadOptions DaemonSettings::load_options() const {
  LoadOptions options;
  options.scale = scale;
  if (!up.empty()) options.up = up == "z" ? UpAxis::kZ : UpAxis::kY;
  return options;
}

std::string flag_name(std::string_view setting) {
  std::string name = "--" + std::string(setting);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string variable_name(std::string_view setting) {
  std::string name = "PILEUP_";
  for (const char c : setting) name += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

std::map<std::string, std::string> process_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != text.npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

DaemonSettings resolve_settings(const SettingSources& sources) {
  return Resolver(sources).resolve();
}

std::pair<std::string, std::string> split_level_and_mode(const std::string& entry) {
  // A level's file ends in an extension, which a mode's name does not unless it is a script's.
  const std::size_t last = entry.find_last_of(entry.ends_with(".lua") ? ":" : ":./");
  if (last == std::string::npos || entry[last] != ':') return {entry, ""};
  return {entry.substr(0, last), entry.substr(last + 1)};
}

std::int64_t parse_duration(std::string_view text) {
  static const std::map<std::string_view, std::int64_t> kUnits{
      {"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}};
  std::int64_t count = 0;
  const char* end = text.data() + text.size();
  const auto unit = kUnits.find({std::from_chars(text.data(), end, count).ptr, end});
  if (unit == kUnits.end() || count <= 0 || count > store::kMaxBanSeconds / unit->second) {
    throw InputError(
        fmt::format("'{}' is not a time such as 90s, 10m, 12h, 7d or 2w", plain_text(text, 40)));
  }
  return count * unit->second;
}

}  // namespace pileup::app
