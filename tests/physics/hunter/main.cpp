// pileup-hunt: plays random scenes, and writes each that breaks a rule of contact as a level file.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <fstream>
#include <map>

#include "pileup/hunter/hunter.h"

namespace {

using namespace pileup;

constexpr const char* kUsage =
    "usage: pileup-hunt [--scenes N] [--seed FIRST] [--threads N] [--keep N]\n"
    "Plays N scenes (1000) from the seed FIRST (0). The first --keep (5) that break a rule are "
    "shrunk\n"
    "and written as hunt-SEED.toml. Exits with 1 if any broke one.\n";

void keep(std::uint64_t seed, hunter::Rule rule) {
  const hunter::HuntScene scene = hunter::shrink(hunter::random_scene(seed), rule);
  const hunter::Foul foul = *hunter::play(scene);
  std::ofstream(fmt::format("hunt-{}.toml", seed))
      << fmt::format("# At tick {}, with --tick-rate {}, {}.\n", foul.tick, scene.tick_rate,
                     foul.what)
      << hunter::level_text(scene.whole_level());
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string_view, std::uint64_t> flags{
      {"--scenes", 1000}, {"--seed", 0}, {"--threads", 1}, {"--keep", 5}};
  for (int i = 1; i < argc; i += 2) {
    const std::string_view flag = argv[i], value = i + 1 < argc ? argv[i + 1] : "";
    if (flag == "--help") return fmt::print("{}", kUsage), 0;
    if (flag == "--version")
      return fmt::print("pileup-hunt, for physics version {}\n", kPhysicsVersion), 0;
    const char* end = value.data() + value.size();
    if (!flags.contains(flag) || value.empty() ||
        std::from_chars(value.data(), end, flags[flag]).ptr != end)
      return fmt::print(stderr, "{}: not a flag with a whole number\n{}", flag, kUsage), 2;
  }
  const std::uint64_t first = flags["--seed"], scenes = flags["--scenes"],
                      most_kept = flags["--keep"];
  std::atomic<std::uint64_t> fouls = 0;
  Workers workers(static_cast<int>(std::clamp<std::uint64_t>(flags["--threads"], 1, kMaxThreads)));
  workers.for_each(scenes, 1, [&](std::size_t index, std::size_t, int) {
    const std::uint64_t seed = first + index;
    const std::optional<hunter::Foul> foul = hunter::play(hunter::random_scene(seed));
    if (!foul) return;
    fmt::print("seed {}, tick {}: {}\n", seed, foul->tick, foul->what);
    std::fflush(stdout);
    if (fouls++ < most_kept) keep(seed, foul->rule);
  });
  fmt::print("{} of {} scenes broke a rule\n", fouls.load(), scenes);
  return fouls == 0 ? 0 : 1;
}
