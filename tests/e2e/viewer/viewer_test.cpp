#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "app/settings.h"
#include "desktop.h"
#include "desktop/listed_servers.h"
#include "draw/camera.h"
#include "pileup/physics/error.h"

namespace pileup::viewer {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kYardWithAMagentaWall = R"(
[[ground]]
plane = [300, 300]
[[spawn]]
position = [0, 0, 0]
[[prop]]
box = [12, 5, 1]
position = [0, 2.5, 32]
fixed = true
colour = "#ff00ff"
)";

/// The pixels that are strongly of a colour whose channels are each 0 or 255.
int pixels_of(const Texture& picture, Colour colour) {
  int count = 0;
  for (std::size_t i = 0; i < picture.rgba.size(); i += 4) {
    int least_on = 255, most_off = 0;
    for (const auto& [wanted, at] :
         {std::pair{colour.r, i}, {colour.g, i + 1}, {colour.b, i + 2}}) {
      if (wanted) least_on = std::min<int>(least_on, picture.rgba[at]);
      if (!wanted) most_off = std::max<int>(most_off, picture.rgba[at]);
    }
    count += least_on > most_off + 60 ? 1 : 0;
  }
  return count;
}

void expect_one_line(testing::Process& process, int status, const std::string& part) {
  EXPECT_EQ(process.wait(), status);
  const std::string text = process.err();
  EXPECT_THAT(text, HasSubstr(part));
  EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), 1) << text;
}

TEST_F(Desktop, AKeyMovesTheCarAndThePictureShowsIt) {
  start_server({folder_.write("yard.toml", kYardWithAMagentaWall), "--ghost-s", "0"});
  start_spectator();
  start_viewer({address_, "--name", "Ann", "--colour", "ff0000", "--no-hud"});
  focus_viewer();
  ASSERT_TRUE(comes_true([](const Scene& scene) { return anns_car(scene); }));
  const Texture before = take_picture();

  xdotool({"keydown", "w"});
  ASSERT_TRUE(comes_true(
      [](const Scene& scene) { return anns_car(scene) && anns_car(scene)->pose.position.z > 22; }));
  xdotool({"keyup", "w"});
  const Texture after = take_picture();
  EXPECT_GT(pixels_of(before, {255, 0, 0}), 800);
  EXPECT_GT(pixels_of(after, {255, 0, 0}), 800);
  EXPECT_GT(pixels_of(before, {255, 0, 255}), 1000);
  EXPECT_GT(pixels_of(after, {255, 0, 255}), 2 * pixels_of(before, {255, 0, 255}));
}

TEST_F(Desktop, JoinsFromTheMenuChatsShootsCutsPullsAndDrives) {
  start_server({"gallery"});
  start_spectator();
  start_viewer({"--name", "Ann"});
  focus_viewer();
  xdotool({"type", address_ + "\r"});
  ASSERT_TRUE(comes_true([&](const Scene& scene) {
    return anns_car(scene) && viewer_->err().find("joined " + address_) != std::string::npos;
  }));

  xdotool({"type", "tHello, 100% here\r"});
  ASSERT_TRUE(comes_true([&](const Scene&) {
    return !heard_.empty() && heard_.back().name == "Ann" &&
           heard_.back().text == "Hello, 100% here";
  }));

  const auto joint = [](const Scene& scene) {
    return *std::find_if(scene.joints.begin(), scene.joints.end(),
                         [](const SceneJoint& each) { return each.def->name == "fixed"; });
  };
  const Scene start = spectator_->scene();
  const SceneProp brick = *start.find(joint(start).b.prop);
  Camera camera;
  camera.set_lens(ViewerSettings{}.field_of_view, 1.0F * kWidth / kHeight);
  camera.update(start, anns_car(start), {}, 0);
  point_at(camera.view().project(brick.pose.position).value());
  // A click that the server's limit on firing swallows is made again.
  const auto shoot_until = [&](const std::function<bool(const Scene&)>& holds) {
    for (int shot = 0; shot < 10; ++shot) {
      xdotool({"click", "1"});
      if (comes_true(holds, 4)) return true;
    }
    return false;
  };
  ASSERT_TRUE(
      shoot_until([&](const Scene& scene) { return anns_car(scene)->selected == brick.id; }));
  ASSERT_TRUE(shoot_until([&](const Scene& scene) { return joint(scene).broken; }));

  xdotool({"mousedown", "3"});
  ASSERT_TRUE(comes_true([&](const Scene& scene) {
    const Vec3 offset = scene.find(brick.id)->pose.position - anns_car(scene)->pose.position;
    return offset.y > 1 && std::hypot(offset.x, offset.z) < 0.5F;
  }));
  xdotool({"keydown", "Down"});
  ASSERT_TRUE(comes_true([&](const Scene& scene) {
    return distance(anns_car(scene)->pose.position, anns_car(start)->pose.position) > 1;
  }));

  testing::Process kick({testing::program("pileup-server"), "admin", "--data",
                         folder_.path() / "server", "--connect", server_->wait_for_log("admin on "),
                         "kick", "Ann", "--reason", "time for tea"});
  ASSERT_EQ(kick.wait(), 0) << kick.err();
  viewer_->wait_for_log("time for tea");
  EXPECT_TRUE(viewer_->running());
  EXPECT_EQ(load_settings(folder_.path() / "viewer/viewer.toml").recent, Words{address_});
}

TEST_F(Desktop, APasswordIsAskedForAndAChangedKeyIsRefused) {
  const std::string yard = folder_.write("yard.toml", kYardWithAMagentaWall);
  start_server({yard, "--password", "sesame"});
  start_viewer({address_, "--name", "Ann"});
  focus_viewer();
  xdotool({"type", "sesame\r"});
  viewer_->wait_for_log("joined ");
  EXPECT_THAT(viewer_->err(), ::testing::Not(HasSubstr("sesame")));
  viewer_.reset();
  stop_server();

  std::filesystem::remove_all(folder_.path() / "server");
  start_server({yard});
  debugging_ = false;
  start_viewer({address_, "--frames", "1"});
  expect_one_line(*viewer_, 1, "key");
}

/// Of the start menu, in its own units: the screen is 1,280 by 720 of them.
ScreenPoint menu_point(float x, float y) { return {x / 640 - 1, 1 - y / 360}; }
constexpr float kTabRow = 255;

TEST_F(Desktop, PlayStartsAServerThatEndsWithTheViewerAndLeavesAReplay) {
  start_viewer({"--name", "Ann"});
  focus_viewer();
  click_at(menu_point(60, kTabRow));
  click_at(menu_point(200, 430));
  address_ = viewer_->wait_for_log("joined ");
  address_ = address_.substr(0, address_.find(' '));
  start_spectator();
  ASSERT_TRUE(comes_true([](const Scene& scene) { return scene.players.size() == 9; }));
  viewer_->signal(SIGKILL);
  ASSERT_TRUE(comes_true([&](const Scene&) { return spectator_->ending().code == "shutdown"; }));
  EXPECT_TRUE(load_settings(folder_.path() / "viewer/viewer.toml").recent.empty());

  start_viewer({});
  focus_viewer();
  click_at(menu_point(350, kTabRow));
  click_at(menu_point(200, 310));
  EXPECT_THAT(viewer_->wait_for_log("playing "), HasSubstr("solo/replays"));
}

TEST_F(Desktop, HostTakesAPasswordAndSaysWhereFriendsJoin) {
  start_viewer({"--name", "Ann"}, {"PILEUP_BIND=127.0.0.1", "PILEUP_PORT=0", "PILEUP_ADMIN_PORT=0",
                                   "PILEUP_WEB=false"});
  focus_viewer();
  click_at(menu_point(160, kTabRow));
  click_at(menu_point(250, 425));
  xdotool({"type", "sesame\r"});
  click_at(menu_point(200, 468));
  address_ = viewer_->wait_for_log("friends join at ");
  spectator_.emplace(ClientOptions{.address = address_});
  ASSERT_TRUE(comes_true([&](const Scene&) { return spectator_->ending().code == "password"; }));
  spectator_.emplace(ClientOptions{.address = address_, .spectate = true, .password = "sesame"});
  EXPECT_TRUE(comes_true([](const Scene& scene) { return anns_car(scene); }));
}

TEST_F(Desktop, AnAnnouncedServerIsListedKeptAsAFavouriteAndJoined) {
  testing::Process list(
      {testing::program("pileup-server"), "list", "--bind=127.0.0.1", "--port=0"});
  const std::string url = "http://" + list.wait_for_log("list on ");
  start_server({folder_.write("yard.toml", kYardWithAMagentaWall), "--announce", url});
  server_->wait_for_log("listed on ");
  start_viewer({"--name", "Ann"});
  focus_viewer();
  click_at(menu_point(200, 386));
  xdotool({"type", url + "\r"});
  viewer_->wait_for_log("found " + address_);
  click_at(menu_point(380, 433));
  click_at(menu_point(200, 433));
  viewer_->wait_for_log("joined " + address_);
  viewer_->signal(SIGTERM);
  ASSERT_EQ(viewer_->wait(), 0);
  const ViewerSettings saved = load_settings(folder_.path() / "viewer/viewer.toml");
  EXPECT_EQ(saved.favourites, Words{address_});
  EXPECT_EQ(saved.server_list, url);
}

TEST(ServerListJson, GivesNumericAddressesOrSaysWhyNot) {
  EXPECT_EQ(read_server_list(R"({"format":1,"servers":[{"address":"[::1]:9"}]})"),
            Words{"[::1]:9"});
  for (const std::string& bad :
       Words{"<html>", R"({"format":2,"servers":[]})", R"({"format":1,"servers":[7]})",
             R"({"format":1,"servers":[{"address":"example.org"}]})", std::string(100'000, '[')})
    EXPECT_THROW(read_server_list(bad), InputError);
}

TEST_F(Desktop, PlaysARecordedRound) {
  start_server({folder_.write("yard.toml", kYardWithAMagentaWall), "--record"});
  start_spectator();
  ASSERT_TRUE(comes_true([](const Scene& scene) { return scene.tick > 60; }));
  stop_server();
  const auto replay =
      std::filesystem::directory_iterator(folder_.path() / "server/replays")->path();
  const auto picture = folder_.path() / "replay.png";
  start_viewer({replay, "--frames", "3", "--look", "0,3,15,0,2,32", "--screenshot", picture,
                "--show", "strain,collision,joints,ground", "--quality", "high"});
  ASSERT_EQ(viewer_->wait(), 0);
  EXPECT_GT(pixels_of(load_picture(picture), {255, 0, 255}), 8000);
}

TEST_F(Desktop, WithNoAudioDeviceItSaysNothingAndQuitsCleanly) {
  start_viewer({},
               {"SDL_AUDIODRIVER=alsa", "ALSA_CONFIG_PATH=" + folder_.write("empty", "").string()});
  focus_viewer();
  viewer_->signal(SIGTERM);
  expect_one_line(*viewer_, 0, "drawing with");
}

TEST_F(Desktop, TooOldAnOpenGlIsOneClearLine) {
  start_viewer({}, {"MESA_GL_VERSION_OVERRIDE=2.1"});
  expect_one_line(*viewer_, 1, "does not offer OpenGL 3.3");
}

TEST_F(Desktop, AServerThatIsNotThereIsOneClearLine) {
  const int silent = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof place;
  ASSERT_EQ(bind(silent, reinterpret_cast<sockaddr*>(&place), size), 0);
  getsockname(silent, reinterpret_cast<sockaddr*>(&place), &size);
  const std::string address = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
  start_viewer({address, "--timeout", "0.5"});
  expect_one_line(*viewer_, 1, address);
  close(silent);
}

TEST(CommandLine, NoDisplayIsOneClearLine) {
  testing::Process viewer({testing::program("pileup-client")},
                          {"DISPLAY=", "WAYLAND_DISPLAY=", "SDL_VIDEODRIVER="});
  expect_one_line(viewer, 1, "there is no display");
}

TEST(CommandLine, BadInputIsOneClearLine) {
  const testing::TempDir folder;
  for (const auto& [argument, message] :
       {std::pair<std::string, std::string>{"--loss=101",
                                            "--loss: \"101\" is not a number from 0 to 100"},
        {"--size=640", "--size"},
        {"--colour=red", "six hex digits"},
        {"--camera=top", "chase, bonnet, spectator, free"},
        {"--wheels", "--wheels"},
        {folder.path() / "missing.replay", "missing.replay"},
        {folder.write("notes.txt", "not a replay"), "notes.txt"}}) {
    testing::Process viewer({testing::program("pileup-client"), argument},
                            {"DISPLAY=", "WAYLAND_DISPLAY=", "SDL_VIDEODRIVER="});
    expect_one_line(viewer, 2, message);
  }
}

}  // namespace
}  // namespace pileup::viewer
