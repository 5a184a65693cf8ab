// Prints how far a player's picture is from the server's truth. Time is simulated, so a busy
// machine changes nothing.
//
//     feel_bench [SECONDS=120 [RTT_MS=150 [JITTER_MS=30 [LOSS_PERCENT=5 [SEED=1 [SCENE]]]]]]
#include <fmt/format.h>

#include <span>

#include "feel.h"
#include "rig.h"

namespace {

std::string cells(const pileup::netcode::DrawnAccuracy& drawn) {
  if (drawn.errors.empty()) return " | ";
  return fmt::format("{:.2f} | {:.1f}", pileup::netcode::percentile(drawn.errors, 0.99),
                     drawn.jumps_per_minute);
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace pileup::netcode;
  const std::span arguments(argv, argc);
  const auto number = [&](int i, double usual) {
    return argc > i ? std::stod(arguments[i]) : usual;
  };
  const pileup::LinkFaults link{.latency_ms = number(2, kBadLink.latency_ms),
                                .jitter_ms = number(3, kBadLink.jitter_ms),
                                .loss_percent = number(4, kBadLink.loss_percent),
                                .seed = static_cast<std::uint64_t>(number(5, 1))};
  fmt::print(
      "Errors are metres at the 99th percentile, and jumps are counted a minute.\n\n"
      "| Scene | Lead, ticks | Correction | Own | Jumps | Within 30 m | Jumps | Past 60 m | Jumps "
      "|\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
  for (std::size_t i = 0; i < kFeelSceneNames.size(); ++i) {
    if (argc > 6 && kFeelSceneNames[i] != arguments[6]) continue;
    const Feel feel = measure_feel(static_cast<FeelScene>(i), link, number(1, 120));
    fmt::print("| {} | {:.1f} | {:.2f} | {} | {} | {} |\n", kFeelSceneNames[i],
               percentile(feel.lead_ticks, 0.5), percentile(feel.corrections, 0.99),
               cells(feel.own), cells(feel.rivals), cells(feel.far));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "feel_bench: {}\n", error.what());
  return 1;
}
