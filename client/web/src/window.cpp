// A browser's window is the page's canvas, and its fonts and image writer are linked in.
#include "app/window.h"

#include <SDL.h>

#include <algorithm>
#include <stdexcept>

#include "page.h"
#include "ui/theme.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

namespace pileup::viewer {

GameWindow::GameWindow(PixelSize size) { open(size); }

GameWindow::~GameWindow() { close(); }

void GameWindow::open(PixelSize) {
  // Keys that are meant for the page's own fields must stay there.
  SDL_SetHint(SDL_HINT_EMSCRIPTEN_KEYBOARD_ELEMENT, "#canvas");
  SDL_Init(SDL_INIT_VIDEO);
  SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);  // The keyboard does without it.
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
  // The page's style sheet sets the size.
  window_ = SDL_CreateWindow("Pileup", 0, 0, 1280, 720,
                             SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  context_ = window_ ? SDL_GL_CreateContext(window_) : nullptr;
  if (!context_) throw std::runtime_error(std::string("WebGL2 did not start: ") + SDL_GetError());
  device_ = page().call<std::string>("graphicsDevice");
}

void GameWindow::close() { SDL_Quit(); }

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

bool GameWindow::hidden() const { return emscripten::val::global("document")["hidden"].as<bool>(); }

bool GameWindow::draws_in_software() const { return page()["drawsSlowly"].as<bool>(); }

// The player can also leave full screen behind our back, so a change only asks for the other state.
void GameWindow::set_full_screen(bool wanted) {
  if (std::exchange(full_screen_, wanted) != wanted) page().call<void>("toggleFullScreen");
}

void GameWindow::show_frame() {}  // The browser does, once the frame's call returns.

const char* glsl_version() { return "#version 300 es"; }

std::string ui::font_file(Typeface face) {
  return face == Typeface::kText ? "/fonts/DejaVuSans.ttf" : "/fonts/DejaVuSans-Bold.ttf";
}

}  // namespace pileup::viewer
