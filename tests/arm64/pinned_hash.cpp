// Runs the pinned scene on every instruction set that this processor has. Exits with 1 if one
// differs.
#include <cinttypes>
#include <cstdio>

#include "pinned_scene.h"

int main() {
  int status = 0;
  for (const std::string& simd : pileup::instruction_sets()) {
    const std::uint64_t hash = pileup::proving::run_pinned_scene({.simd = simd});
    const bool pinned = hash == pileup::proving::kPinnedHash;
    std::printf("%-8s %016" PRIx64 " %s\n", simd.c_str(), hash, pinned ? "as pinned" : "DIFFERS");
    if (!pinned) status = 1;
  }
  return status;
}
