#pragma once

#include <memory>
#include <string>

#include "app/options.h"
#include "ui/menus.h"

namespace pileup::viewer {

/// Where to go next. Its secrets are never saved.
struct ConnectForm {
  enum class FormField : std::uint8_t { kNone, kAddress, kPassword };
  std::string address, password, ticket;
  bool spectate = false;
  bool own_server = false;  ///< The start screen runs it, so it is not one to remember.
  std::string invite;       ///< Where others can join that server, if they can.
  std::filesystem::path replay;
  std::string problem;  ///< Why the last session ended or could not start.
  FormField focus = FormField::kAddress;
  std::string last_address, last_password;  ///< Of the last connection.

  /// Call before each connection. Clears a password that is left over from another server.
  void prepare() {
    if (address.empty()) address = "localhost";
    if (address != last_address && password == last_password) password.clear();
    last_address = address;
    last_password = password;
  }
};

/// What the player sees while in no game: a menu on a desktop, and the page in a browser.
class StartScreen {
 public:
  virtual ~StartScreen() = default;
  /// For one frame. It fills `form` before it gives kConnect or kOpenReplay.
  virtual ui::MenuChoice draw(ConnectForm& form, float seconds) = 0;
};

/// Each platform defines it. Both arguments must outlive what it gives.
std::unique_ptr<StartScreen> make_start_screen(const ViewerOptions& options,
                                               ViewerSettings& settings);

}  // namespace pileup::viewer
