#include "app/play_screen.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "input/playback.h"
#include "pileup/base/log.h"
#include "ui/hud.h"

namespace pileup::viewer {
namespace {

constexpr float kFirstGuideSeconds = 12, kWatchInterval = 0.5F;
constexpr double kSeekStep = 5;
/// Where shots go without a mouse: a little over the car's roof.
constexpr ScreenPoint kFixedAim{0, 0.12F};

/// A derby keeps its own count, which is the one that wrecks a car.
float damage_to_show(const SceneCar& car, const Client* client, const ReplayPlayer* replay) {
  const auto field = client   ? client->field(car.id, "damage")
                     : replay ? replay->field(car.id, "damage")
                              : std::nullopt;
  if (!field) return car.damage;
  return static_cast<float>(std::clamp(std::strtol(field->c_str(), nullptr, 10), 0L, 100L)) / 100;
}

bool has_boost(const SceneCar& car) {
  return std::ranges::any_of(car.effects.boosts, [](const Boost& boost) {
    return (boost.buttons & kFirstCustomButton) != 0;
  });
}

}  // namespace

PlayScreen::PlayScreen(const ViewOptions& options, const ViewerSettings& settings,
                       const Devices& devices)
    : settings_(settings),
      devices_(devices),
      shown_(options),
      follower_(options.follow),
      guide_left_s_(kFirstGuideSeconds) {
  camera_.set_mode(options.camera);
  if (options.look) camera_.place(options.look->first, options.look->second);
}

const Scene& PlayScreen::play(Client& client, float seconds) {
  Input input{.controls = {.brake = 1}};
  if (driving()) {
    input = input_mapper_.drive(devices_, *own_car_, seconds);
    if (shot_) input.buttons |= kButtonFire;
    input.aim = shot_.value_or(Vec3{});
  }
  client.set_input(input);
  if (!own_car_) ask_to_watch(client, seconds);
  if (const Choice* choice = client.choice()) {
    if (const auto option = choice_.take_input(*choice, devices_)) client.answer(*option);
  }
  client.update();
  for (ChatLine& line : client.take_chat()) {
    log::info("{}: {}", line.from == 0 ? "server" : line.name, line.text);
    chat_.add(std::move(line));
  }
  return client.scene();
}

const Scene& PlayScreen::play(ReplayPlayer& replay, float seconds) {
  if (devices_.pressed(Action::kPause)) jumped_ |= play_or_pause(replay);
  if (devices_.pressed(Action::kSlower)) replay.set_speed(replay.speed() / 2);
  if (devices_.pressed(Action::kFaster)) replay.set_speed(replay.speed() * 2);
  if (const int steps =
          devices_.pressed(Action::kSeekForward) - devices_.pressed(Action::kSeekBack)) {
    replay.seek(replay.position() + steps * kSeekStep);
    jumped_ = true;
  }
  for (ChatLine& line : replay.take_chat()) chat_.add(std::move(line));
  return replay.advance(seconds);
}

void PlayScreen::ask_to_watch(Client& client, float seconds) {
  since_watch_s_ += seconds;
  const PlayerId player = camera_.mode() == CameraMode::kFree ? 0 : follower_.player();
  if (player == watched_ && since_watch_s_ < (player == 0 ? 1 : 10) * kWatchInterval) return;
  player != 0 ? client.watch(player) : client.watch(camera_.view().eye);
  watched_ = player;
  since_watch_s_ = 0;
}

void PlayScreen::take_toggles() {
  for (const auto& [action, flag] : {std::pair{Action::kHud, &shown_.hud},
                                     {Action::kNetGraph, &shown_.net_graph},
                                     {Action::kStrainView, &shown_.debug.strain},
                                     {Action::kCollisionView, &shown_.debug.collision},
                                     {Action::kJointView, &shown_.debug.joints},
                                     {Action::kGroundView, &shown_.debug.ground},
                                     {Action::kTuning, &tuning_open_}}) {
    if (devices_.pressed(action)) *flag = !*flag;
  }
  if (devices_.pressed(Action::kGuide)) {
    guide_left_s_ = guide_left_s_ > 0 ? 0 : std::numeric_limits<float>::infinity();
  }
  if (devices_.pressed(Action::kCamera)) {
    const auto next = (static_cast<std::size_t>(camera_.mode()) + 1) % kCameraNames.size();
    camera_.set_mode(static_cast<CameraMode>(next));
    camera_named_s_ = 1.5F;
  }
}

const CameraView& PlayScreen::look(const Scene& scene, PixelSize window, float seconds) {
  take_toggles();
  const SceneCar* car = follower_.follow(
      scene, devices_.pressed(Action::kNextCar) - devices_.pressed(Action::kPreviousCar));
  subject_ = car ? std::optional(*car) : std::nullopt;
  subject_spec_ = car ? std::optional(scene.specs[car->spec]) : std::nullopt;
  own_car_ = car && car->id == scene.own_car ? subject_ : std::nullopt;

  const auto width = static_cast<float>(window.width), height = static_cast<float>(window.height);
  camera_.set_lens(settings_.field_of_view, width / height);
  if (jumped_) camera_.set_mode(camera_.mode());
  camera_.update(scene, car, camera_input(devices_, !driving(), seconds), seconds);

  const auto pointer = devices_.pointer();
  crosshair_ = pointer ? ScreenPoint{(2.0F * pointer->x + 1) / width - 1,
                                     1 - (2.0F * pointer->y + 1) / height}
                       : kFixedAim;
  shooting_mode_ = scene.round.mode == "sandbox";
  shot_.reset();
  if (driving() && devices_.held(Action::kFire))
    shot_ = aim_at(scene, *car, camera_.view(), crosshair_);
  return camera_.view();
}

void PlayScreen::draw_display(const Scene& scene, Client* client, ReplayPlayer* replay,
                              float seconds, float fps) {
  guide_left_s_ -= seconds;
  camera_named_s_ -= seconds;
  const bool graph = client && shown_.net_graph && !tuning_open_;
  const Choice* choice = client ? client->choice() : nullptr;
  const bool scoreboard =
      devices_.held(Action::kScoreboard) || (shown_.hud && scene.round.phase == Phase::kResults);
  if (shown_.hud) {
    ui::draw_marker_labels(scene, camera_.view(), subject());
    if (settings_.name_tags) ui::draw_name_tags(scene, camera_.view(), subject());
    if (subject_) {
      ui::draw_dial(length(subject_->velocity), damage_to_show(*subject_, client, replay),
                    settings_.miles);
    }
    ui::draw_standing(scene, follower_.player());
    ui::draw_announcements(scene, follower_.player());
    minimap_.draw(scene, subject());
    draw_captions(scene, replay);
    if (guide_left_s_ > 0 && !graph && !tuning_open_ && !scoreboard && !choice)
      draw_guide(replay != nullptr);
    if (driving() && shooting_mode_) ui::draw_crosshair(crosshair_);
    if (replay) jumped_ |= ui::replay_bar(*replay);
  }
  if (shown_.hud || chat_.typing()) chat_.draw(scene, seconds);
  if (graph) ui::draw_net_graph(client->stats(), client->history(), fps);
  if (scoreboard) ui::draw_scoreboard(scene, follower_.player());
  if (choice) choice_.draw(*choice, settings_.bindings, devices_.pad_in_use());
}

void PlayScreen::draw_tuning(Client& client, const std::filesystem::path& folder, float seconds) {
  if (tuning_open_ && subject_spec_) tuning_.draw(*subject_spec_, client, folder, seconds);
}

void PlayScreen::draw_guide(bool replaying) {
  using enum Action;
  std::vector<Action> actions;
  const auto add = [&](std::initializer_list<Action> more) { actions.insert(actions.end(), more); };
  if (driving()) add({kThrottle, kBrake, kLeft, kRight, kHandbrake, kReset});
  if (driving() && shooting_mode_) add({kFire, kPull});
  if (driving() && has_boost(*own_car_)) add({kBoost});
  if (replaying) add({kPause, kSeekBack, kSeekForward, kSlower, kFaster});
  if (!own_car_) add({kNextCar, kPreviousCar});
  if (camera_.mode() == CameraMode::kFree) add({kFlyUp, kFlyDown, kFlyFast, kMouseLook});
  if (!replaying) add({kChat});
  add({kCamera, kScoreboard, kMenu, kGuide});
  ui::draw_key_guide(settings_.bindings, actions, devices_.pad_in_use());
}

void PlayScreen::draw_captions(const Scene& scene, const ReplayPlayer* replay) const {
  int row = 0;
  const auto hint = [&](Action action) {
    return settings_.bindings.hint(action, devices_.pad_in_use());
  };
  const PlayerInfo* watched = scene.player(follower_.player());
  if (!own_car_ && watched && camera_.mode() != CameraMode::kFree) {
    ui::draw_caption("Watching " + watched->name, row++);
  }
  if (driving() && rotate(own_car_->pose.rotation, {0, 1, 0}).y < 0.3F &&
      length(own_car_->velocity) < 2) {
    ui::draw_caption(fmt::format("{} puts you back on your wheels", hint(Action::kReset)), row++);
  }
  if (driving() && !own_car_->pulling && scene.find(own_car_->selected)) {
    ui::draw_caption(
        fmt::format("Hold {} to pull it. A second hit cuts its joints.", hint(Action::kPull)),
        row++);
  }
  if (replay && !replay->warning().empty() && is_over(*replay)) {
    ui::draw_caption("The recording is cut short or damaged here", row++);
  }
  if (camera_named_s_ > 0) {
    ui::draw_caption(
        fmt::format("Camera: {}", kCameraNames[static_cast<std::size_t>(camera_.mode())]), row);
  }
}

}  // namespace pileup::viewer
