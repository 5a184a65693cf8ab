#pragma once

#include <optional>
#include <utility>

#include "app/crash_clip.h"
#include "app/follower.h"
#include "app/options.h"
#include "app/settings.h"
#include "input/input_mapper.h"
#include "pileup/sdk/client.h"
#include "pileup/sdk/replay_player.h"
#include "ui/chat.h"
#include "ui/minimap.h"
#include "ui/mode_display.h"
#include "ui/race_aids.h"
#include "ui/scoreboard.h"
#include "ui/tuning_panel.h"

namespace pileup::viewer {

/// The player's place in one session or replay: controls, camera and display.
class PlayScreen {
 public:
  /// `settings` and `devices` must outlive it.
  PlayScreen(const ViewOptions& options, const ViewerSettings& settings, const Devices& devices);

  /// Each takes the player's input to it, and gives its scene for this frame.
  const Scene& play(Client& client, float seconds);
  const Scene& play(ReplayPlayer& replay, float seconds);

  /// Moves the camera and the aim. `window` is in the units of mouse events.
  const CameraView& update_view(const Scene& scene, PixelSize window, float seconds);
  /// At most one of `client` and `replay` is given.
  void draw_display(const Scene& scene, Client* client, ReplayPlayer* replay, float seconds,
                    float fps);
  /// Ends the life of the client's scene.
  void draw_tuning(Client& client, const std::filesystem::path& folder, float seconds);

  ui::ChatBox& chat() { return chat_; }
  CarId subject() const { return subject_ ? subject_->id : CarId{}; }
  DebugViews debug_views() const { return shown_.debug; }
  bool driving() const { return own_car_ && camera_.mode() != CameraMode::kFree; }
  /// How fast time passes in what is shown of a live game.
  float pace() const { return clip_.playing() ? CrashClip::kPace : 1; }
  /// Whether the picture has jumped in time since the last call.
  bool take_jump() { return std::exchange(jumped_, false); }

 private:
  const Scene& show_clip_if_wanted(const Scene& live, float seconds);
  void take_toggles();
  void ask_to_watch(Client& client, float seconds);
  int car_step() const {
    return devices_.pressed(Action::kNextCar) - devices_.pressed(Action::kPreviousCar);
  }
  void draw_race_aids(const Scene& scene, float seconds);
  void draw_guide(bool replaying);
  void draw_captions(const Scene& scene, const ReplayPlayer* replay) const;

  const ViewerSettings& settings_;
  const Devices& devices_;
  ViewOptions shown_;
  Follower follower_;
  Camera camera_;
  CrashClip clip_;
  Camera clip_camera_;
  InputMapper input_mapper_;
  FireButton fire_button_;
  ui::ChatBox chat_;
  ui::ChoicePanel choice_;
  ui::Minimap minimap_;
  ui::TuningPanel tuning_;
  ui::ScoreboardPanel scoreboard_;
  ui::SplitTimer splits_;

  // As they were in the last scene.
  std::optional<SceneCar> own_car_, subject_;
  std::optional<CarSpec> subject_spec_;
  FireButton::Shot shot_ = FireButton::Shot::kNone;
  Vec3 aim_;  ///< Of the last shot. It stays, since the server may take a late shot with a later
              ///< aim.
  ScreenPoint crosshair_;
  bool shooting_mode_ = false;

  PlayerId watched_ = 0;
  float since_watch_s_ = 0, guide_left_s_, camera_named_s_ = 0, wrong_way_s_ = 0;
  bool tuning_open_ = false, jumped_ = false;
};

}  // namespace pileup::viewer
