// Runs one target under libFuzzer: pileup-fuzz TARGET CORPUS_FOLDER [libFuzzer's options].
// With no arguments it lists the targets.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/fuzz/targets.h"

namespace {

pileup::fuzz::Target chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  pileup::log::to_standard_error(pileup::log::Level::kError);
  char** arguments = *argv;
  for (const pileup::fuzz::Target& target : pileup::fuzz::targets()) {
    if (*argc == 1) fmt::print("{}\n", target.name);
    if (*argc > 2 && target.name == arguments[1]) chosen = target;
  }
  if (*argc == 1) std::exit(0);
  if (chosen.run == nullptr) {
    fmt::print(stderr, "usage: pileup-fuzz TARGET FOLDER|FILE [libFuzzer's options]\n");
    std::exit(2);
  }
  if (const std::filesystem::path corpus = arguments[2];
      !std::filesystem::is_regular_file(corpus)) {
    int number = 0;
    for (const std::string& seed : chosen.seeds())
      pileup::write_file(corpus / fmt::format("seed-{}", ++number), seed);
  }
  arguments[1] = arguments[0];
  ++*argv;
  --*argc;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pileup::fuzz::accepts(chosen, {reinterpret_cast<const char*>(data), size});
  return 0;
}
