// Replay files, and the journals that `verify` feeds to a game.
#include <sys/mman.h>
#include <unistd.h>

#include "blocks.h"
#include "parts.h"
#include "pileup/base/files.h"
#include "pileup/game/game.h"
#include "pileup/recording/round_recorder.h"
#include "pileup/sdk/replay_player.h"
#include "pileup/transport/keys.h"

namespace pileup::fuzz {
namespace {

using namespace game;

const Venue& sample_venue() {
  static const Venue venue(sample_level());
  return venue;
}

template <class AfterStep>
void play_short_round(const char* mode, AfterStep after_step) {
  Game game(sample_venue(),
            {.rules = {.mode = mode, .cars = 1, .seats = 2, .countdown_s = 0.1F}, .journal = true});
  const PlayerId ada = game.apply(JoinCommand{.name = "Ada", .role = Role::kAdmin}).player;
  const std::vector<Command> commands{
      JoinCommand{.name = "Bo"},          SayCommand{ada, "hello"},
      SayCommand{ada, "/mute Bo"},        ChooseCommand{.player = ada, .car = "van"},
      SendCommand{ada, {"name", "data"}}, TuneCommand{ada, sample_level()->specs[0]},
      SetRulesCommand{game.rules()},      LeaveCommand{ada + 1}};
  for (std::size_t tick = 0; tick < 25; ++tick) {
    if (tick < commands.size()) game.apply(commands[tick]);
    game.set_input(ada, {.controls = {.throttle = 1}, .buttons = tick % 2 == 0 ? kButtonFire : 0});
    game.step();
    after_step(game);
  }
}

/// An input with no signature is a row of blocks that are not compressed, so that changes reach
/// what is inside. Each starts with the ticks of its first and last frames.
std::string as_replay_file(std::string_view input) {
  if (input.starts_with(replay::kSignature)) return std::string(input);
  static const std::string packed_level = wire::pack_level(*sample_level());
  std::string file;
  replay::put_preamble(file);
  replay::put_block({replay::BlockKind::kHeader}, replay::compress_block(replay::encode_header({})),
                    file);
  replay::put_block({replay::BlockKind::kLevel}, packed_level, file);
  for (const Step& step : steps_of(input)) {
    if (step.data.size() < 2) continue;
    const replay::BlockHead head{static_cast<replay::BlockKind>(step.action), 0,
                                 static_cast<std::uint8_t>(step.data[0]),
                                 static_cast<std::uint8_t>(step.data[1])};
    replay::put_block(head, replay::compress_block(step.data.substr(2)), file);
  }
  return file;
}

void run_replay(std::string_view input) {
  static const int descriptor = memfd_create("replay", MFD_CLOEXEC);
  const std::string file = as_replay_file(input);
  require(ftruncate(descriptor, 0) == 0 &&
              pwrite(descriptor, file.data(), file.size(), 0) == std::ssize(file),
          "a file in memory can be written");
  ReplayPlayer player("/proc/self/fd/" + std::to_string(descriptor));
  for (const double position : {0.0, 1e9, 0.2}) {
    player.seek(position);
    for (int frame = 0; frame < 4; ++frame) {
      const Scene& scene = player.advance(0.05);
      for (const SceneCar& car : scene.cars)
        require(car.spec < scene.specs.size() && is_finite(car.points[0]), "a car can be drawn");
      for (const SceneProp& prop : scene.props)
        require(prop.look != nullptr, "a prop can be drawn");
    }
  }
}

Seeds replay_seeds() {
  const auto folder =
      std::filesystem::temp_directory_path() / ("pileup-" + transport::random_token());
  const auto level = std::make_shared<const std::string>(wire::pack_level(*sample_level()));
  {
    recording::RoundRecorder recorder(folder);
    play_short_round("sandbox", [&](const Game& game) { recorder.after_step(game, level); });
  }
  const std::string file = read_file(std::filesystem::directory_iterator(folder)->path(), 1 << 20);
  std::filesystem::remove_all(folder);

  std::string opened;
  for (auto rest = std::string_view(file).substr(replay::kPreambleBytes); !rest.empty();) {
    const replay::BlockHead head = replay::take_block_head(rest);
    if (head.kind == replay::BlockKind::kKeyFrames || head.kind == replay::BlockKind::kFrames) {
      const std::string ticks{static_cast<char>(head.first), static_cast<char>(head.last)};
      opened += step(static_cast<int>(head.kind),
                     ticks + replay::decompress_block(rest.substr(0, head.size)));
    }
    rest.remove_prefix(head.size);
  }
  return {file, opened};
}

void run_journal(std::string_view input) {
  Game game(sample_venue(), {});
  for (const Step& step : steps_of(input)) game.replay(step.data);
}

Seeds journal_seeds() {
  Seeds seeds;
  for (const char* mode : {"sandbox", "derby"}) {
    std::string& seed = seeds.emplace_back();
    play_short_round(mode, [&](const Game& game) { seed += step(0, game.journal()); });
  }
  return seeds;
}

}  // namespace

std::vector<Target> replay_targets() {
  return {{"replay", run_replay, replay_seeds}, {"journal", run_journal, journal_seeds}};
}

}  // namespace pileup::fuzz
