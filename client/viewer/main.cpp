// pileup-client: plays on a server, or plays back a replay, in a window.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "app/app.h"
#include "app/settings.h"
#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "pileup/physics/error.h"

namespace pileup::viewer {
namespace {

constexpr std::size_t kMostSecretBytes = 4096;

using Take = std::function<void(const std::string&)>;

CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& unit,
                      const std::string& help, const Take& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(unit);
}

/// Numbers with `separator` between them, exactly `count`, each from `least` to `most`.
std::vector<double> parse_numbers(const std::string& flag, const std::string& text, char separator,
                                  std::size_t count, double least, double most) {
  std::vector<double> numbers;
  for (const std::string& part : CLI::detail::split(text, separator)) {
    char* end = nullptr;
    const double value = std::strtod(part.c_str(), &end);
    numbers.push_back(end != part.c_str() && *end == '\0' ? value : NAN);
  }
  const auto fits = [&](double value) { return value >= least && value <= most; };
  if (numbers.size() == count && std::all_of(numbers.begin(), numbers.end(), fits)) return numbers;
  throw InputError(fmt::format(
      "{}: \"{}\" is not {} from {} to {}", flag, text,
      count == 1 ? "a number" : fmt::format("{} numbers joined by \"{}\", each", count, separator),
      least, most));
}

template <class Number>
void add_number(CLI::App& app, const std::string& name, const std::string& unit, Number& value,
                double least, double most, const std::string& help) {
  add_text(app, name, unit, help, [=, &value](const std::string& text) {
    value = static_cast<Number>(parse_numbers(name, text, ',', 1, least, most)[0]);
  });
}

template <class MenuChoice, class Names>
MenuChoice parse_choice(const std::string& flag, const std::string& text, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found != names.end()) return static_cast<MenuChoice>(found - names.begin());
  throw InputError(
      fmt::format("{}: \"{}\" is not one of {}", flag, text, CLI::detail::join(names, ", ")));
}

std::string read_secret(const std::string& file) {
  std::string text = read_file(file, kMostSecretBytes);
  return text.erase(text.find_last_not_of("\r\n") + 1);
}

void describe_player(CLI::App& app, ViewerOptions& options) {
  ClientOptions& client = options.client;
  app.option_defaults()->group("The player");
  add_text(app, "--name", "NAME", "The name that others see", [&](const std::string& text) {
    if (text.empty() || text.size() > kMaxNameBytes || !is_plain_text(text)) {
      throw InputError(fmt::format("--name: a name is 1 to {} bytes of plain text", kMaxNameBytes));
    }
    options.name = text;
  });
  add_text(app, "--car", "SPEC", "The spec of car",
           [&](const std::string& text) { options.car = text; });
  add_text(app, "--colour", "RRGGBB", "The car's colour", [&](const std::string& text) {
    options.colour = parse_colour(text);
    if (options.colour) return;
    throw InputError(fmt::format("--colour: \"{}\" is not six hex digits, such as e22c24", text));
  });
  app.add_flag("--spectate", client.spectate, "Watch, with no car");
  add_text(app, "--password", "TEXT", "The server's password", [&](const std::string& text) {
    client.password = text;
  })->envname("PILEUP_PASSWORD");
  add_text(app, "--password-file", "FILE", "Read the password from this file",
           [&](const std::string& file) { client.password = read_secret(file); });
  add_text(app, "--ticket", "TEXT", "A signed join ticket", [&](const std::string& text) {
    client.ticket = text;
  })->envname("PILEUP_TICKET");
  add_text(app, "--ticket-file", "FILE", "Read the ticket from this file",
           [&](const std::string& file) { client.ticket = read_secret(file); });
  add_text(app, "--data", "DIR", "Holds keys, settings and levels (default: ~/.local/share/pileup)",
           [&](const std::string& folder) { client.data_dir = folder; });
  add_text(app, "--key", "FILE", "The player's key, in place of the one in that folder",
           [&](const std::string& file) { client.key_file = file; });
}

void describe_link(CLI::App& app, ViewerOptions& options) {
  LinkFaults& faults = options.client.faults;
  app.option_defaults()->group("The network");
  app.add_flag_callback(
      "--no-predict", [&] { options.client.predict = false; },
      "Draw the own car as the server last had it");
  app.add_flag_callback(
      "--no-lan", [&] { options.search_lan = false; },
      "Do not search the local network for servers");
  add_number(app, "--timeout", "SECONDS", options.client.connect_timeout_s, 0.1, 600,
             "How long the server has to answer (default: 5)");
  add_number(app, "--latency", "MS", faults.latency_ms, 0, 5000, "Added round trip");
  add_number(app, "--jitter", "MS", faults.jitter_ms, 0, 5000, "Added variation of the round trip");
  add_number(app, "--loss", "PERCENT", faults.loss_percent, 0, 100, "Lost, each way");
  add_number(app, "--burst", "N", faults.burst, 1, 100, "Mean number lost in a row");
  add_number(app, "--duplicate", "PERCENT", faults.duplicate_percent, 0, 100, "Delivered twice");
  add_number(app, "--reorder", "PERCENT", faults.reorder_percent, 0, 100,
             "Delivered behind later ones");
  add_number(app, "--bandwidth", "KBIT", faults.rate_kbit, 0, 1e6,
             "The most that passes in a second, each way");
  add_number(app, "--seed", "N", faults.seed, 0, 1e15, "For those faults (default: 1)");
}

void describe_picture(CLI::App& app, ViewerOptions& options) {
  ViewOptions& view = options.view;
  app.option_defaults()->group("The picture");
  add_text(app, "--size", "WxH", "The window's size", [&](const std::string& text) {
    const auto sides = parse_numbers("--size", text, 'x', 2, 180, 8192);
    options.size = {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
  });
  app.add_flag("--full-screen", options.full_screen, "Fill the screen");
  app.add_flag("--mute", options.mute, "Open no audio device");
  add_text(app, "--quality", "LEVEL", "auto, low, medium or high", [&](const std::string& text) {
    options.quality = parse_choice<Quality>("--quality", text, kQualityNames);
  });
  add_text(app, "--camera", "MODE", "chase, bonnet, spectator or free",
           [&](const std::string& text) {
             view.camera = parse_choice<CameraMode>("--camera", text, kCameraNames);
           });
  add_text(app, "--look", "X,Y,Z,X,Y,Z", "Put the free camera at one place, facing another",
           [&](const std::string& text) {
             const auto n = parse_numbers("--look", text, ',', 6, -kWorldLimit, kWorldLimit);
             view.look = {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
           });
  add_text(app, "--follow", "NAME", "The player to watch",
           [&](const std::string& name) { view.follow = name; });
  add_text(app, "--show", "LIST", "Any of strain,collision,joints,ground,network",
           [&](const std::string& list) {
             constexpr std::array<std::string_view, 5> kNames{"strain", "collision", "joints",
                                                              "ground", "network"};
             const std::array flags{&view.debug.strain, &view.debug.collision, &view.debug.joints,
                                    &view.debug.ground, &view.net_graph};
             for (const std::string& name : CLI::detail::split(list, ',')) {
               *flags[parse_choice<std::size_t>("--show", name, kNames)] = true;
             }
           });
  app.add_flag_callback(
      "--no-hud", [&] { view.hud = false; }, "Draw only the world");
  add_number(app, "--seek", "SECONDS", options.seek_s, 0, 1e6, "Where a replay starts");
  add_number(app, "--speed", "X", options.speed, 1.0 / 64, 64, "How fast a replay plays");
}

void describe_run(CLI::App& app, ViewerOptions& options) {
  app.option_defaults()->group("Scripts");
  add_number(app, "--frames", "N", options.frames, 1, 1e9,
             "Quit after drawing this many frames of the world");
  add_text(app, "--screenshot", "FILE", "Save the last frame, as .png or .jpg",
           [&](const std::string& file) { options.screenshot = file; });
  add_number(app, "--benchmark", "CARS", options.benchmark_cars, 1, 20000,
             "Draw this many cars with no server, and print what --json does");
  app.add_flag("--json", options.json, "On quitting, print what frames cost as one JSON object");
}

void print_player_key(const ClientOptions& client) {
  if (client.key_file.empty() && client.data_dir.empty()) {
    throw InputError("--print-key: there is no home folder to keep a key in; give --data or --key");
  }
  fmt::print("{}\n", player_key(client.key_file.empty() ? client.data_dir / "player.key"
                                                        : client.key_file));
}

int run(int argc, char** argv) {
  ViewerOptions options;
  options.client.data_dir = default_data_dir();
  bool verbose = false, print_key = false;
  CLI::App app("Plays Pileup in a window. With no address or replay, it opens its menu.",
               "pileup-client");
  app.set_version_flag("--version", fmt::format("pileup-client {}", version()));
  app.add_option("target", options.target, "The server to join, or a replay to play")
      ->type_name("HOST:PORT|FILE");
  app.add_flag("--print-key", print_key, "Print the player's public key, for a role or a ticket");
  app.add_flag("--verbose", verbose, "Log more");
  describe_player(app, options);
  describe_link(app, options);
  describe_picture(app, options);
  describe_run(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (see --help)", error.what()));
  }
  if (options.benchmark_cars > 0) {
    if (!options.target.empty()) throw InputError("--benchmark: it takes no address or replay");
    options.json = true;
    if (options.frames == 0) options.frames = 120;
  }
  log::to_standard_error(verbose ? log::Level::kDebug : log::Level::kInfo);
  print_key ? print_player_key(options.client) : run_viewer(options);
  return 0;
}

}  // namespace
}  // namespace pileup::viewer

int main(int argc, char** argv) {
  try {
    return pileup::viewer::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "pileup-client: {}\n", pileup::plain_text(error.what()));
    return dynamic_cast<const pileup::InputError*>(&error) ? 2 : 1;
  }
}
