#include "pileup/recording/round_recorder.h"

#include <algorithm>

namespace pileup::recording {
namespace {

constexpr int kReplayFramesPerSecond = 30;
/// A recording that starts later in its round than either of these allows cannot be verified.
constexpr std::size_t kMaxPreludeBytes = 4 << 20;
constexpr std::uint64_t kMaxPreludeSeconds = 3600;
constexpr std::uint64_t kDesertedSeconds = 10;
constexpr std::uint64_t kRetrySeconds = 5;

bool has_people(const game::Game& game) {
  // People mostly join after the autopilots, and so come last.
  return std::any_of(game.players().rbegin(), game.players().rend(),
                     [&](PlayerId id) { return !game.player(id)->autopilot; });
}

}  // namespace

void RoundRecorder::after_step(const game::Game& game,
                               const std::shared_ptr<const std::string>& packed_level) {
  const game::TickEvents& events = game.events();
  const auto second = static_cast<std::uint64_t>(game.world().tick_rate());
  if (events.new_world) {
    end();
    prelude_.clear();
    prelude_is_whole_ = true;
    round_start_ = game.tick();
    next_try_ = 0;
  }
  if (events.new_world || !events.players.empty() || !events.left.empty())
    peopled_ = has_people(game);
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

void RoundRecorder::begin(const game::Game& game,
                          const std::shared_ptr<const std::string>& packed_level) {
  recorder_.begin({.physics_version = kPhysicsVersion,
                   .rules_version = game::kRulesVersion,
                   .tick_rate = game.world().tick_rate(),
                   .first_tick = game.tick(),
                   .has_inputs = prelude_is_whole_,
                   .prelude = prelude_is_whole_ ? prelude_ : replay::Journals()},
                  packed_level, game.round().mode + "-" + game.level().name);
  builder_.note_everything(game);
  send_frame(game);
}

void RoundRecorder::send_frame(const game::Game& game) {
  builder_.sample(game);
  recording_ = recorder_.add(builder_.frame);
  if (!recording_)
    next_try_ = game.tick() + kRetrySeconds * static_cast<unsigned>(game.world().tick_rate());
}

void RoundRecorder::end() {
  if (!recording_) return;
  builder_.frame.sampled = false;
  if (!builder_.frame.hashes.empty()) recorder_.add(builder_.frame);
  recorder_.end();
  recording_ = false;
}

}  // namespace pileup::recording
