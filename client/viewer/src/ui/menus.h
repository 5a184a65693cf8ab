// Menus and dialogs. Each function draws one for a frame, and returns what the player chose in it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "app/settings.h"
#include "pileup/sdk/client.h"
#include "ui/wheel_page.h"

namespace pileup::viewer::ui {

enum class MenuChoice : std::uint8_t {
  kNothing,
  kConnect,
  kOpenReplay,
  kTrustKey,
  kBack,
  kSettings,
  kSpectate,  ///< Or drive again.
  kLeave,
  kQuit,
};

inline constexpr float kMenuWidth = 420;

/// Parts of a menu.
void section(std::string_view title);
/// Makes `choice` the answer if the button is pressed.
void offer(const char* text, MenuChoice choice, MenuChoice& answer, float width = -1);
void choose_colour(ViewerSettings& settings);
void choose_car(ViewerSettings& settings, const std::vector<CarSpec>& specs);

MenuChoice progress_dialog(const Client& client);
MenuChoice key_changed_dialog(const Ending& ending);
/// With no `client`, the menu of a replay.
MenuChoice pause_menu(const Client* client, const Scene& scene, bool spectating,
                      ViewerSettings& settings, const std::string& invite);

class SettingsScreen {
 public:
  MenuChoice draw(ViewerSettings& settings, const SteeringWheel& wheel);
  /// Whether the next control to go down is wanted for a binding.
  bool listening() const { return listening_.has_value(); }
  /// Escape cancels, and Delete clears the binding.
  void hear(DeviceControl control, ViewerSettings& settings);

 private:
  void draw_controls(ViewerSettings& settings);

  std::optional<std::pair<Action, std::size_t>> listening_;
  WheelPage wheel_page_;
};

}  // namespace pileup::viewer::ui
