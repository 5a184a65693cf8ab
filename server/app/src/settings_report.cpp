#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <utility>

#include "pileup/app/settings.h"
#include "pileup/base/text.h"

namespace pileup::app {
namespace {

std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool is_hidden(const Setting& setting) {
  return setting.has(Setting::kSecret) && !std::get<std::string*>(setting.value)->empty();
}

std::string origin_of(const DaemonSettings& settings, const Setting& setting) {
  return settings.is_set(setting.name) ? settings.origins.at(setting.name) : "default";
}

std::string reference_row(const Setting& setting) {
  std::string form;
  for (const char c : setting.form) form += c == '|' ? std::string("`, `") : std::string(1, c);
  form = setting.is<bool>() ? "`true`, `false`" : "`" + form + "`";
  if (setting.least < setting.most) form += fmt::format(", {} to {}", setting.least, setting.most);
  const std::string usual = setting.text();
  return fmt::format("| `{}` | {} | {} | {} | {}.{} |\n", setting.name, form,
                     usual == "\"\"" || usual == "[]" ? "" : "`" + usual + "`",
                     setting.has(Setting::kReloads) ? "yes" : "no", setting.help,
                     setting.has(Setting::kSecret) ? " Secret." : "");
}

}  // namespace

std::string Setting::text() const {
  return std::visit(
      []<class Type>(const Type* held) {
        // For texts and lists of them, JSON's spelling is also TOML's.
        if constexpr (std::is_arithmetic_v<Type>) {
          return fmt::format("{}", *held);
        } else {
          return json_text(*held);
        }
      },
      value);
}

std::string settings_text(DaemonSettings settings) {
  std::string text = "format = 1\n";
  std::string_view group;
  for (const Setting& setting : setting_table(settings)) {
    if (std::exchange(group, setting.group) != setting.group)
      text += fmt::format("\n# {}\n", group);
    const std::string line = is_hidden(setting) ? "# " + setting.name + " is set, and hidden"
                                                : setting.name + " = " + setting.text();
    text += fmt::format("{:<38} # {}\n", line, plain_text(origin_of(settings, setting)));
  }
  return text;
}

std::string settings_json(DaemonSettings settings) {
  nlohmann::json all;
  for (const Setting& setting : setting_table(settings)) {
    all[setting.name] = {
        {"value", nlohmann::json::parse(is_hidden(setting) ? "\"(hidden)\"" : setting.text())},
        {"from", origin_of(settings, setting)}};
  }
  return json_text(all) + "\n";
}

std::string settings_reference() {
  DaemonSettings defaults;
  std::string text;
  std::string_view group;
  for (const Setting& setting : setting_table(defaults)) {
    if (std::exchange(group, setting.group) != setting.group) {
      text += fmt::format(
          "{}### {}\n\n| Setting | Value | Default | Reloads | Meaning |\n"
          "| --- | --- | --- | --- | --- |\n",
          text.empty() ? "" : "\n", group);
    }
    text += reference_row(setting);
  }
  return text;
}

}  // namespace pileup::app
