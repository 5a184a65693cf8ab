#include "app/settings.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>

#include "app/toml_text.h"
#include "pileup/base/files.h"
#include "pileup/base/match.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::viewer {
namespace {

constexpr std::size_t kMostSettingsBytes = 64 << 10, kMostAddressBytes = 300;

class SettingsReader {
 public:
  explicit SettingsReader(std::string file) : file_(std::move(file)) {}

  ViewerSettings read(const toml::table& root) {
    if (const toml::node* format = root.get("format");
        format && format->value<int>() != ViewerSettings::kFormat) {
      refuse(*format, "format: this file is from a newer release of Pileup");
    }
    ViewerSettings s;
    for (const auto& [key, node] : root) {
      key_ = key.str();
      if (key_ == "name")
        s.name = text(node, kMaxNameBytes);
      else if (key_ == "colour")
        s.colour = colour(node);
      else if (key_ == "car")
        s.car = text(node, kMaxLevelNameBytes);
      else if (key_ == "recent")
        s.recent = addresses(node, s.kMostRecent);
      else if (key_ == "favourites")
        s.favourites = addresses(node, s.kMostFavourites);
      else if (key_ == "server_list")
        s.server_list = text(node, kMostAddressBytes);
      else if (key_ == "quality")
        s.quality = quality(node);
      else if (key_ == "full_screen")
        s.full_screen = flag(node);
      else if (key_ == "name_tags")
        s.name_tags = flag(node);
      else if (key_ == "miles")
        s.miles = flag(node);
      else if (key_ == "volume")
        s.volume = number(node, 0, 1);
      else if (key_ == "ui_scale")
        s.ui_scale = number(node, s.kLeastUiScale, s.kMostUiScale);
      else if (key_ == "field_of_view")
        s.field_of_view = number(node, s.kLeastFieldOfView, s.kMostFieldOfView);
      else if (key_ == "arrows")
        s.arrows = flag(node);
      else if (key_ == "pad" || key_ == "wheel")
        read_device(node, s.devices);
      else if (key_ == "bindings")
        read_bindings(node, s.bindings);
      else if (key_ != "format")
        refuse(node, fmt::format("{}: there is no such setting", key_));
    }
    return s;
  }

  [[noreturn]] void refuse(const toml::source_region& where, std::string_view why) const {
    throw InputError(plain_text(fmt::format("{}:{}: {}", file_, where.begin.line, why)));
  }

 private:
  [[noreturn]] void refuse(const toml::node& node, std::string_view why) const {
    refuse(node.source(), why);
  }
  void expect(bool holds, const toml::node& node, std::string_view what) const {
    if (!holds) refuse(node, fmt::format("{}: expected {}", key_, what));
  }

  std::string text(const toml::node& node, std::size_t most_bytes) const {
    expect(node.is_string(), node, "text in quotes");
    return plain_text(node.as_string()->get(), most_bytes);
  }

  bool flag(const toml::node& node) const {
    expect(node.is_boolean(), node, "true or false");
    return node.as_boolean()->get();
  }

  float number(const toml::node& node, float low, float high) const {
    const float value = node.value_or(low - 1);
    expect(value >= low && value <= high, node, fmt::format("a number from {} to {}", low, high));
    return value;
  }

  Colour colour(const toml::node& node) const {
    const auto parsed = parse_colour(text(node, 16));
    expect(parsed.has_value(), node, "a colour such as \"#e23428\"");
    return *parsed;
  }

  Quality quality(const toml::node& node) const {
    const auto index = std::ranges::find(kQualityNames, text(node, 16)) - kQualityNames.begin();
    expect(index != std::ssize(kQualityNames), node, "\"auto\", \"low\", \"medium\" or \"high\"");
    return static_cast<Quality>(index);
  }

  std::vector<std::string> addresses(const toml::node& node, std::size_t most) const {
    expect(node.is_array(), node, "a list of addresses");
    std::vector<std::string> list;
    for (const toml::node& address : *node.as_array())
      list.push_back(text(address, kMostAddressBytes));
    list.resize(std::min(list.size(), most));
    return list;
  }

  AxisTravel travel(const toml::node& node) const {
    const auto whole = [&](std::string_view key, int low, int high) {
      const int value = node.at_path(key).value_or(low - 1);
      expect(value >= low && value <= high, node,
             fmt::format("`{}` to be a whole number from {} to {}", key, low, high));
      return value;
    };
    const AxisTravel axis{plain_text(node.at_path("device").value_or(""), 32),
                          whole("axis", 0, 255), whole("rest", -32768, 32767),
                          whole("full", -32768, 32767)};
    expect(!axis.device.empty() && axis.rest != axis.full, node,
           "a `device`, and `rest` and `full` to differ");
    return axis;
  }

  void read_device(const toml::node& table, DeviceSettings& devices) {
    expect(table.is_table(), table, "a table");
    const bool wheel = key_ == "wheel";
    AxisResponse& response = wheel ? devices.wheel : devices.pad;
    for (const auto& [key, node] : *table.as_table()) {
      key_ = key.str();
      const auto control = std::ranges::find(kWheelControlKeys, key_) - kWheelControlKeys.begin();
      if (key_ == "dead_zone")
        response.dead_zone = number(node, 0, AxisResponse::kMostDeadZone);
      else if (key_ == "curve")
        response.curve = number(node, 0, 1);
      else if (key_ == (wheel ? "force_feedback" : "rumble"))
        (wheel ? devices.force_feedback : devices.rumble) = number(node, 0, 1);
      else if (wheel && control != std::ssize(kWheelControlKeys))
        devices.calibration[control] = travel(node);
      else
        refuse(node, fmt::format("{}: there is no such setting", key_));
    }
  }

  void read_bindings(const toml::node& node, Bindings& bindings) {
    expect(node.is_table(), node, "a table");
    std::vector<std::string> keys;
    for (std::size_t i = 0; i < kActionCount; ++i) {
      keys.emplace_back(action_key(static_cast<Action>(i)));
    }
    for (const auto& [key, list] : *node.as_table()) {
      key_ = key.str();
      const auto found = std::find(keys.begin(), keys.end(), key_);
      const std::string nearest = nearest_name(key_, keys);
      expect(found != keys.end(), list,
             "an action, such as " + (nearest.empty() ? keys[0] : nearest));
      const auto action = static_cast<Action>(found - keys.begin());
      const std::size_t slots = bindings[action].size();
      expect(list.is_array() && list.as_array()->size() <= slots, list,
             "a list of up to 3 controls");
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const toml::node* name = list.as_array()->get(slot);
        const auto control = name ? parse_control(text(*name, 64)) : DeviceControl{};
        expect(control.has_value(), list, "controls such as \"W\", \"Mouse Left\" or \"Pad a\"");
        bindings.bind(action, slot, *control);
      }
    }
  }

  std::string file_, key_;
};

std::string devices_toml(const DeviceSettings& d) {
  std::string out = fmt::format(
      "\n[pad]\ndead_zone = {}\ncurve = {}\nrumble = {}\n"
      "\n[wheel]\ndead_zone = {}\ncurve = {}\nforce_feedback = {}\n",
      d.pad.dead_zone, d.pad.curve, d.rumble, d.wheel.dead_zone, d.wheel.curve, d.force_feedback);
  for (std::size_t i = 0; i < d.calibration.size(); ++i) {
    const AxisTravel& axis = d.calibration[i];
    if (axis.device.empty()) continue;
    out += fmt::format("{} = {{ device = {}, axis = {}, rest = {}, full = {} }}\n",
                       kWheelControlKeys[i], toml_string(axis.device), axis.axis, axis.rest,
                       axis.full);
  }
  return out;
}

}  // namespace

void ViewerSettings::remember_server(const std::string& address) {
  std::erase(recent, address);
  recent.insert(recent.begin(), address);
  recent.resize(std::min(recent.size(), kMostRecent));
}

ViewerSettings load_settings(const std::filesystem::path& file) {
  std::error_code unreadable;
  if (!std::filesystem::exists(file, unreadable)) return {};
  SettingsReader reader(file.string());
  try {
    return reader.read(toml::parse(read_file(file, kMostSettingsBytes)));
  } catch (const toml::parse_error& error) {
    reader.refuse(error.source(), error.description());
  }
}

std::string settings_toml(const ViewerSettings& s) {
  std::string out =
      fmt::format("format = {}\nname = {}\n", ViewerSettings::kFormat, toml_string(s.name));
  if (s.colour) {
    out += fmt::format("colour = \"#{:02x}{:02x}{:02x}\"\n", s.colour->r, s.colour->g, s.colour->b);
  }
  if (!s.favourites.empty()) out += "favourites = " + toml_list(s.favourites, toml_string) + '\n';
  if (!s.server_list.empty()) out += "server_list = " + toml_string(s.server_list) + '\n';
  out += fmt::format(
      "car = {}\nrecent = {}\nquality = \"{}\"\nfull_screen = {}\nname_tags = {}\nmiles = {}\n"
      "field_of_view = {}\nui_scale = {}\nvolume = {}\narrows = {}\n{}\n[bindings]\n",
      toml_string(s.car), toml_list(s.recent, toml_string),
      kQualityNames[static_cast<std::size_t>(s.quality)], s.full_screen, s.name_tags, s.miles,
      s.field_of_view, s.ui_scale, s.volume, s.arrows, devices_toml(s.devices));
  for (std::size_t i = 0; i < kActionCount; ++i) {
    const auto action = static_cast<Action>(i);
    out += fmt::format("{} = {}\n", action_key(action),
                       toml_list(s.bindings[action],
                                 [](DeviceControl c) { return toml_string(control_name(c)); }));
  }
  return out;
}

std::optional<Colour> parse_colour(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  std::uint32_t value = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 6 || std::from_chars(text.data(), end, value, 16).ptr != end)
    return std::nullopt;
  return Colour{static_cast<std::uint8_t>(value >> 16), static_cast<std::uint8_t>(value >> 8),
                static_cast<std::uint8_t>(value)};
}

}  // namespace pileup::viewer
