#include "app/play_screen.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "input/playback.h"
#include "pileup/base/log.h"
#include "ui/damage_display.h"
#include "ui/hud.h"
#include "ui/race_display.h"
#include "ui/words.h"

namespace pileup::viewer {
namespace {

constexpr float kFirstGuideSeconds = 12, kWatchInterval = 0.5F;
/// A spin is not worth a warning.
constexpr float kWrongWayPatienceS = 0.8F;
constexpr double kSeekStep = 5;
/// Where shots go without a mouse: a little over the car's roof.
constexpr ScreenPoint kFixedAim{0, 0.12F};

/// The derby of release 1.0 keeps a count of its own, which is the one that wrecks a car.
float damage_to_show(const SceneCar& car, const Client* client, const ReplayPlayer* replay) {
  const auto field = client   ? client->field(car.id, "damage")
                     : replay ? replay->field(car.id, "damage")
                              : std::nullopt;
  if (!field || car.crush != Crush{}) return car.damage;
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
  if (driving() && !clip_.playing()) {
    input = input_mapper_.drive(devices_, *own_car_, seconds);
    input.aim = aim_;
    Input firing = input;
    firing.buttons |= kButtonFire;
    // A button that is let go before the update is down for one tick.
    if (shot_ == FireButton::Shot::kSingle) client.set_input(firing);
    if (shot_ == FireButton::Shot::kAutomatic) input = firing;
  }
  client.set_input(input);
  if (!own_car_ || (watched_ != 0 && watched_ != follower_.player())) ask_to_watch(client, seconds);
  if (const Choice* choice = client.choice()) {
    if (const auto option = choice_.take_input(*choice, devices_)) client.answer(*option);
  }
  client.update();
  for (ChatLine& line : client.take_chat()) {
    log::info("{}: {}", line.from == 0 ? "server" : line.name, line.text);
    chat_.add(std::move(line));
  }
  return show_clip_if_wanted(client.scene(), seconds);
}

const Scene& PlayScreen::show_clip_if_wanted(const Scene& live, float seconds) {
  clip_.record(live, seconds);
  const bool was_playing = clip_.playing();
  if (devices_.pressed(Action::kCrashAgain) && !was_playing && clip_.has_crash()) {
    clip_.play();
    clip_camera_ = {};
  } else if (std::ranges::any_of(std::array{Action::kCrashAgain, Action::kThrottle, Action::kBrake},
                                 [&](Action action) { return devices_.pressed(action); })) {
    clip_.stop();
  }
  const Scene& shown = clip_.playing() ? clip_.advance(live, seconds) : live;
  jumped_ |= clip_.playing() != was_playing;
  return shown;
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

const CameraView& PlayScreen::update_view(const Scene& scene, PixelSize window, float seconds) {
  take_toggles();
  const bool asked = devices_.held(Action::kScoreboard);
  const bool paging = scoreboard_.open() && !scene.tables.empty();
  scoreboard_.update(scene, asked, paging ? car_step() : 0, seconds);
  const SceneCar* car = follower_.follow(scene, paging ? 0 : car_step());
  splits_.update(scene, follower_.player());
  subject_ = car ? std::optional(*car) : std::nullopt;
  subject_spec_ = car ? std::optional(scene.specs[car->spec]) : std::nullopt;
  own_car_ = car && car->id == scene.own_car ? subject_ : std::nullopt;

  const auto width = static_cast<float>(window.width), height = static_cast<float>(window.height);
  camera_.set_lens(settings_.field_of_view, width / height);
  if (clip_.playing()) {
    // From the side, and on round the car.
    clip_camera_.set_lens(settings_.field_of_view * 0.8F, width / height);
    clip_camera_.update(scene, car, {.turn = jumped_ ? 1.1F : 0.12F * seconds, .looking = true},
                        seconds * pace());
    return clip_camera_.view();
  }
  if (jumped_) camera_.set_mode(camera_.mode());
  camera_.update(scene, car, camera_input(devices_, !driving(), seconds), seconds);

  const auto pointer = devices_.pointer();
  crosshair_ = pointer ? ScreenPoint{(2.0F * pointer->x + 1) / width - 1,
                                     1 - (2.0F * pointer->y + 1) / height}
                       : kFixedAim;
  shooting_mode_ = scene.round.mode == "sandbox";
  shot_ = fire_button_.update(devices_, seconds);
  if (driving() && shot_ != FireButton::Shot::kNone)
    aim_ = aim_at(scene, *car, camera_.view(), crosshair_);
  return camera_.view();
}

void PlayScreen::draw_display(const Scene& scene, Client* client, ReplayPlayer* replay,
                              float seconds, float fps) {
  guide_left_s_ -= seconds;
  camera_named_s_ -= seconds;
  if (clip_.playing()) {
    const std::string key = settings_.bindings.hint(Action::kCrashAgain, devices_.pad_in_use());
    if (shown_.hud) ui::draw_caption(fmt::format("Slow motion. {} drives on.", key), 0);
    return;
  }
  const bool graph = client && shown_.net_graph && !tuning_open_;
  const Choice* choice = client ? client->choice() : nullptr;
  const bool scoreboard = scoreboard_.open() && (shown_.hud || devices_.held(Action::kScoreboard));
  if (shown_.hud) {
    ui::draw_marker_labels(scene, camera_.view(), subject());
    if (settings_.name_tags) ui::draw_name_tags(scene, camera_.view(), subject());
    if (subject_) {
      ui::draw_dial(length(subject_->velocity), damage_to_show(*subject_, client, replay),
                    settings_.miles);
      ui::draw_damage_diagram(*subject_spec_, *subject_);
    }
    ui::draw_standing(scene, follower_.player(), splits_.split());
    draw_race_aids(scene, seconds);
    ui::draw_announcements(scene, follower_.player());
    minimap_.draw(scene, subject());
    draw_captions(scene, replay);
    // These share the top right corner. The first guide gives way once a contest has begun.
    const bool contest = !shooting_mode_ && scene.round.phase == Phase::kRunning;
    if (contest && guide_left_s_ < kFirstGuideSeconds)
      guide_left_s_ = std::min(guide_left_s_, 3.0F);
    if (!graph && !tuning_open_ && !scoreboard) {
      if (guide_left_s_ > 0 && !choice) {
        draw_guide(replay != nullptr);
      } else if (!choice || choice->options.size() <= 4) {
        ui::draw_order(scene, follower_.player());
      }
    }
    if (driving() && shooting_mode_) ui::draw_crosshair(crosshair_);
    if (replay) jumped_ |= ui::replay_bar(*replay);
  }
  if (shown_.hud || chat_.typing()) chat_.draw(scene, seconds, scoreboard);
  if (graph) ui::draw_net_graph(client->stats(), client->history(), fps);
  if (scoreboard) {
    scoreboard_.draw(
        scene, scene.standing(scene.own_player) ? scene.own_player : follower_.player(),
        settings_.bindings.hint(Action::kNextCar, devices_.pad_in_use()), choice != nullptr);
  }
  if (choice) choice_.draw(*choice, settings_.bindings, devices_.pad_in_use());
}

void PlayScreen::draw_race_aids(const Scene& scene, float seconds) {
  const Standing* row = scene.standing(scene.own_player);
  const bool running = driving() && scene.round.phase == Phase::kRunning && ui::counts_laps(scene);
  const bool racing = running && !shooting_mode_ && row != nullptr && !row->finished && !row->out;
  wrong_way_s_ = racing && ui::goes_wrong_way(scene, *own_car_) ? wrong_way_s_ + seconds : 0;
  if (wrong_way_s_ > kWrongWayPatienceS) ui::draw_wrong_way();
  const bool faces_ahead =
      camera_.mode() != CameraMode::kSpectator && !devices_.held(Action::kLookBack);
  if (driving() && faces_ahead && settings_.arrows && scene.round.phase == Phase::kRunning)
    ui::draw_arrows(scene, *own_car_);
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
  const Standing* own = scene.standing(scene.own_player);
  if (own != nullptr && (own->out || own->finished) && scene.round.phase == Phase::kRunning)
    ui::draw_caption(fmt::format("{} watches the next car", hint(Action::kNextCar)), row++);
  if (driving() && rotate(own_car_->pose.rotation, {0, 1, 0}).y < 0.3F &&
      length(own_car_->velocity) < 2) {
    ui::draw_caption(fmt::format("{} puts you back on your wheels", hint(Action::kReset)), row++);
  }
  if (own_car_ && clip_.is_fresh())
    ui::draw_caption(fmt::format("{} shows the crash again", hint(Action::kCrashAgain)), row++);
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
