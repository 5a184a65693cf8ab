#include "pileup/recording/round_recorder.h"

#include <algorithm>

#include "frame_builder.h"
#include "pileup/replay/recorder.h"

namespace pileup {
namespace {

constexpr int kReplayFramesPerSecond = 30;
/// A recording that starts later in its round than either of these allows cannot be verified.
constexpr std::size_t kMaxPreludeBytes = 4 << 20;
constexpr std::uint64_t kMaxPreludeSeconds = 3600;
constexpr std::uint64_t kDesertedSeconds = 10;
constexpr std::uint64_t kRetrySeconds = 5;

bool has_people(const Game& game) {
  // People mostly join after the autopilots, and so come last.
  return std::any_of(game.players().rbegin(), game.players().rend(),
                     [&](PlayerId id) { return !game.player(id)->autopilot; });
}

}  // namespace

class RoundRecorder::Parts {
 public:
  Parts(const std::filesystem::path& folder, std::uint64_t quota_bytes)
      : recorder_(folder, quota_bytes) {}
  ~Parts() { end(); }

  void after_step(const Game& game, const std::shared_ptr<const std::string>& packed_level) {
    const News& news = game.news();
    const auto second = static_cast<std::uint64_t>(game.world().tick_rate());
    if (news.new_world) {
      end();
      prelude_.clear();
      prelude_is_whole_ = true;
      round_start_ = game.tick();
      next_try_ = 0;
    }
    if (news.new_world || !news.players.empty() || !news.left.empty()) peopled_ = has_people(game);
    if (peopled_) last_peopled_ = game.tick();

    if (recording_) {
      builder_.note_step(game);
      if (builder_.frame.hashes.size() * kReplayFramesPerSecond >= second) send_frame(game);
      if (game.tick() - last_peopled_ > kDesertedSeconds * second) end();
    } else if (peopled_ && game.tick() >= next_try_) {
      begin(game, packed_level);
    }

    prelude_is_whole_ &= prelude_.bytes().size() < kMaxPreludeBytes &&
                         game.tick() - round_start_ < kMaxPreludeSeconds * second;
    if (prelude_is_whole_) prelude_.add(game.journal());
  }

 private:
  void begin(const Game& game, const std::shared_ptr<const std::string>& packed_level) {
    recorder_.begin({.physics_version = kPhysicsVersion,
                     .rules_version = kRulesVersion,
                     .tick_rate = game.world().tick_rate(),
                     .first_tick = game.tick(),
                     .has_inputs = prelude_is_whole_,
                     .prelude = prelude_is_whole_ ? prelude_ : replay::Journals()},
                    packed_level, game.round().mode + "-" + game.venue().level->name);
    builder_.note_everything(game);
    send_frame(game);
  }

  void send_frame(const Game& game) {
    builder_.sample(game);
    recording_ = recorder_.add(builder_.frame);
    if (!recording_)
      next_try_ = game.tick() + kRetrySeconds * static_cast<unsigned>(game.world().tick_rate());
  }

  void end() {
    if (!recording_) return;
    builder_.frame.sampled = false;
    if (!builder_.frame.hashes.empty()) recorder_.add(builder_.frame);
    recorder_.end();
    recording_ = false;
  }

  replay::Recorder recorder_;
  FrameBuilder builder_;
  bool recording_ = false;
  bool peopled_ = false;
  std::uint64_t last_peopled_ = 0;
  std::uint64_t next_try_ = 0;

  /// The round's inputs so far, so that a recording that starts when someone joins can be verified.
  replay::Journals prelude_;
  bool prelude_is_whole_ = false;
  std::uint64_t round_start_ = 0;
};

RoundRecorder::RoundRecorder(const std::filesystem::path& folder, std::uint64_t quota_bytes)
    : parts_(std::make_unique<Parts>(folder, quota_bytes)) {}
RoundRecorder::~RoundRecorder() = default;

void RoundRecorder::after_step(const Game& game,
                               const std::shared_ptr<const std::string>& packed_level) {
  parts_->after_step(game, packed_level);
}

}  // namespace pileup
