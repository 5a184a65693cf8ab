#include "app/window.h"

#include <SDL.h>
#include <epoxy/gl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace pileup::viewer {
namespace {

bool variable_is_set(const char* name) {
  const char* value = std::getenv(name);
  return value && *value;
}

void start_video() {
  const auto fail = [](std::string_view why) {
    throw std::runtime_error(fmt::format(
        "there is no display to open a window on ({}); pileup-bots runs without one", why));
  };
  // Left to itself, SDL falls back on a driver whose window nobody can see.
  if (!variable_is_set("SDL_VIDEODRIVER")) {
    const bool x11 = variable_is_set("DISPLAY"), wayland = variable_is_set("WAYLAND_DISPLAY");
    if (!x11 && !wayland) fail("neither DISPLAY nor WAYLAND_DISPLAY is set");
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER,
                            !wayland ? "x11"
                            : x11    ? "x11,wayland"
                                     : "wayland",
                            SDL_HINT_OVERRIDE);
  }
  if (SDL_Init(SDL_INIT_VIDEO) != 0) fail(SDL_GetError());
}

PixelSize size_for_screen() {
  SDL_Rect screen{0, 0, 1280, 720};
  SDL_GetDisplayUsableBounds(0, &screen);
  const int height = std::min({std::max(720, screen.h * 2 / 3), screen.h, screen.w * 9 / 16});
  return {height * 16 / 9, height};
}

}  // namespace

GameWindow::GameWindow(PixelSize size) {
  try {
    open(size);
  } catch (...) {
    close();
    throw;
  }
}

GameWindow::~GameWindow() { close(); }

void GameWindow::open(PixelSize size) {
  start_video();
  SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);  // The keyboard does without it.
  if (size.width == 0) size = size_for_screen();
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  for (const auto channel : {SDL_GL_RED_SIZE, SDL_GL_GREEN_SIZE, SDL_GL_BLUE_SIZE}) {
    SDL_GL_SetAttribute(channel, 8);
  }
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
  window_ = SDL_CreateWindow("Pileup", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.width,
                             size.height,
                             SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  context_ = window_ ? SDL_GL_CreateContext(window_) : nullptr;
  if (!context_ || epoxy_gl_version() < 33) {
    throw std::runtime_error(fmt::format(
        "this display does not offer OpenGL 3.3 ({}); update the graphics driver, or set "
        "LIBGL_ALWAYS_SOFTWARE=1 to draw without it",
        context_ ? reinterpret_cast<const char*>(glGetString(GL_VERSION)) : SDL_GetError()));
  }
  device_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  SDL_SetWindowMinimumSize(window_, 320, 180);
  SDL_GL_SetSwapInterval(1);
}

void GameWindow::close() {
  if (context_) SDL_GL_DeleteContext(context_);
  if (window_) SDL_DestroyWindow(window_);
  SDL_Quit();
}

PixelSize GameWindow::size() const {
  PixelSize size;
  SDL_GetWindowSize(window_, &size.width, &size.height);
  return {std::max(size.width, 1), std::max(size.height, 1)};
}

PixelSize GameWindow::pixels() const {
  PixelSize size;
  SDL_GL_GetDrawableSize(window_, &size.width, &size.height);
  return {std::max(size.width, 1), std::max(size.height, 1)};
}

bool GameWindow::hidden() const {
  return (SDL_GetWindowFlags(window_) & SDL_WINDOW_MINIMIZED) != 0;
}

bool GameWindow::draws_in_software() const {
  return device_.starts_with("llvmpipe") || device_.starts_with("softpipe");
}

void GameWindow::set_full_screen(bool wanted) {
  if (wanted == full_screen_) return;
  full_screen_ = wanted;
  SDL_SetWindowFullscreen(window_, wanted ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
}

const char* glsl_version() { return "#version 330 core"; }

void GameWindow::show_frame() { SDL_GL_SwapWindow(window_); }

}  // namespace pileup::viewer
