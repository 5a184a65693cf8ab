#pragma once

#include <string>

#include "render/renderer.h"

struct SDL_Window;

namespace pileup::viewer {

/// SDL, the window and its context: OpenGL 3.3 on a desktop, WebGL2 in a browser.
class GameWindow {
 public:
  /// A size of zero suits the screen. Throws std::runtime_error, with a line for the player, if
  /// there is no display or its OpenGL is too old.
  explicit GameWindow(PixelSize size);
  ~GameWindow();
  GameWindow(const GameWindow&) = delete;
  GameWindow& operator=(const GameWindow&) = delete;

  SDL_Window* handle() const { return window_; }
  /// In the units of mouse events.
  PixelSize size() const;
  /// More than size() on a high-DPI screen.
  PixelSize pixels() const;
  bool hidden() const;
  /// The driver's name for what does the drawing.
  const std::string& device() const { return device_; }
  bool draws_in_software() const;

  void set_full_screen(bool wanted);
  void show_frame();

 private:
  void open(PixelSize size);
  void close();

  SDL_Window* window_ = nullptr;
  void* context_ = nullptr;
  std::string device_;
  bool full_screen_ = false;
};

}  // namespace pileup::viewer
