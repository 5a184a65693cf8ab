#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "draw/camera_view.h"
#include "pileup/sdk/client.h"
#include "pileup/testing/process.h"

namespace pileup::viewer {

using Words = std::vector<std::string>;

/// A screen of the test's own, with the real server and the real viewer on it, and a spectator
/// that tells what the server makes of the viewer's input.
class Desktop : public ::testing::Test {
 protected:
  static constexpr int kWidth = 640, kHeight = 360;

  void SetUp() override;
  void TearDown() override;

  /// Leaves its address in `address_`.
  void start_server(const Words& arguments);
  void stop_server();
  void start_spectator();
  /// The viewer fills the screen.
  void start_viewer(const Words& arguments, const Words& environment = {});
  /// Waits for the viewer's first frame, and gives it the keyboard.
  void focus_viewer();
  void xdotool(const Words& arguments);
  void point_at(ScreenPoint point);
  void click_at(ScreenPoint point) {
    point_at(point);
    xdotool({"click", "1"});
  }

  /// Whether the spectator's scene comes to satisfy `holds`.
  bool comes_true(const std::function<bool(const Scene&)>& holds, double seconds = 90);
  /// The car of the player called "Ann"; null if there is none.
  static const SceneCar* anns_car(const Scene& scene);
  /// Presses the screenshot key, and reads the file.
  Texture take_picture();
  static Texture load_picture(const std::filesystem::path& file);

  testing::TempDir folder_;
  std::optional<testing::Process> screen_, server_, viewer_;
  std::optional<Client> spectator_;
  std::vector<ChatLine> heard_;
  std::string display_, address_;
  bool debugging_ = true;  ///< Whether the viewer logs all it can.
};

}  // namespace pileup::viewer
