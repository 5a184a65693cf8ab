// Runs the pinned scene as WebAssembly, with and without vectors. Exits with 1 if a hash differs.
#include <cinttypes>
#include <cstdio>

#include "pinned_scene.h"

int main() {
  using namespace pileup::proving;
  int status = 0;
  for (const std::string& simd : pileup::instruction_sets()) {
    const std::uint64_t hash = run_pinned_scene({.simd = simd});
    std::printf("%-8s %016" PRIx64 " %s\n", simd.c_str(), hash,
                hash == kPinnedHash ? "as pinned" : "DIFFERS");
    if (hash != kPinnedHash) status = 1;
  }
  return status;
}
