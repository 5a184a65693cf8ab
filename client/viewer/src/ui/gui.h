#pragma once

#include <optional>

#include "app/window.h"
#include "input/devices.h"

union SDL_Event;

namespace pileup::viewer::ui {

/// Dear ImGui on a window. Its units are such that the window is about 720 high, so that the
/// display has one layout at every size and pixel density.
class Gui {
 public:
  explicit Gui(GameWindow& window);
  ~Gui();
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;

  /// Returns false if later events must wait for the next frame: ImGui samples keys and buttons
  /// once a frame, and would miss a press and release within one.
  bool handle(const SDL_Event& event);
  /// `navigable` lets the keyboard and gamepad move between widgets.
  void begin_frame(float scale, bool navigable);
  void end_frame();
  void draw();

  bool wants_mouse() const;
  bool wants_text() const;

 private:
  GameWindow& window_;
  std::optional<Pointer> pointer_;
  float pixels_per_unit_ = 0;  ///< What the fonts were made for.
};

}  // namespace pileup::viewer::ui
