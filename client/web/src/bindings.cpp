// What the client offers to page/main.js, which runs the loop.
#include <SDL_events.h>
#include <emscripten/bind.h>

#include "app/app.h"
#include "page.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"

namespace pileup::viewer {
namespace {

using emscripten::val;

/// Time for the page to try WebRTC, and then a WebSocket, while a slow machine draws its first
/// frames.
constexpr double kTunnelTimeoutS = 20;

ViewerOptions page_options;
std::unique_ptr<Viewer> page_viewer;

Client* page_client() { return page_viewer ? page_viewer->client() : nullptr; }

/// Gives false if the viewer has ended, and tells the page why.
template <class Work>
bool guarded(Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    page().call<void>("fail", std::string(error.what()));
    return false;
  }
}

bool start(const val& wanted) {
  log::to_standard_error();
  ClientOptions& client = page_options.client;
  client.data_dir = "/data";
  client.ticket = wanted["ticket"].as<std::string>();
  client.connect_timeout_s = kTunnelTimeoutS;
  client.follow_redirects = false;  // A page can reach only its own server.
  page_options.stays_open = true;
  page_options.frames = wanted["frames"].as<std::uint32_t>();
  page_options.json = page_options.frames > 0;
  if (const auto name = wanted["name"].as<std::string>(); !name.empty()) {
    page_options.name = plain_text(name, kMaxNameBytes);
    page_options.target = page()["address"].as<std::string>();
  }
  return guarded([&] {
    page().call<void>("showKey", player_key(client.data_dir / "player.key"));
    page_viewer = open_viewer(page_options);
    return true;
  });
}

bool draw_frame() {
  return guarded([] { return page_viewer->step() || (page_viewer.reset(), false); });
}

/// In place of a frame while the tab is hidden: stays in the game, on the brakes.
void stand_by() {
  if (Client* client = page_client()) {
    client->set_input({.controls = {.brake = 1}});
    client->update();
  }
}

/// For a touch button: works the first key that is bound to the action of that name.
void press(const std::string& name, bool down) {
  for (std::size_t i = 0; page_viewer && i < kActionCount; ++i) {
    if (action_key(static_cast<Action>(i)) != name) continue;
    for (const DeviceControl control : page_viewer->settings().bindings[static_cast<Action>(i)]) {
      if (control.kind != DeviceControl::Hardware::kKey) continue;
      SDL_Event event{.key = {.type = down ? SDL_KEYDOWN : SDL_KEYUP}};
      event.key.keysym.scancode = static_cast<SDL_Scancode>(control.code);
      SDL_PushEvent(&event);
      return;
    }
  }
}

void say(const std::string& text) {
  if (Client* client = page_client()) client->send_chat(text);
}

void open_replay_file(const std::string& file) {
  SDL_Event event{.drop = {.type = SDL_DROPFILE, .file = SDL_strdup(file.c_str())}};
  SDL_PushEvent(&event);
}

/// What this client sees, for the console and for tests. Null outside a game.
val describe_game() {
  Client* client = page_client();
  if (client == nullptr || client->state() != ClientState::kPlaying) return val::null();
  const Scene& scene = client->scene();
  val game = val::object(), cars = val::array();
  for (const SceneCar& car : scene.cars) {
    val each = val::object();
    each.set("player", car.owner);
    each.set("x", car.pose.position.x);
    each.set("y", car.pose.position.y);
    each.set("z", car.pose.position.z);
    each.set("speed", length(car.velocity));
    each.set("damage", car.damage);
    cars.call<void>("push", each);
  }
  game.set("cars", cars);
  game.set("player", client->session().player);
  game.set("predicting", client->session().predicting);
  return game;
}

}  // namespace

EMSCRIPTEN_BINDINGS(pileup) {
  emscripten::function("start", start);
  emscripten::function("drawFrame", draw_frame);
  emscripten::function("standBy", stand_by);
  emscripten::function("press", press);
  emscripten::function("say", say);
  emscripten::function("openReplay", open_replay_file);
  emscripten::function("describeGame", describe_game);
}

}  // namespace pileup::viewer
