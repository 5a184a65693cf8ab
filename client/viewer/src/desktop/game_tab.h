#pragma once

#include "app/start_screen.h"
#include "desktop/server_process.h"

namespace pileup::viewer {

/// The start menu's Play and Host: it sets up a game, and runs the server for it.
class GameTab {
 public:
  explicit GameTab(const ViewerOptions& options);

  /// `hosting` lets others in.
  void draw(ConnectForm& form, const ViewerSettings& settings, bool hosting);
  /// Whether the server has now started, and `form` leads to it.
  bool update(ConnectForm& form);

 private:
  void read_choices(ConnectForm& form);
  void start(const ViewerSettings& settings, const std::string& password);

  const ViewerOptions& options_;
  std::filesystem::path folder_;
  std::optional<ServerProcess> asking_, server_;
  bool has_asked_ = false, hosting_ = false;
  std::vector<std::string> levels_, modes_;
  std::string level_ = "circuit", mode_, password_;
  int opponents_ = 7;
};

}  // namespace pileup::viewer
