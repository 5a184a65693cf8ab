// Menus and dialogs. Each function draws one for a frame, and returns what the player chose in it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "app/settings.h"
#include "pileup/sdk/client.h"
#include "pileup/sdk/finder.h"
#include "ui/wheel_page.h"

namespace pileup::viewer::ui {

enum class MenuChoice : std::uint8_t {
  kNothing,
  kConnect,
  kTrustKey,
  kBack,
  kSettings,
  kSpectate,  ///< Or drive again.
  kLeave,
  kQuit,
};

/// What is typed on the connect screen. Its secrets are never saved.
struct ConnectForm {
  enum class FormField : std::uint8_t { kNone, kAddress, kPassword };
  std::string address, password, ticket;
  bool spectate = false;
  std::string problem;  ///< Why the last session ended or could not start.
  FormField focus = FormField::kAddress;
  std::string last_address, last_password;  ///< Of the last connection.

  /// Call before each connection. Clears a password that is left over from another server.
  void prepare();
};

MenuChoice connect_screen(ConnectForm& form, ViewerSettings& settings,
                          std::span<const FoundServer> found);
MenuChoice progress_dialog(const Client& client);
MenuChoice key_changed_dialog(const Ending& ending);
/// With no `client`, the menu of a replay.
MenuChoice pause_menu(const Client* client, const Scene& scene, bool spectating,
                      ViewerSettings& settings);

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
