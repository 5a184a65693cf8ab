#include "desktop.h"

#include <stb_image.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace pileup::viewer {
namespace {

bool poll_for(double seconds, const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
  }
  return true;
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void Desktop::SetUp() {
  if (testing::Process({"sh", "-c", "command -v Xvfb && command -v xdotool"}).wait() != 0) {
    ASSERT_EQ(std::getenv("CI"), nullptr) << "Xvfb and xdotool must be installed";
    GTEST_SKIP() << "needs Xvfb and xdotool";
  }
  const std::string size = std::to_string(kWidth) + "x" + std::to_string(kHeight) + "x24";
  screen_.emplace(
      Words{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", size});
  ASSERT_TRUE(poll_for(60, [&] { return screen_->out().ends_with('\n') || !screen_->running(); }));
  ASSERT_TRUE(screen_->running()) << screen_->err();
  display_ = "DISPLAY=:" + std::to_string(std::stoi(screen_->out()));
}

void Desktop::TearDown() {
  if (HasFailure() && viewer_) std::cerr << "The viewer's log:\n" << viewer_->err();
  viewer_.reset();
  if (!screen_) return;
  screen_->signal(SIGTERM);  // So that it removes its socket.
  screen_->wait();
}

void Desktop::start_server(const Words& arguments) {
  const std::string port = address_.empty() ? "0" : address_.substr(address_.rfind(':') + 1);
  server_.emplace(joined({testing::program("pileup-server"), "--bind", "127.0.0.1", "--port", port,
                          "--admin-port", "0", "--data", folder_.path() / "server"},
                         arguments));
  address_ = server_->wait_for_log("listening on ");
  address_ = address_.substr(0, address_.find_first_of(" ,"));
}

void Desktop::stop_server() {
  spectator_.reset();
  server_->signal(SIGTERM);
  EXPECT_EQ(server_->wait(), 0);
}

void Desktop::start_spectator() {
  spectator_.emplace(
      ClientOptions{.address = address_, .name = "eye", .spectate = true, .connect_timeout_s = 60});
  ASSERT_TRUE(
      comes_true([&](const Scene&) { return spectator_->state() == ClientState::kPlaying; }));
}

void Desktop::start_viewer(const Words& arguments, const Words& environment) {
  static const testing::TempDir kShaderCache;
  Words command{testing::program("pileup-client"),
                "--no-lan",
                "--data",
                folder_.path() / "viewer",
                "--size",
                std::to_string(kWidth) + "x" + std::to_string(kHeight)};
  if (debugging_) command.emplace_back("--verbose");
  // The viewer touches nothing of the user's desktop. Mesa does not free all that it allocates.
  viewer_.emplace(joined(command, arguments),
                  joined({display_, "WAYLAND_DISPLAY=", "SDL_VIDEODRIVER=", "SDL_AUDIODRIVER=dummy",
                          "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:",
                          "XMODIFIERS=", "LIBGL_ALWAYS_SOFTWARE=1", "ASAN_OPTIONS=detect_leaks=0",
                          "MESA_SHADER_CACHE_DIR=" + kShaderCache.path().string()},
                         environment));
}

void Desktop::focus_viewer() {
  ASSERT_TRUE(poll_for(120, [&] {
    if (spectator_) spectator_->update();
    return viewer_->err().find("drawing with") != std::string::npos || !viewer_->running();
  }));
  xdotool({"search", "--name", "^Pileup$", "windowfocus", "--sync"});
}

void Desktop::xdotool(const Words& arguments) {
  testing::Process tool(joined({"xdotool"}, arguments), {display_});
  ASSERT_EQ(tool.wait(), 0) << tool.err();
}

void Desktop::point_at(ScreenPoint point) {
  xdotool({"mousemove", std::to_string(static_cast<int>((point.x + 1) / 2 * kWidth)),
           std::to_string(static_cast<int>((1 - point.y) / 2 * kHeight))});
}

bool Desktop::comes_true(const std::function<bool(const Scene&)>& holds, double seconds) {
  return poll_for(seconds, [&] {
    spectator_->update();
    for (ChatLine& line : spectator_->take_chat()) heard_.push_back(std::move(line));
    return holds(spectator_->scene());
  });
}

const SceneCar* Desktop::anns_car(const Scene& scene) {
  for (const PlayerInfo& player : scene.players) {
    if (player.name == "Ann") return scene.car_of(player.id);
  }
  return nullptr;
}

Texture Desktop::take_picture() {
  const std::size_t before = viewer_->err().size();
  xdotool({"key", "F12"});
  std::string file;
  poll_for(90, [&] {
    if (spectator_) spectator_->update();
    const std::string log = viewer_->err();
    const std::size_t start = log.find("saved ", before), end = log.find('\n', start);
    if (end != std::string::npos) file = log.substr(start + 6, end - start - 6);
    return !file.empty();
  });
  return load_picture(file);
}

Texture Desktop::load_picture(const std::filesystem::path& file) {
  int width = 0, height = 0;
  stbi_uc* pixels = stbi_load(file.c_str(), &width, &height, nullptr, 4);
  if (!pixels) throw std::runtime_error("no picture in '" + file.string() + "'");
  Texture picture{static_cast<std::uint32_t>(width),
                  static_cast<std::uint32_t>(height),
                  {pixels, pixels + std::ptrdiff_t{4} * width * height}};
  stbi_image_free(pixels);
  return picture;
}

}  // namespace pileup::viewer
