#include "app/app.h"

#include <SDL_events.h>
#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "app/frame_clock.h"
#include "app/frame_report.h"
#include "app/picture_file.h"
#include "app/play_screen.h"
#include "app/profile.h"
#include "app/showroom.h"
#include "app/start_screen.h"
#include "audio/audio_listener.h"
#include "audio/speaker.h"
#include "draw/draw_list_builder.h"
#include "pileup/base/log.h"
#include "ui/gui.h"
#include "ui/menus.h"

namespace pileup::viewer {
namespace {

/// A break in play that is shorter than this, as between rounds, shows no dialog.
constexpr float kUnnoticedBreak = 0.6F;
/// With --frames, all that is not live moves by this much a frame, so that pictures repeat.
constexpr float kFixedStep = 1.0F / 60;
constexpr Colour kShowroomColour{226, 44, 36};

std::optional<ReplayPlayer> open_replay(const ViewerOptions& options) {
  const std::string& target = options.target;
  if (!target.ends_with(".replay") && target.find('/') == std::string::npos &&
      !is_replay_file(target)) {
    return std::nullopt;
  }
  ReplayPlayer replay(target);
  if (!replay.warning().empty()) log::warn("{}", replay.warning());
  replay.seek(options.seek_s);
  replay.set_speed(options.speed);
  return replay;
}

class App final : public Viewer {
 public:
  explicit App(const ViewerOptions& options)
      : options_(options), replay_(open_replay(options)), window_(options.size) {
    if (!options.mute && options.frames == 0) speaker_.emplace();
    form_ = {.password = options.client.password,
             .ticket = options.client.ticket,
             .spectate = options.client.spectate,
             .problem = profile_.problem()};
    if (!settings_.recent.empty()) form_.address = settings_.recent[0];
    if (options.benchmark_cars > 0)
      showroom_.emplace(Showroom::Use::kBenchmark, options.benchmark_cars);
    if (options.benchmark_cars > 0 || replay_) {
      play_screen_.emplace(options.view, settings_, devices_);
    } else if (!options.target.empty()) {
      form_.address = options.target;
      failure_is_fatal_ = !options.stays_open;
      connect();
    }
  }

  void run() {
    while (!done_) {
      const bool idle = window_.hidden() || (window_.draws_in_software() && !play_screen_);
      frame(clock_.tick(idle ? 1.0 / 30 : window_.draws_in_software() ? 1.0 / 60 : 1.0 / 300));
    }
    finish();
  }

  bool step() override {
    frame(clock_.tick(0));
    if (done_) finish();
    return !done_;
  }
  Client* client() override { return client_ ? &*client_ : nullptr; }
  const ViewerSettings& settings() const override { return settings_; }

 private:
  enum class Menu : std::uint8_t { kNone, kPause, kSettings };

  void finish() {
    profile_.save();
    if (options_.json) fmt::print("{}\n", report_.json(window_.device()));
  }

  void frame(float seconds) {
    const auto started = std::chrono::steady_clock::now();
    const double cpu_before = thread_cpu_ms();
    cost_ = {};
    if (options_.frames > 0 && !client_) seconds = kFixedStep;
    take_events();
    if (client_) follow_session(seconds);
    window_.set_full_screen(settings_.full_screen);
    in_driver(
        [&] { gui_.begin_frame(settings_.ui_scale, in_menus() && !settings_screen_.listening()); });

    const Scene& scene = next_scene(seconds);
    const bool has_world = scene.level && scene.ground;
    has_world ? draw_world(scene, seconds) : clear_picture();
    if (play_screen_ && has_world && !in_menus()) {
      play_screen_->draw_display(scene, client_ ? &*client_ : nullptr,
                                 replay_ ? &*replay_ : nullptr, seconds,
                                 clock_.frames_per_second());
    }
    const bool at_the_wheel = playing() && !in_menus() && play_screen_->driving();
    devices_.play(at_the_wheel ? feedback_.feel(scene, draw_lists_.skid(scene.own_car), seconds)
                               : Feedback{});
    // A newcomer's car may take a moment to appear.
    const bool settled = !client_ || (playing() && (play_screen_->subject() || playing_s_ > 2));
    act_on(draw_menus(scene, seconds));
    gui_.end_frame();
    if (settled && ++frames_ == options_.frames) done_ = true;
    in_driver([&] {
      gui_.draw();
      save_screenshots();
      window_.show_frame();
    });
    if (settled && frames_ == 1) log::debug("drawing with {}", window_.device());
    cost_.own_ms = thread_cpu_ms() - cpu_before - cost_.opengl_ms;
    cost_.wall_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started)
            .count();
    if (settled && options_.json) report_.add(cost_);
  }

  template <class Work>
  void in_driver(Work work) {
    const double before = thread_cpu_ms();
    work();
    cost_.opengl_ms += thread_cpu_ms() - before;
  }

  bool playing() const { return client_ && client_->state() == ClientState::kPlaying; }
  bool waiting() const {
    return client_ && !playing() && (playing_s_ == 0 || break_s_ > kUnnoticedBreak);
  }
  bool in_menus() const { return menu_ != Menu::kNone || !play_screen_ || waiting(); }

  void take_events() {
    devices_.begin_frame();
    screenshot_wanted_ = false;
    bool more = true;
    for (SDL_Event event; more && SDL_PollEvent(&event);) {
      if (event.type == SDL_QUIT) done_ = true;
      if (event.type == SDL_DROPFILE) {
        form_.replay = event.drop.file;
        SDL_free(event.drop.file);
        act_on(ui::MenuChoice::kOpenReplay);
      }
      if (play_screen_ && play_screen_->chat().typing() && !in_menus()) {
        if (const auto line = play_screen_->chat().handle(event)) client_->send_chat(*line);
        if (event.type == SDL_KEYDOWN) continue;
      }
      const bool pressing = event.type == SDL_KEYDOWN || event.type == SDL_MOUSEBUTTONDOWN;
      const bool listening = settings_screen_.listening();
      const bool for_gui =
          in_menus() || gui_.wants_text() ||
          (gui_.wants_mouse() && event.type != SDL_KEYDOWN && event.type != SDL_KEYUP);
      if (!listening || !pressing) more = gui_.handle(event) || !for_gui;
      if (for_gui && !in_menus() && (pressing || event.type == SDL_MOUSEWHEEL)) continue;
      if (const auto control = devices_.handle(event)) {
        listening ? settings_screen_.hear(*control, settings_) : take_press(*control);
      }
    }
    if (in_menus()) devices_.release_all();
  }

  /// The presses that change where later events go, and those that work on every screen.
  void take_press(DeviceControl control) {
    const auto is = [&](Action action) { return settings_.bindings.triggers(control, action); };
    if (is(Action::kFullScreen)) settings_.full_screen = !settings_.full_screen;
    if (is(Action::kScreenshot)) screenshot_wanted_ = true;
    if (is(Action::kMenu) ||
        control == DeviceControl{DeviceControl::Hardware::kKey, SDL_SCANCODE_ESCAPE}) {
      if (menu_ != Menu::kNone) {
        act_on(ui::MenuChoice::kBack);
      } else if (waiting()) {
        act_on(ui::MenuChoice::kLeave);
      } else if (play_screen_) {
        menu_ = Menu::kPause;
      }
    } else if (is(Action::kChat) && playing() && !in_menus()) {
      play_screen_->chat().open();
      devices_.release_all();
    }
  }

  void connect() {
    form_.prepare();
    ClientOptions wanted = options_.client;
    wanted.address = form_.address;
    wanted.name = settings_.name.empty() ? ViewerSettings{}.name : settings_.name;
    wanted.colour = chosen_colour_ = settings_.colour;
    wanted.car = chosen_car_ = settings_.car;
    wanted.password = form_.password;
    wanted.ticket = form_.ticket;
    wanted.spectate = form_.spectate;
    if (form_.own_server) {
      // Its port may change, so its key and its level are not worth keeping.
      if (wanted.key_file.empty() && !wanted.data_dir.empty())
        wanted.key_file = wanted.data_dir / "player.key";
      wanted.data_dir.clear();
    } else {
      start_screen_.reset();
    }
    client_.emplace(wanted);
    play_screen_.emplace(options_.view, settings_, devices_);
    form_.problem.clear();
    playing_s_ = break_s_ = 0;
  }

  void play_replay() {
    ReplayPlayer replay(form_.replay);
    act_on(ui::MenuChoice::kLeave);
    log::info("playing {}", form_.replay.string());
    replay_.emplace(std::move(replay));
    play_screen_.emplace(options_.view, settings_, devices_);
    form_.problem.clear();
  }

  void follow_session(float seconds) {
    break_s_ = playing() ? 0 : break_s_ + seconds;
    if (playing() && playing_s_ == 0) {
      log::info("joined {} as {}", client_->session().address, settings_.name);
      failure_is_fatal_ = false;
      if (!form_.own_server) settings_.remember_server(form_.address);
      if (!form_.invite.empty())
        play_screen_->chat().add({.text = "Friends join at " + form_.invite});
      profile_.save();
    }
    if (playing()) playing_s_ += seconds;
    if (settings_.car != chosen_car_) client_->choose_car(chosen_car_ = settings_.car);
    if (settings_.colour != chosen_colour_)
      client_->choose_colour(*(chosen_colour_ = settings_.colour));
    if (client_->state() != ClientState::kDisconnected) return;

    const Ending ending = client_->ending();
    const bool key_changed = ending.cause == Ending::Cause::kKeyChanged;
    const bool wants_password = ending.code == "password";
    if (options_.frames > 0 || (failure_is_fatal_ && !key_changed && !wants_password)) {
      throw std::runtime_error(ending.message);
    }
    if (!std::exchange(ending_told_, key_changed)) log::warn("{}", ending.message);
    if (key_changed) return;
    act_on(ui::MenuChoice::kLeave);
    form_.problem = ending.message;
    if (wants_password) form_.focus = ConnectForm::FormField::kPassword;
  }

  const Scene& next_scene(float seconds) {
    if (client_) return play_screen_->play(*client_, seconds);
    if (replay_) return play_screen_->play(*replay_, menu_ == Menu::kNone ? seconds : 0);
    if (!showroom_) showroom_.emplace(Showroom::Use::kMenu, 5);
    showroom_->show_own_car(settings_.car, settings_.colour.value_or(kShowroomColour));
    return showroom_->advance(seconds);
  }

  /// How fast the world's time passes.
  float pace() const {
    if (!replay_) return play_screen_ ? play_screen_->pace() : 1;
    const bool still =
        replay_->paused() || menu_ != Menu::kNone || replay_->position() >= replay_->duration();
    return still ? 0 : static_cast<float>(replay_->speed());
  }

  void draw_world(const Scene& scene, float seconds) {
    const PixelSize size = window_.size();
    const CameraView view = play_screen_
                                ? play_screen_->update_view(scene, size, seconds)
                                : showroom_->portrait(static_cast<float>(size.width) / size.height);
    const CarId subject = play_screen_ ? play_screen_->subject() : CarId{};
    if (play_screen_ && play_screen_->take_jump()) draw_lists_.clear_effects();
    const RenderOptions wanted = render_options(settings_.quality, window_.draws_in_software());
    const DrawList& list = draw_lists_.build(
        scene, view,
        {subject, wanted.car_detail, play_screen_ ? play_screen_->debug_views() : DebugViews{}},
        seconds * pace());
    if (speaker_) {
      speaker_->play(listener_.hear(scene, view, subject, draw_lists_.skid(subject),
                                    play_screen_ ? pace() : 0),
                     settings_.volume);
    }
    cost_.cars_in_view = list.cars_in_view;
    if (window_.hidden()) return;
    const bool adapts = settings_.quality == Quality::kAuto && window_.draws_in_software() &&
                        options_.frames == 0 && !screenshot_wanted_;
    in_driver([&] {
      if (!renderer_ || renderer_->options() != wanted) renderer_.emplace(wanted);
      cost_.draw_calls =
          renderer_->draw(scene, list, window_.pixels(), adapts ? clock_.resolution() : 1);
    });
  }

  ui::MenuChoice draw_menus(const Scene& scene, float seconds) {
    if (menu_ == Menu::kSettings)
      return settings_screen_.draw(settings_, devices_.steering_wheel());
    if (!play_screen_) {
      if (!start_screen_) start_screen_ = make_start_screen(options_, settings_);
      return start_screen_->draw(form_, seconds);
    }
    if (client_ && client_->ending().cause == Ending::Cause::kKeyChanged) {
      return ui::key_changed_dialog(client_->ending());
    }
    if (waiting()) return ui::progress_dialog(*client_);
    if (menu_ == Menu::kPause && scene.level) {
      return ui::pause_menu(client_ ? &*client_ : nullptr, scene, form_.spectate, settings_,
                            form_.invite);
    }
    if (client_) play_screen_->draw_tuning(*client_, options_.client.data_dir / "tuning", seconds);
    return ui::MenuChoice::kNothing;
  }

  void act_on(ui::MenuChoice choice) {
    switch (choice) {
      case ui::MenuChoice::kNothing: return;
      case ui::MenuChoice::kConnect:
      case ui::MenuChoice::kOpenReplay:
        try {
          choice == ui::MenuChoice::kConnect ? connect() : play_replay();
        } catch (const std::runtime_error& error) {
          play_screen_ ? play_screen_->chat().add({.text = error.what()})
                       : void(form_.problem = error.what());
        }
        break;
      case ui::MenuChoice::kTrustKey:
        client_->trust_new_key();
        ending_told_ = false;
        break;
      case ui::MenuChoice::kBack:
        menu_ = menu_ == Menu::kSettings && play_screen_ ? Menu::kPause : Menu::kNone;
        break;
      case ui::MenuChoice::kSettings: menu_ = Menu::kSettings; break;
      case ui::MenuChoice::kSpectate:
        form_.spectate = !form_.spectate;
        client_->set_spectating(form_.spectate);
        menu_ = Menu::kNone;
        break;
      case ui::MenuChoice::kLeave:
        client_.reset();
        replay_.reset();
        play_screen_.reset();
        start_screen_.reset();
        form_.own_server = false;
        form_.invite.clear();
        menu_ = Menu::kNone;
        failure_is_fatal_ = ending_told_ = false;
        form_.focus = ConnectForm::FormField::kAddress;
        break;
      case ui::MenuChoice::kQuit: done_ = true; break;
    }
    profile_.save();
  }

  void save_screenshots() {
    if (done_ && !options_.screenshot.empty()) {
      save_picture(read_picture(window_.pixels()), options_.screenshot);
    }
    if (!screenshot_wanted_) return;
    const auto file =
        options_.client.data_dir / "screenshots" /
        fmt::format("{:%Y%m%d-%H%M%S}-{}.png", fmt::localtime(std::time(nullptr)), frames_);
    std::string note = "Saved " + file.string();
    try {
      save_picture(read_picture(window_.pixels()), file);
      log::info("saved {}", file.string());
    } catch (const std::runtime_error& error) {
      note = error.what();
      log::warn("{}", note);
    }
    if (play_screen_) play_screen_->chat().add({.text = note});
  }

  const ViewerOptions& options_;
  std::optional<ReplayPlayer> replay_;
  GameWindow window_;
  Profile profile_{options_};
  ViewerSettings& settings_ = profile_.settings();
  ui::Gui gui_{window_};
  Devices devices_{settings_.bindings, settings_.devices};
  FeedbackModel feedback_;
  std::optional<Renderer> renderer_;
  std::optional<Speaker> speaker_;
  DrawListBuilder draw_lists_;
  AudioListener listener_;

  std::unique_ptr<StartScreen> start_screen_;  ///< Kept while in a game that it serves.
  std::optional<Client> client_;
  std::optional<Showroom> showroom_;
  std::optional<PlayScreen> play_screen_;  ///< There is one on every screen but the start screen.
  std::string chosen_car_;                 ///< As the server was last told, as is the colour.
  std::optional<Colour> chosen_colour_;
  float playing_s_ = 0, break_s_ = 0;
  bool failure_is_fatal_ = false, ending_told_ = false;

  Menu menu_ = Menu::kNone;
  ConnectForm form_;
  ui::SettingsScreen settings_screen_;

  FrameClock clock_;
  FrameReport report_;
  FrameReport::FrameCost cost_;
  std::uint32_t frames_ = 0;
  bool screenshot_wanted_ = false, done_ = false;
};

}  // namespace

void run_viewer(const ViewerOptions& options) { App(options).run(); }

std::unique_ptr<Viewer> open_viewer(const ViewerOptions& options) {
  return std::make_unique<App>(options);
}

}  // namespace pileup::viewer
