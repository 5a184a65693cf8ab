// Runs the pinned scene and the pinned game on every instruction set that this processor has. Exits
// with 1 if a hash differs.
#include <cinttypes>
#include <cstdio>

#include "pinned_game.h"
#include "pinned_scene.h"

int main() {
  using namespace pileup::proving;
  int status = 0;
  for (const std::string& simd : pileup::instruction_sets()) {
    const auto check = [&](const char* what, std::uint64_t hash, std::uint64_t pinned) {
      std::printf("%-8s %s %016" PRIx64 " %s\n", simd.c_str(), what, hash,
                  hash == pinned ? "as pinned" : "DIFFERS");
      if (hash != pinned) status = 1;
    };
    check("cars", run_pinned_scene({.simd = simd}), kPinnedHash);
    check("game", play_pinned_game({.simd = simd}).hash, kPinnedGameHash);
  }
  return status;
}
