#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "draw/camera.h"
#include "draw/debug_views.h"
#include "pileup/sdk/options.h"
#include "render/quality.h"
#include "render/renderer.h"

namespace pileup::viewer {

/// How the world is shown at first.
struct ViewOptions {
  CameraMode camera = CameraMode::kChase;
  std::optional<std::pair<Position, Position>> look;  ///< The free camera's place and target.
  std::string follow;                                 ///< The name of a player to watch.
  DebugViews debug;
  bool hud = true;
  bool net_graph = false;
};

/// The command line. What it sets holds for this run, and is not saved.
struct ViewerOptions {
  std::string target;    ///< An address or a replay file; empty for the menu.
  ClientOptions client;  ///< But for the address, and the next three.
  std::optional<std::string> name, car;
  std::optional<Colour> colour;

  PixelSize size;
  std::optional<Quality> quality;
  bool full_screen = false;
  bool mute = false;
  bool search_lan = true;
  bool stays_open = false;  ///< Whether failing to join `target` leads to the start screen.
  ViewOptions view;
  double seek_s = 0, speed = 1;

  std::uint32_t frames = 0;  ///< Stop after this many; 0 is never.
  std::filesystem::path screenshot;
  std::uint32_t benchmark_cars = 0;
  bool json = false;
};

}  // namespace pileup::viewer
