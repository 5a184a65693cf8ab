#include "pileup/sdk/replay_player.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pileup/physics/error.h"
#include "pileup/replay/reader.h"
#include "replay_scene.h"
#include "scene_parts.h"

namespace pileup {

bool is_replay_file(const std::filesystem::path& file) {
  return replay::has_replay_signature(file);
}

class ReplayPlayer::Parts {
 public:
  explicit Parts(const std::filesystem::path& file)
      : reader_(file), first_tick_(reader_.header().first_tick), last_tick_(reader_.last_tick()) {
    if (reader_.cut_short()) warning = file.string() + ": the replay is cut short";
    if (!reader_.damage().empty()) warning = file.string() + ": " + reader_.damage();
    scene_.level = std::make_shared<const Level>(reader_.read_level());
    scene_.ground = std::make_shared<const Ground>(scene_.level->mesh);
    scene_.tick_rate = reader_.header().tick_rate;
    restart_at(first_tick_);
  }

  double duration() const {
    return static_cast<double>(last_tick_ - first_tick_) / scene_.tick_rate;
  }

  void seek(double to) {
    if (!std::isnan(to)) position = std::clamp(to, 0.0, duration());
  }

  const Scene& show(bool jumped) {
    scene_.impacts.clear();
    // Each failure brings the end nearer, and the start is known to be good.
    for (bool again = false; !catch_up(jumped, again); again = true) seek(position);

    scene_.tick = wanted_tick();
    const replay::Frame& to = has_next_ ? next_ : shown_;
    const double share = (scene_.tick - static_cast<double>(shown_.tick)) /
                         std::max(1.0, static_cast<double>(to.tick - shown_.tick));
    sdk::show_recorded_bodies(state_, shown_, to, static_cast<float>(std::clamp(share, 0.0, 1.0)),
                              scene_);
    sdk::show_match(state_.match, scene_);
    return scene_;
  }

  const wire::MatchReplica& match() const { return state_.match; }

  double position = 0;
  double speed = 1;
  bool paused = false;
  bool sought = false;
  std::vector<ChatLine> chat;
  std::string warning;

 private:
  static constexpr std::size_t kMaxWaitingChat = 256;
  static constexpr std::size_t kMaxSceneImpacts = 1024;

  double wanted_tick() const {
    return static_cast<double>(first_tick_) + position * scene_.tick_rate;
  }

  /// False if it met damage that spoils what is shown, and so moved the end to before that.
  bool catch_up(bool jumped, bool must_restart) {
    // The margin keeps a position of whole ticks from rounding to the tick before.
    const auto tick = std::min(static_cast<std::uint64_t>(wanted_tick() + 1e-3), last_tick_);
    std::uint64_t reading = reader_.key_before(tick);
    try {
      if (must_restart || tick < shown_.tick || (jumped && reading > shown_.tick)) restart_at(tick);
      while (has_next_ && next_.tick <= tick) {
        reading = next_.tick;
        std::swap(shown_, next_);
        take_in_shown();
        if (!jumped) announce_shown();
      }
      return true;
    } catch (const InputError& error) {
      if (reading == first_tick_) throw;  // The file has changed since it was opened.
      warning = error.what();
      last_tick_ = reading - 1;
      return false;
    }
  }

  void restart_at(std::uint64_t tick) {
    reader_.seek(tick);
    state_ = {};
    reader_.next(shown_);
    take_in_shown();
  }

  void take_in_shown() {
    state_.apply(shown_, scene_.tick_rate);
    try {
      has_next_ = shown_.tick < last_tick_ && reader_.next(next_) && next_.sampled;
    } catch (const InputError& error) {
      warning = error.what();
      has_next_ = false;
    }
    if (has_next_) return;
    last_tick_ = shown_.tick;
    seek(position);
  }

  void announce_shown() {
    if (scene_.impacts.size() < kMaxSceneImpacts)
      scene_.impacts.insert(scene_.impacts.end(), shown_.impacts.begin(), shown_.impacts.end());
    for (const wire::ServerEvent& event : shown_.events) {
      const auto* line = std::get_if<ChatLine>(&event);
      if (line != nullptr && chat.size() < kMaxWaitingChat) chat.push_back(*line);
    }
  }

  replay::Reader reader_;
  std::uint64_t first_tick_;
  std::uint64_t last_tick_;
  replay::ReplayState state_;
  replay::Frame shown_;
  replay::Frame next_;
  bool has_next_ = false;
  Scene scene_;
};

ReplayPlayer::ReplayPlayer(const std::filesystem::path& file)
    : parts_(std::make_unique<Parts>(file)) {}
ReplayPlayer::~ReplayPlayer() = default;
ReplayPlayer::ReplayPlayer(ReplayPlayer&&) noexcept = default;
ReplayPlayer& ReplayPlayer::operator=(ReplayPlayer&&) noexcept = default;

const Scene& ReplayPlayer::advance(double elapsed) {
  if (!parts_->paused && elapsed > 0) parts_->seek(parts_->position + elapsed * parts_->speed);
  return parts_->show(std::exchange(parts_->sought, false));
}

std::vector<ChatLine> ReplayPlayer::take_chat() { return std::exchange(parts_->chat, {}); }

std::optional<std::string> ReplayPlayer::field(BodyId body, std::string_view name) const {
  return parts_->match().field(body, name);
}

void ReplayPlayer::seek(double position) {
  parts_->seek(position);
  parts_->sought = true;
}

void ReplayPlayer::set_speed(double speed) {
  if (!std::isnan(speed)) parts_->speed = std::clamp(speed, 1.0 / 64, 64.0);
}

double ReplayPlayer::position() const { return parts_->position; }
double ReplayPlayer::duration() const { return parts_->duration(); }
void ReplayPlayer::set_paused(bool paused) { parts_->paused = paused; }
bool ReplayPlayer::paused() const { return parts_->paused; }
double ReplayPlayer::speed() const { return parts_->speed; }
const std::string& ReplayPlayer::warning() const { return parts_->warning; }

}  // namespace pileup
