#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/bindings.h"
#include "input/device_settings.h"
#include "pileup/physics/mesh.h"
#include "render/quality.h"

namespace pileup::viewer {

/// What the player chose, kept between runs.
struct ViewerSettings {
  static constexpr int kFormat = 1;
  static constexpr std::size_t kMostRecent = 8, kMostFavourites = 64;
  static constexpr float kLeastFieldOfView = 40, kMostFieldOfView = 100;
  static constexpr float kLeastUiScale = 0.6F, kMostUiScale = 1.2F;

  std::string name = "player";
  std::optional<Colour> colour;     ///< Empty: the server picks.
  std::string car;                  ///< Empty: the level's default.
  std::vector<std::string> recent;  ///< Servers' addresses, newest first.
  std::vector<std::string> favourites;
  std::string server_list;  ///< Its URL; empty for none.
  Quality quality = Quality::kAuto;
  bool full_screen = false;
  bool name_tags = true;
  bool miles = false;
  float field_of_view = 58;  ///< Degrees, from top to bottom.
  float ui_scale = 1;
  float volume = 0.7F;
  bool arrows = true;  ///< For cars alongside.
  DeviceSettings devices;
  Bindings bindings;

  void remember_server(const std::string& address);
  bool operator==(const ViewerSettings&) const = default;
};

/// The defaults if there is no such file. Throws InputError, naming file and line, if it is
/// damaged or of a newer format.
ViewerSettings load_settings(const std::filesystem::path& file);
std::string settings_toml(const ViewerSettings& settings);

/// From "#rrggbb" or "rrggbb".
std::optional<Colour> parse_colour(std::string_view text);

}  // namespace pileup::viewer
